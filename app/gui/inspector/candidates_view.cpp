#include "app/gui/inspector/candidates_view.h"

#include <QBoxLayout>
#include <QLineEdit>
#include <QToolButton>

#include "app/gui/canvas/graph_canvas.h"
#include "app/gui/widgets/labels.h"
#include "app/gui/workspace/workspace.h"
#include "engine/analysis/explanation.h"
#include "engine/base/text.h"

namespace kernelscope {
namespace {

/// A filter field is not worth its room above fewer rows than this.
constexpr std::size_t kFewCandidates = 5;

bool holdsEveryWord(const Kernel& kernel, const QStringList& words) {
    if (words.isEmpty()) return true;
    const QString text = toQString(signatureOf(kernel) + toJson(kernel).dump());
    return std::ranges::all_of(words, [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
}

}  // namespace

CandidatesView::CandidatesView(Workspace& workspace)
    : m_workspace(workspace),
      m_filter(new QLineEdit),
      m_caption(new TextLabel(TextLabel::Style::Muted)),
      m_whyNot(new TextLabel),
      m_portsHeading(new TextLabel(TextLabel::Style::Heading)),
      m_pin(new QToolButton),
      m_candidates(new DataTable(workspace.activity(), "Candidates")),
      m_ports(new DataTable(workspace.activity(), "Ports")) {
    auto* funnel = new QWidget;
    funnel->setObjectName("Funnel");
    m_funnel = newFlow(funnel);
    m_filter->setObjectName("Candidate filter");
    m_filter->setAccessibleName("Filter the candidates");
    m_filter->setPlaceholderText("Filter the kernels by dtype, format or backend");
    m_filter->setClearButtonEnabled(true);
    m_whyNot->setObjectName("Why not");
    m_pin->setObjectName("Pin");
    m_candidates->setLinesPerRow(2);
    m_candidates->setMostRowsShown(4);
    m_ports->setMostRowsShown(6);

    QBoxLayout* whyNot = newRow();
    whyNot->addWidget(m_whyNot, 1);
    whyNot->addWidget(m_pin, 0, Qt::AlignTop | Qt::AlignRight);
    QBoxLayout* column = newColumn(this);
    for (QWidget* widget : std::initializer_list<QWidget*>{funnel, m_filter, m_caption, m_candidates})
        column->addWidget(widget);
    column->addLayout(whyNot);
    column->addWidget(m_portsHeading);
    column->addWidget(m_ports);

    connect(m_filter, &QLineEdit::textChanged, this, &CandidatesView::showCandidates);
    connect(m_candidates, &DataTable::rowChosen, this, [this](std::size_t row) { showCandidate(m_listed[row]); });
    connect(m_candidates, &DataTable::cellHovered, this, [this](std::size_t row, int cellColumn) {
        const int position = cellColumn - TraceTables::kFirstScoreColumn;
        const Reason* refusal = m_tables->trace().refusalOf(m_listed[row]);
        if (refusal && refusal->at) return lightPorts({*refusal->at});
        lightPorts(position < 0 ? std::vector<PortRef>() : m_tables->earners(m_listed[row], position));
    });
    connect(m_ports, &DataTable::cellHovered, this, [this](std::size_t row) { lightPorts({m_tables->ports()[row]}); });
    connect(m_ports, &DataTable::rowChosen, this,
            [this](std::size_t row) { emit valueChosen(m_tables->valueAt(m_tables->ports()[row])); });
    connect(m_ports, &DataTable::rowActivated, this, [this](std::size_t row) {
        if (const Value value = m_tables->valueAt(m_tables->ports()[row]); value.present())
            m_workspace.focus().select(value.node);
    });
    for (DataTable* table : {m_candidates, m_ports})
        connect(table, &DataTable::hoverEnded, this, [this] { lightPorts({}); });
    connect(m_pin, &QToolButton::clicked, this, [this] {
        emit pinRequested(m_candidate == m_tables->trace().verdict.selected ? std::nullopt : m_candidate);
    });
}

void CandidatesView::showOp(NodeId op) {
    m_tables = std::make_shared<const TraceTables>(m_workspace.analysis(), op);
    m_ranked = rankedCandidates(m_tables->trace());
    m_candidate.reset();
    const QSignalBlocker blocker(m_filter);
    m_filter->clear();
    m_filter->setVisible(m_ranked.size() >= kFewCandidates);
    m_candidates->setVisible(!m_ranked.empty());
    showFunnel();
    chooseStage(std::nullopt);
}

void CandidatesView::showFunnel() {
    const Trace& trace = m_tables->trace();
    emptyLayout(*m_funnel);
    m_stageButtons.clear();
    if (trace.candidates.empty()) return;
    const auto addStage = [this](const QString& text, const QString& tip, std::optional<std::size_t> stage) {
        auto* button = m_stageButtons.emplace_back(new QToolButton);
        button->setText(withoutMnemonic(text));
        button->setToolTip(plainTip(tip));
        button->setAutoRaise(true);
        button->setCheckable(true);
        connect(button, &QToolButton::clicked, this,
                [this, stage](bool on) { chooseStage(on ? stage : std::nullopt); });
        m_funnel->addWidget(button);
        return button;
    };
    addStage(toQString(counted(trace.candidates.size(), "kernel")), "Every kernel that the framework looked at",
             std::nullopt);
    for (std::size_t index = 0; index < trace.stages.size(); ++index) {
        const Stage& stage = trace.stages[index];
        const QString name = "› " + toQString(stage.rule->sentence), upstream = toQString(stage.rule->upstream);
        if (stage.reached) {
            addStage(name + " (" + groupedNumber(stage.survivors()) + ")",
                     QString("%1 of %2 passed.\n%3").arg(stage.survivors()).arg(stage.checks.size()).arg(upstream),
                     index);
        } else {
            addStage(name, "Never reached.\n" + upstream, index)->setEnabled(false);
        }
    }
    const auto scored =
        std::ranges::count_if(trace.candidates, [](const Candidate& one) { return one.credits.has_value(); });
    if (scored > 0 && trace.verdict.selected)
        addStage("› best", QString("The best of %1 that were scored").arg(scored), trace.stages.size());
}

void CandidatesView::chooseStage(std::optional<std::size_t> stage) {
    m_stage = stage;
    for (std::size_t index = 0; index < m_stageButtons.size(); ++index)
        m_stageButtons[index]->setChecked(stage && index == *stage + 1);
    showCandidates();
}

void CandidatesView::showCandidates() {
    const Trace& trace = m_tables->trace();
    const Stage* stage = m_stage && *m_stage < trace.stages.size() ? &trace.stages[*m_stage] : nullptr;
    std::vector<bool> wanted(trace.candidates.size(), stage == nullptr);
    QString caption;
    if (stage) {
        const bool anyPassed = stage->survivors() > 0;
        for (const Check& check : stage->checks) wanted[check.candidate] = !anyPassed || !check.refusal;
        caption = QString(anyPassed ? "Those that passed “%1”:" : "None passed “%1”. It refused these:")
                      .arg(toQString(stage->rule->sentence));
    } else if (m_stage) {  // scoring, which follows the stages
        for (std::size_t index = 0; index < wanted.size(); ++index)
            wanted[index] = trace.candidates[index].credits.has_value();
        caption = "Those that were scored, the best first:";
    }
    m_caption->say(caption);
    const QStringList words = m_filter->text().split(' ', Qt::SkipEmptyParts);
    m_listed = m_ranked;
    std::erase_if(m_listed, [&](std::size_t index) {
        return !wanted[index] || !holdsEveryWord(trace.candidates[index].kernel, words);
    });
    m_candidates->setEmptyText(words.isEmpty() ? "No kernel came this far." : "No kernel matches the filter.");
    m_candidates->present(m_tables->candidateColumns(), m_listed.size(),
                          [tables = m_tables, listed = m_listed, stage](std::size_t row, int column) {
                              return tables->candidateCell(listed[row], column, stage);
                          });
    const auto kept = std::ranges::find(m_listed, m_candidate.value_or(SIZE_MAX));
    const std::size_t row = kept == m_listed.end() ? 0 : kept - m_listed.begin();
    m_candidates->choose(row);
    showCandidate(m_listed.empty() ? trace.verdict.selected : m_listed[row]);
}

void CandidatesView::showCandidate(std::optional<std::size_t> candidate) {
    m_candidate = candidate;
    const Trace& trace = m_tables->trace();
    const bool lost = candidate && candidate != trace.verdict.selected;
    m_whyNot->say(lost ? lineOf(whyNot(*m_tables->analysis().policy, trace, *candidate)) : m_tables->scoresText());
    m_pin->setText(lost ? "What If?" : "Unpin");
    m_pin->setToolTip(lost ? "Pin this kernel on the node, and see what else changes"
                           : "Let the framework choose again");
    m_pin->setVisible(lost || m_tables->analysis().graph[m_tables->op()].pin.has_value());
    m_portsHeading->say(candidate ? QString("Kernel %1, port by port").arg(*candidate) : "Ports");

    const std::vector<PortRef> ports = m_tables->ports();
    const auto isTall = [&](PortRef port) {
        return m_tables->portCell(candidate, port, 0).text.count('\n') > 1 ||
               m_tables->portCell(candidate, port, 1).text.count('\n') > 1;
    };
    m_ports->setLinesPerRow(
        std::ranges::any_of(std::span(ports).first(std::min<std::size_t>(ports.size(), 64)), isTall) ? 3 : 2);
    m_ports->setEmptyText("The op has no ports.");
    m_ports->present(m_tables->portColumns(candidate), ports.size(),
                     [tables = m_tables, candidate, ports](std::size_t row, int column) {
                         return tables->portCell(candidate, ports[row], column);
                     });
}

void CandidatesView::lightPorts(const std::vector<PortRef>& ports) {
    std::vector<Use> edges;
    for (const PortRef port : ports) std::ranges::copy(m_tables->edgesAt(port), std::back_inserter(edges));
    emit m_workspace.focus().lightRequested(Light::Hover, {}, edges);
}

}  // namespace kernelscope
