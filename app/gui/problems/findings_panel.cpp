#include "app/gui/problems/findings_panel.h"

#include <QBoxLayout>
#include <QToolButton>
#include <algorithm>

#include "app/gui/inspector/fix_bar.h"
#include "app/gui/inspector/node_facts.h"
#include "app/gui/widgets/data_table.h"
#include "app/gui/widgets/labels.h"
#include "app/gui/widgets/terms.h"
#include "app/gui/workspace/workspace.h"
#include "engine/drawing/look.h"
#include "engine/reports/verdict.h"

namespace kernelscope {
namespace {

TableCell findingCell(const Finding& finding) {
    const QString title = (finding.harmless ? "Needs no action: " : "") + lineOf(finding.title);
    const QString cost = toQString(costTextOf(finding));
    return {
        .text = title + '\n' + cost,
        .tip = QStringList{title, cost, lineOf(finding.cause), termsExplained(title + ' ' + cost)}.join('\n').trimmed(),
        .mark = markOfProblem(finding.kind),
        .faded = finding.harmless};
}

}  // namespace

FindingsPanel::FindingsPanel(Workspace& workspace)
    : LazyPanel(workspace),
      m_list(new DataTable(workspace.activity(), "Finding list")),
      m_stepper(new QWidget),
      m_place(new QLabel) {
    m_list->setLinesPerRow(2);
    m_place->setObjectName("Place in finding");
    QBoxLayout* steps = newRow(m_stepper);
    for (const auto& [text, name, direction] : {std::tuple{"‹", "Previous node", -1}, {"›", "Next node", 1}}) {
        QToolButton* button = addButton(*steps, text, [this, direction = direction] { stepThroughNodes(direction); });
        button->setObjectName(name);
        button->setAccessibleName(name);
        button->setToolTip(QString(name) + " of this finding");
        button->setAutoRaise(true);
    }
    steps->insertWidget(1, m_place);
    auto* fix = new FixBar(workspace, FixBar::Form::Brief);
    fix->addToButtons(m_stepper);
    QBoxLayout* column = newColumn(this);
    column->setSpacing(2);
    column->addWidget(m_list, 1);
    column->addWidget(fix);
    connect(m_list, &DataTable::rowChosen, this, &FindingsPanel::choose);
    connect(&workspace, &Workspace::findingChosen, this, [this] { isVisible() ? showChosen() : invalidate(); });
    connect(&workspace.focus(), &NodeFocus::changed, this, [this] { isVisible() ? showChosen() : invalidate(); });
}

void FindingsPanel::refresh() {
    const auto findings = m_workspace.findings();
    m_list->setEmptyText(allIsWellText(*m_workspace.analysis()));
    m_list->present({{{}, 20, 1}}, findings->size(),
                    [findings](std::size_t row, int) { return findingCell((*findings)[row]); });
    showChosen();
}

void FindingsPanel::choose(std::size_t index) {
    m_workspace.chooseFinding(index);
    emit m_workspace.focus().lightRequested(Light::Cause, (*m_workspace.findings())[index].nodes, {});
}

std::size_t FindingsPanel::placeOfSelection() const {
    const std::vector<NodeId>& nodes = (*m_workspace.findings())[*m_workspace.chosenFinding()].nodes;
    return std::ranges::find(nodes, m_workspace.focus().node()) - nodes.begin();
}

void FindingsPanel::showChosen() {
    const auto chosen = m_workspace.chosenFinding();
    m_list->choose(chosen);
    const std::size_t count = chosen ? (*m_workspace.findings())[*chosen].nodes.size() : 0;
    m_stepper->setVisible(count > 1);
    if (count > 1)
        m_place->setText(
            QString("node %1 of %2").arg(groupedNumber(placeOfSelection() % count + 1), groupedNumber(count)));
}

void FindingsPanel::stepThroughNodes(int direction) {
    const std::vector<NodeId>& nodes = (*m_workspace.findings())[*m_workspace.chosenFinding()].nodes;
    m_workspace.focus().select(nodes[(placeOfSelection() + (direction > 0 ? 1 : nodes.size() - 1)) % nodes.size()]);
}

}  // namespace kernelscope
