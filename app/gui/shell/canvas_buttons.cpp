#include "app/gui/shell/canvas_buttons.h"

#include <QBoxLayout>
#include <QEvent>
#include <QToolButton>

#include "app/gui/canvas/graph_canvas.h"
#include "app/gui/widgets/labels.h"

namespace kernelscope {
namespace {

constexpr int kInset = 8;

constexpr std::array<std::pair<std::optional<Mark>, const char*>, 10> kLegend{{
    {Mark::Exact, "Exact: a kernel takes the graph's own dtypes"},
    {Mark::Raised, "Raised: it runs at a higher precision than the graph asks for"},
    {Mark::Reduced, "Reduced: it runs at a lower precision than the graph asks for"},
    {Mark::NoKernel, "No kernel: the framework stops here"},
    {Mark::FellBack, "Fell back: a slower backend runs it"},
    {Mark::Unknown, "Unknown: the outcome cannot be known here"},
    {Mark::Unmapped, "Unmapped: we know no such op in the target's framework"},
    {Mark::Differs, "Differs: a log or dump recorded another choice than we predict"},
    {std::nullopt, "A dashed card rests on an assumption that only the device can confirm."},
    {std::nullopt, "A pill on an edge is a Cast, layout change or copy that the framework inserts."},
}};

}  // namespace

CanvasButtons::CanvasButtons(GraphCanvas& canvas) : QFrame(&canvas) {
    setAutoFillBackground(true);
    setFrameShape(QFrame::StyledPanel);
    setCursor(Qt::ArrowCursor);
    QBoxLayout* row = newRow(this);
    row->setSpacing(0);
    const auto add = [row](const QString& text, const QString& name, const QString& keys,
                           std::function<void()> action) {
        QToolButton* button = addButton(*row, text, std::move(action));
        button->setObjectName(name);
        button->setAccessibleName(name);
        button->setToolTip((name + "  " + keys).trimmed());
        button->setAutoRaise(true);
    };
    add("−", "Zoom out", "Ctrl+-", [&canvas] { canvas.zoomOut(); });
    add("100%", "Actual size", "Ctrl+1", [&canvas] { canvas.zoomToActualSize(); });
    add("+", "Zoom in", "Ctrl++", [&canvas] { canvas.zoomIn(); });
    add("Fit", "Fit the graph", "Ctrl+0", [&canvas] { canvas.zoomToFit(); });
    add("Legend", "What the marks mean", {}, [this] { showLegend(); });
    canvas.installEventFilter(this);
}

bool CanvasButtons::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::Resize) {
        adjustSize();
        move(kInset, parentWidget()->height() - height() - kInset);
    }
    return false;
}

void CanvasButtons::showLegend() {
    auto* legend = new QFrame(this, Qt::Popup);
    legend->setObjectName("Legend");
    legend->setAttribute(Qt::WA_DeleteOnClose);
    legend->setFrameShape(QFrame::StyledPanel);
    legend->setFixedWidth(36 * fontMetrics().height());
    QBoxLayout* column = newColumn(legend, kInset);
    for (const auto& [mark, text] : kLegend) {
        auto* line = new MarkedLabel;
        column->addWidget(line);
        line->say(mark, text);
    }
    legend->resize(legend->width(), legend->heightForWidth(legend->width()));
    legend->move(mapToGlobal(QPoint(0, -legend->height() - 2)));
    legend->show();
}

}  // namespace kernelscope
