#include "app/gui/precision/error_plot.h"

#include <QPainter>
#include <algorithm>
#include <cmath>

#include "app/gui/base/text.h"
#include "app/gui/widgets/painting.h"
#include "engine/run/run_report.h"

namespace kernelscope {
namespace {

constexpr int kMostDecades = 7;

/// Errors lie on a scale of powers of ten. Lost values have a row above it, and what is too small lies on its floor.
class Axes {
public:
    Axes(const PrecisionResult& result, const QRectF& box, double rowHeight) : m_box(box), m_rowHeight(rowHeight) {
        double least = result.request.tolerance > 0 ? result.request.tolerance : 1, greatest = least;
        mostOps = std::max<std::size_t>(result.keptWide, 1);
        for (const PrecisionTrial& trial : result.trials) {
            mostOps = std::max(mostOps, trial.keptWide);
            if (!std::isfinite(trial.error) || trial.error == 0) continue;
            least = std::min(least, trial.error);
            greatest = std::max(greatest, trial.error);
        }
        top = static_cast<int>(std::floor(std::log10(std::min(greatest, 10.0)))) + 1;
        bottom = std::clamp(static_cast<int>(std::floor(std::log10(least))), top - kMostDecades, top - 1);
    }

    double yOf(double error) const {
        if (!std::isfinite(error)) return m_box.top();
        const double share = std::clamp((std::log10(error) - bottom) / (top - bottom), 0.0, 1.0);
        return m_box.bottom() - share * (m_box.height() - m_rowHeight);
    }
    QPointF at(const PrecisionTrial& trial) const {
        return {m_box.left() + m_box.width() * static_cast<double>(trial.keptWide) / static_cast<double>(mostOps),
                yOf(trial.error)};
    }

    int top = 0, bottom = 0;
    std::size_t mostOps = 1;

private:
    QRectF m_box;
    double m_rowHeight;
};

void paintAxes(QPainter& painter, const Axes& axes, const QRectF& box, const Palette& colours) {
    const double line = painter.fontMetrics().height();
    const auto row = [&](double y, const QString& text) {
        painter.setPen(toQColor(mix(colours.canvas, colours.edge, 0.3)));
        painter.drawLine(QPointF(box.left(), y), QPointF(box.right(), y));
        painter.setPen(toQColor(colours.mutedText));
        painter.drawText(QRectF(0, y - line / 2, box.left() - line / 2, line), Qt::AlignRight, text);
    };
    row(box.top(), "lost");
    const int step = 1 + static_cast<int>((axes.top - axes.bottom) * line / std::max(box.height() - line, line));
    for (int power = axes.top; power >= axes.bottom; power -= step)
        row(axes.yOf(std::pow(10, power)), power == 0 ? "1" : QString("1e%1").arg(power));
    const QRectF below(box.left(), box.bottom() + line / 3, box.width(), line);
    painter.drawText(below, Qt::AlignLeft, "0");
    painter.drawText(below, Qt::AlignHCenter, "error by ops kept wide");
    painter.drawText(below, Qt::AlignRight, groupedNumber(axes.mostOps));
}

}  // namespace

ErrorPlot::ErrorPlot() {
    setObjectName("precisionPlot");
    setAccessibleName("Error against ops kept wide");
    setToolTip("Each dot is a choice that was run. The ring is the one that was taken.");
}

void ErrorPlot::present(std::shared_ptr<const PrecisionResult> result) {
    m_result = std::move(result);
    setAccessibleDescription(m_result
                                 ? QString("%1 choices were run. The one taken keeps %2 ops wide, with an error of %3.")
                                       .arg(m_result->trials.size())
                                       .arg(m_result->keptWide)
                                       .arg(toQString(errorText(m_result->error)))
                                 : QString());
    update();
}

void ErrorPlot::paintEvent(QPaintEvent* /*event*/) {
    const Palette& colours = paletteFor(palette());
    QPainter painter(this);
    painter.fillRect(rect(), toQColor(colours.canvas));
    const double line = fontMetrics().height();
    const QRectF box = QRectF(rect()).adjusted(3 * line, line * 0.75, -line, -1.5 * line);
    painter.setPen(toQColor(colours.mutedText));
    if (!m_result)
        painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap,
                         "The error of each choice that is tried shows here.");
    if (!m_result || box.height() < 2 * line) return;
    const Axes axes(*m_result, box, line);
    paintAxes(painter, axes, box, colours);

    const double limit = axes.yOf(m_result->request.tolerance);
    painter.setPen(QPen(toQColor(colours.tone(Status::Reduced).ink), 1, Qt::DashLine));
    painter.drawLine(QPointF(box.left(), limit), QPointF(box.right(), limit));
    painter.setPen(toQColor(colours.text));
    painter.drawText(QRectF(box.left(), limit - line, box.width(), line), Qt::AlignHCenter, "tolerance");

    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    for (const PrecisionTrial& trial : m_result->trials) {
        const bool meets = trial.error <= m_result->request.tolerance;
        painter.setBrush(toQColor(colours.tone(meets ? Status::Exact : Status::Unmatched).ink));
        painter.drawEllipse(axes.at(trial), line / 6, line / 6);
    }
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(toQColor(colours.text), 2));
    painter.drawEllipse(axes.at({m_result->keptWide, m_result->error}), line / 2.5, line / 2.5);
}

}  // namespace kernelscope
