#include "app/gui/problems/problems_panel.h"

#include <QBoxLayout>

#include "app/gui/inspector/fix_bar.h"
#include "app/gui/inspector/node_facts.h"
#include "app/gui/widgets/data_table.h"
#include "app/gui/widgets/labels.h"
#include "app/gui/workspace/workspace.h"

namespace kernelscope {
namespace {

enum ProblemColumn : std::uint8_t { TitleColumn, NodesColumn, CostColumn, CauseColumn };

TableCell problemCell(const Problem& problem, int column, bool measured) {
    switch (column) {
        case TitleColumn:
            return {.text = lineOf(problem.title), .mark = markOfProblem(problem.kind), .faded = problem.harmless};
        case NodesColumn: return countCell(problem.nodes.size());
        case CostColumn:
            if (!measured) return problem.bytes > 0 ? bytesCell(problem.bytes) : TableCell{.number = 0};
            return {.text = problem.microseconds ? measuredTimeText(*problem.microseconds) : "",
                    .number = problem.microseconds.value_or(-1),
                    .mono = true};
        default:
            return {.text = (problem.harmless ? "Harmless: it takes under 2% of the measured time. " : "") +
                            lineOf(problem.cause),
                    .faded = true};
    }
}

}  // namespace

ProblemsPanel::ProblemsPanel(Workspace& workspace)
    : LazyPanel(workspace),
      m_problems(new DataTable(workspace.activity(), "Problem list")),
      m_nodes(new DataTable(workspace.activity(), "Nodes of the problem")) {
    QBoxLayout *column = newColumn(this), *row = newRow();
    column->setSpacing(2);
    column->addLayout(row, 1);
    column->addWidget(new FixBar(workspace, FixBar::Form::OneLine));
    row->addWidget(m_problems, 4);
    row->addWidget(m_nodes, 1);
    connect(m_problems, &DataTable::rowChosen, &workspace, &Workspace::chooseProblem);
    connect(m_nodes, &DataTable::rowChosen, this, [this](std::size_t node) {
        m_workspace.focus().select((*m_workspace.problems())[*m_workspace.chosenProblem()].nodes[node]);
    });
    connect(&workspace, &Workspace::problemChosen, this, [this] { isVisible() ? showChosen() : invalidate(); });
    connect(&workspace.focus(), &NodeFocus::changed, this, &ProblemsPanel::followSelection);
}

void ProblemsPanel::refresh() {
    const auto problems = m_workspace.problems();
    const bool measured = m_workspace.analysis()->profile != nullptr;
    m_problems->setEmptyText(allIsWellText(*m_workspace.analysis()));
    const TableColumn cost =
        measured ? TableColumn{"time", 8, 0, "Measured, from the profile"}
                 : TableColumn{"est. size", 9, 0,
                               "An estimate: the bytes that its conversions move, else that its nodes give"};
    m_problems->present(
        {{"problem", 30, 2}, {"nodes", 6}, cost, {"cause", 20, 3}}, problems->size(),
        [problems, measured](std::size_t row, int column) { return problemCell((*problems)[row], column, measured); });
    m_nodes->setVisible(!problems->empty());
    showChosen();
}

void ProblemsPanel::showChosen() {
    const auto chosen = m_workspace.chosenProblem();
    m_problems->choose(chosen);
    if (!chosen) return m_nodes->presentNothing("Choose a problem to list its nodes.");
    m_nodes->setEmptyText("It is about the file, not about a node.");
    const auto problems = m_workspace.problems();
    m_nodes->present({{"where", 12, 1}}, (*problems)[*chosen].nodes.size(),
                     [problems, chosen, analysis = m_workspace.analysis()](std::size_t row, int) {
                         return TableCell{.text = lineOf(analysis->graph[(*problems)[*chosen].nodes[row]].name),
                                          .cutsLeft = true};
                     });
    followSelection();
}

void ProblemsPanel::followSelection() {
    const auto chosen = m_workspace.chosenProblem();
    if (!chosen || !isVisible()) return;
    const std::vector<NodeId>& nodes = (*m_workspace.problems())[*chosen].nodes;
    m_nodes->choose(std::ranges::find(nodes, m_workspace.focus().node()) - nodes.begin());
}

}  // namespace kernelscope
