#include "app/gui/inspector/inspector_panel.h"

#include <QBoxLayout>
#include <QScrollArea>
#include <QScrollBar>
#include <QTimer>

#include "app/gui/inspector/candidates_view.h"
#include "app/gui/inspector/cause_view.h"
#include "app/gui/inspector/fix_bar.h"
#include "app/gui/widgets/labels.h"
#include "app/gui/workspace/workspace.h"
#include "engine/analysis/explanation.h"
#include "engine/analysis/port_names.h"
#include "engine/base/text.h"
#include "engine/selection/pin.h"

namespace kernelscope {
namespace {

constexpr std::size_t kMostStatements = 24;

}  // namespace

InspectorPanel::InspectorPanel(Workspace& workspace)
    : LazyPanel(workspace),
      m_scroll(new QScrollArea),
      m_subject(new ElidedLabel),
      m_answer(new MarkedLabel(TextLabel::Style::Strong)),
      m_statements(newColumn()),
      m_candidates(new CandidatesView(workspace)),
      m_cause(new CauseView(workspace)),
      m_listHeading(new TextLabel(TextLabel::Style::Heading)),
      m_list(new DataTable(workspace.activity(), "Body")),
      m_readersHeading(new TextLabel(TextLabel::Style::Heading)),
      m_readers(new DataTable(workspace.activity(), "Readers")),
      m_facts(new DataTable(workspace.activity(), "Details")) {
    m_answer->setObjectName("Answer");
    m_list->setLinesPerRow(2);
    m_list->setMostRowsShown(6);
    m_readers->setMostRowsShown(6);
    m_facts->setMostRowsShown(24);
    auto* page = new QWidget;
    QBoxLayout* column = newColumn(page, 8);
    m_subject->setForegroundRole(QPalette::PlaceholderText);
    m_subject->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    column->addWidget(m_subject);
    column->addWidget(m_answer);
    column->addLayout(m_statements);
    for (QWidget* part : std::initializer_list<QWidget*>{
             m_candidates, m_cause, new FixBar(workspace, FixBar::Form::Full), m_listHeading, m_list, m_readersHeading,
             m_readers, new TextLabel(TextLabel::Style::Heading, "Details"), m_facts}) {
        column->addWidget(part);
    }
    column->addStretch(1);
    m_scroll->setWidget(page);
    m_scroll->setWidgetResizable(true);
    m_scroll->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_scroll->setAccessibleName("Explanation");
    page->setBackgroundRole(QPalette::Base);
    newColumn(this)->addWidget(m_scroll);

    connect(&workspace.focus(), &NodeFocus::changed, this, &LazyPanel::invalidate);
    connect(m_candidates, &CandidatesView::valueChosen, m_cause, &CauseView::follow);
    connect(m_candidates, &CandidatesView::pinRequested, this, [this](std::optional<std::size_t> candidate) {
        if (m_workspace.written()->session)
            return emit m_workspace.remarked("A runtime chooses its own kernels. To pin one, use no runtime");
        const QString name = lineOf(shortName(m_workspace.analysis()->graph[m_shown].name));
        edit::SetPin pin{m_shown, candidate};
        if (candidate) pin.kernel = pinOn(m_workspace.analysis()->trace(m_shown), *candidate);
        m_workspace.apply(
            {.title = candidate ? QString("Pin kernel %1 on %2").arg(*candidate).arg(name) : "Unpin " + name,
             .edits = {pin},
             .onTrial = candidate.has_value()});
    });
    connect(m_readers, &DataTable::rowChosen, this, [this](std::size_t row) {
        const NodeId reader = m_workspace.analysis()->readers.of(m_shown)[row].node;
        if (reader != NodeId::None) m_workspace.focus().select(reader);
    });
    connect(m_cause, &CauseView::chainShown, this, [this] {
        // The chain has its height only once the page is laid out again.
        QTimer::singleShot(20, this, [this] { m_scroll->ensureWidgetVisible(m_cause, 0, 8); });
    });
}

void InspectorPanel::refresh() {
    const Analysis& analysis = *m_workspace.analysis();
    const NodeId node = m_workspace.focus().node();
    const auto conversion = m_workspace.focus().conversion();
    if (std::exchange(m_shown, node) != node) m_scroll->verticalScrollBar()->setValue(0);
    const bool isOp = node != NodeId::None && !conversion && !analysis.graph[node].isSource();
    m_subject->say(lineOf(node == NodeId::None ? analysis.document->name
                          : conversion         ? labelOf(analysis.conversions[*conversion].step)
                                               : analysis.graph[node].name));
    m_candidates->setVisible(isOp);
    m_listHeading->hide();
    m_list->hide();
    m_readersHeading->hide();
    m_readers->hide();
    if (node == NodeId::None) {
        showStatements(statementsOnGraph(analysis, *m_workspace.findings()));
        m_cause->offer({});

        showFacts(factsOnGraph(analysis));
    } else if (conversion) {
        const Value value = analysis.conversions[*conversion].value;
        showStatements(statementsOnConversion(analysis, *conversion));
        m_cause->offer(value);
        showFacts(factsOnNode(analysis, node));
    } else {
        showStatements(statementsOnNode(analysis, node));
        if (isOp) m_candidates->showOp(node);
        m_cause->offer(analysis.graph[node].outputs.empty() ? Value{} : Value{node, 0});
        if (analysis.decision(node).body) showBody(node);
        showReaders(node);
        showFacts(factsOnNode(analysis, node));
    }
}

void InspectorPanel::showStatements(const std::vector<Statement>& statements) {
    m_answer->say(statements.front().mark, statements.front().text);
    emptyLayout(*m_statements);
    for (const Statement& statement :
         std::span(statements).first(std::min(statements.size(), kMostStatements)).subspan(1)) {
        auto* label = new MarkedLabel(statement.muted ? TextLabel::Style::Muted : TextLabel::Style::Plain);
        m_statements->addWidget(label);
        label->say(statement.mark, statement.text);
    }
}

void InspectorPanel::showFacts(std::vector<NodeFact> facts) {
    const std::size_t rows = facts.size();
    m_facts->present({{{}, 16}, {{}, 20, 1}}, rows, [facts = std::move(facts)](std::size_t row, int column) {
        return column == 0 ? TableCell{.text = facts[row].name, .faded = true} : TableCell{.text = facts[row].value};
    });
}

void InspectorPanel::showReaders(NodeId node) {
    const std::size_t count = m_workspace.analysis()->readers.of(node).size();
    m_readersHeading->say(count == 0 ? "Nothing reads it" : "Read by");
    if (count == 0) return;
    m_readers->present(
        {{{}, 16, 2}, {{}, 10, 1}, {{}, 10, 1}}, count,
        [analysis = m_workspace.analysis(), node](std::size_t row, int column) -> TableCell {
            const Use use = analysis->readers.of(node)[row];
            if (use.node == NodeId::None)
                return {.text = column == 0 ? QString("the graph's output %1").arg(use.index) : QString(),
                        .faded = true};
            if (column == 0) return {.text = lineOf(analysis->graph[use.node].name), .cutsLeft = true};
            if (column == 1) return {.text = lineOf(analysis->graph[use.node].op.view())};
            const std::string name = portNameOf(*analysis, use.node, inputPort(use.index));
            return {.text = "as " + lineOf(name.empty() ? toText(inputPort(use.index)) : name), .faded = true};
        });
    m_readers->show();
}

void InspectorPanel::showBody(NodeId op) {
    const std::shared_ptr<const Selection> body = m_workspace.analysis()->decision(op).body;
    m_listHeading->say(toQString("Its body: " + counted(body->order.size(), "op")));
    m_list->setEmptyText("The body is empty.");
    m_list->present({{"node", 14, 1}, {"kernel, and why", 26, 3}}, body->order.size(),
                    [body](std::size_t row, int column) -> TableCell {
                        const Node& node = body->graph[body->order[row]];
                        const Trace& trace = body->trace(body->order[row]);
                        if (column == 0)
                            return {.text = lineOf(node.name) + '\n' + lineOf(node.op.view()),
                                    .mark = markOf(trace.verdict.status)};
                        const Kernel* kernel = trace.selectedKernel();
                        const QString why = trace.verdict.why.rule ? lineOf(asSentence(trace.verdict.why)) : QString();
                        return kernel ? TableCell{.text = lineOf(signatureOf(*kernel)) + '\n' + why}
                                      : TableCell{.text = why, .wraps = true};
                    });
    m_list->show();
}

}  // namespace kernelscope
