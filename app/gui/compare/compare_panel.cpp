#include "app/gui/compare/compare_panel.h"

#include <QBoxLayout>
#include <QMenu>
#include <QToolButton>

#include "app/gui/widgets/data_table.h"
#include "app/gui/widgets/labels.h"
#include "app/gui/workspace/workspace.h"
#include "engine/analysis/diff.h"
#include "engine/base/text.h"
#include "engine/reports/verdict.h"

namespace kernelscope {
namespace {

QString summaryOf(const Difference& difference, const Analysis& before, const Analysis& after) {
    const std::string from = targetTextOf(before), to = targetTextOf(after);
    return lineOf(fmt::format("{}{}.{}", from == to ? "" : fmt::format("From {} to {}: ", from, to),
                              effectText(difference.before, difference.after),
                              lacksRuntime(after) ? " What the optimiser changes is left out." : ""));
}

}  // namespace

ComparePanel::ComparePanel(Workspace& workspace, QMenu& ways)
    : LazyPanel(workspace), m_effect(new ElidedLabel), m_table(new DataTable(workspace.activity(), "Changes")) {
    QBoxLayout *column = newColumn(this), *row = newRow();
    row->setContentsMargins(4, 0, 4, 0);
    row->addWidget(m_effect, 1);
    addButton(*row, "Try or Compare…", [&ways] { ways.popup(QCursor::pos()); });
    column->addWidget(m_table, 1);
    column->addLayout(row);
    connect(&workspace, &Workspace::comparisonChanged, this, &LazyPanel::invalidate);
    connect(m_table, &DataTable::rowChosen, this, [this](std::size_t index) {
        const auto& difference = m_workspace.difference();
        if (difference && difference->changes[index].after != NodeId::None)
            m_workspace.focus().select(difference->changes[index].after);
    });
}

void ComparePanel::refresh() {
    const auto difference = m_workspace.difference();
    m_effect->say(difference ? summaryOf(*difference, *m_workspace.compared(), *m_workspace.analysis()) : QString());
    if (!difference)
        return m_table->presentNothing(
            "Preview a fix, ask a what-if or compare with another file, and the ops that change are listed here.");
    m_table->setEmptyText("Every op keeps its kernel and its conversions.");
    m_table->present({{"node", 16, 1}, {"before", 30, 3}, {"after", 30, 3}}, difference->changes.size(),
                     [difference, before = m_workspace.compared(), after = m_workspace.analysis()](
                         std::size_t row, int column) -> TableCell {
                         const NodeChange& change = difference->changes[row];
                         if (column == 0) return {.text = lineOf(change.name), .cutsLeft = true};
                         const Analysis& analysis = column == 1 ? *before : *after;
                         const NodeId op = column == 1 ? change.before : change.after;
                         return {
                             .text = lineOf(choiceText(analysis, op)),
                             .mark = op == NodeId::None ? std::nullopt : std::optional(markOf(analysis.statusOf(op))),
                             .faded = op == NodeId::None};
                     });
}

}  // namespace kernelscope
