#include "app/gui/shell/summary_strip.h"

#include <QBoxLayout>
#include <QEvent>

#include "app/gui/widgets/labels.h"
#include "app/gui/widgets/painting.h"
#include "app/gui/workspace/workspace.h"
#include "engine/base/text.h"

namespace kernelscope {
namespace {

struct OutcomeCount {
    const char *label, *query, *help;
    std::optional<Mark> mark;
    std::size_t (*count)(const Summary&);
};

template <Status kStatus>
std::size_t countOf(const Summary& summary) {
    return summary.count(kStatus);
}

constexpr std::array<OutcomeCount, 9> kOutcomes{{
    {"no kernel", "status:unmatched", "No kernel fits, or the framework refuses the node", Mark::NoKernel,
     countOf<Status::Unmatched>},
    {"unmapped", "status:unmapped", "The op has no known counterpart in this framework", Mark::Unmapped,
     countOf<Status::Unmapped>},
    {"unlike the record", "status:differs", "The dump or log recorded another choice", Mark::Differs,
     [](const Summary& all) { return all.differsFromRecord; }},
    {"reduced", "status:reduced", "Runs at a lower precision than the graph asks for", Mark::Reduced,
     countOf<Status::Reduced>},
    {"raised", "status:raised", "Runs at a higher precision than the graph asks for", Mark::Raised,
     countOf<Status::Raised>},
    {"fell back", "status:fallback", "A fallback backend gave the kernel", Mark::FellBack,
     [](const Summary& all) { return all.fellBack; }},
    {"unknown", "status:unknown", "The outcome depends on something that cannot be known here", Mark::Unknown,
     countOf<Status::Unknown>},
    {"exact", "status:exact", "A kernel takes the graph's own dtypes", Mark::Exact, countOf<Status::Exact>},
    {"assumed", "status:assumed", "Rests on something that cannot be known offline", std::nullopt,
     [](const Summary& all) { return all.assumed; }},
}};

QString conversionsText(const Summary& summary) {
    if (summary.conversions() == 0) return summary.unknown > 0 ? "No conversions known" : "No conversions";
    QString text = groupedNumber(summary.conversions()) + (summary.conversions() == 1 ? " conversion" : " conversions");
    if (summary.convertedBytes > 0)
        text += (summary.unsizedConversions > 0 ? ", at least " : ", about ") +
                toQString(bytesText(summary.convertedBytes));
    if (summary.conversionsOfWeights > 0)
        text += "; " + groupedNumber(summary.conversionsOfWeights) + " of them on weights";
    return text;
}

}  // namespace

SummaryStrip::SummaryStrip(Workspace& workspace) : LazyPanel(workspace), m_conversions(new QToolButton) {
    setAccessibleName("Summary");
    QBoxLayout* row = newRow(this);
    NodeFocus& focus = workspace.focus();
    for (const OutcomeCount& outcome : kOutcomes) {
        auto* button = m_counts.emplace_back(new QToolButton);
        button->setObjectName(outcome.query);
        button->setToolTip(QString("%1. Click to find them.").arg(outcome.help));
        button->setToolButtonStyle(outcome.mark ? Qt::ToolButtonTextBesideIcon : Qt::ToolButtonTextOnly);
        button->setIconSize({14, 14});
        button->setAutoRaise(true);
        button->setCheckable(true);
        connect(button, &QToolButton::clicked, this, [&focus, &outcome](bool on) {
            focus.search(on ? outcome.query : "");
            if (on) focus.stepThroughHits(1);
        });
        connect(&focus, &NodeFocus::queryChanged, button,
                [&focus, &outcome, button] { button->setChecked(focus.query() == outcome.query); });
        row->addWidget(button);
    }
    auto* divider = new QFrame;
    divider->setFrameStyle(QFrame::VLine | QFrame::Sunken);
    row->addWidget(divider);
    m_conversions->setAutoRaise(true);
    m_conversions->setToolTip(
        "The Casts, format changes and copies that the framework would insert. Bytes are an estimate.\n"
        "A framework that folds constants converts weights once, on loading.");
    connect(m_conversions, &QToolButton::clicked, this, &SummaryStrip::conversionsRequested);
    row->addWidget(m_conversions);
}

void SummaryStrip::refresh() {
    const Summary& summary = m_workspace.analysis()->summary;
    for (std::size_t index = 0; index < kOutcomes.size(); ++index) {
        const OutcomeCount& outcome = kOutcomes[index];
        const std::size_t count = outcome.count(summary);
        m_counts[index]->setText(QString(outcome.mark ? "%1 %2" : "? %1 %2").arg(groupedNumber(count), outcome.label));
        if (outcome.mark) m_counts[index]->setIcon(markIcon(*outcome.mark, paletteFor(palette())));
        m_counts[index]->setVisible(count > 0 || outcome.mark == Mark::Exact);
    }
    m_conversions->setText(conversionsText(summary));
}

void SummaryStrip::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) invalidate();
}

}  // namespace kernelscope
