#include "app/gui/inspector/cause_view.h"

#include <QBoxLayout>
#include <QToolButton>

#include "app/gui/canvas/graph_canvas.h"
#include "app/gui/widgets/data_table.h"
#include "app/gui/widgets/labels.h"
#include "app/gui/workspace/workspace.h"
#include "engine/analysis/explanation.h"
#include "engine/base/text.h"

namespace kernelscope {

CauseView::CauseView(Workspace& workspace)
    : m_workspace(workspace),
      m_heading(new TextLabel(TextLabel::Style::Heading)),
      m_heirs(new TextLabel(TextLabel::Style::Muted)),
      m_links(new DataTable(workspace.activity(), "Cause chain")),
      m_job(workspace.activity()) {
    QBoxLayout *column = newColumn(this), *row = newRow();
    for (const Aspect aspect : {Aspect::DType, Aspect::Format}) {
        auto* button = m_buttons[static_cast<std::size_t>(aspect)] = new QToolButton;
        button->setObjectName(aspect == Aspect::DType ? "Why this dtype" : "Why this format");
        button->setToolTip("Follow it upstream to where it began, and light all that inherited it");
        button->setCheckable(true);
        connect(button, &QToolButton::clicked, this,
                [this, aspect](bool on) { choose(on ? std::optional(aspect) : std::nullopt); });
        row->addWidget(button);
    }
    row->addStretch();
    m_links->setLinesPerRow(2);
    m_links->setMostRowsShown(5);
    m_links->setEmptyText("Nothing decided it.");
    column->addWidget(m_heading);
    column->addLayout(row);
    column->addWidget(m_links);
    column->addWidget(m_heirs);

    NodeFocus& focus = workspace.focus();
    connect(m_links, &DataTable::rowChosen, this,
            [this, &focus](std::size_t link) { emit focus.revealRequested(m_chain->links[link].value.node); });
    connect(m_links, &DataTable::rowActivated, this,
            [this, &focus](std::size_t link) { focus.select(m_chain->links[link].value.node); });
    // The lights go out even while the inspector is hidden.
    const auto putOut = [this] { choose(std::nullopt); };
    connect(&focus, &NodeFocus::dismissed, this, putOut);
    connect(&focus, &NodeFocus::changed, this, putOut);
    connect(&workspace, &Workspace::analysisChanged, this, putOut);
}

void CauseView::offer(Value value) {
    m_value = value;
    choose(std::nullopt);
    setVisible(value.present());
    if (!value.present()) return;
    const Analysis& analysis = *m_workspace.analysis();
    const Port state = analysis.state(value);
    const DType dtype = state.dtype == DType::Unknown ? analysis.graph.typeOf(value).dtype : state.dtype;
    setVisible(dtype != DType::Unknown);
    m_heading->say("What " + lineOf(shortName(analysis.graph.referenceTo(value))) + " gives");
    m_buttons[0]->setText(withoutMnemonic("Why " + lineOf(nameOf(dtype)) + '?'));
    m_buttons[1]->setText(withoutMnemonic("Why " + lineOf(state.format.view()) + '?'));
    m_buttons[1]->setVisible(!state.format.empty());
}

void CauseView::follow(Value value) {
    const std::optional<Aspect> last = m_aspect;
    offer(value);
    if (!value.present()) return;
    const Symbol format = m_workspace.analysis()->state(value).format;
    choose(last.value_or(format == kDefaultFormat || format.empty() ? Aspect::DType : Aspect::Format));
}

void CauseView::choose(std::optional<Aspect> aspect) {
    m_aspect = aspect;
    m_buttons[0]->setChecked(aspect == Aspect::DType);
    m_buttons[1]->setChecked(aspect == Aspect::Format);
    if (!aspect) {
        m_job.cancel();
        m_links->hide();
        m_heirs->hide();
        if (std::exchange(m_chain, nullptr)) emit m_workspace.focus().lightRequested(Light::Cause, {}, {});
        return;
    }
    m_job.start(
        [analysis = m_workspace.analysis(), value = m_value, aspect = *aspect](Progress& progress) {
            progress.step("Following the cause");
            return causeChain(*analysis, value, aspect);
        },
        [this](CauseChain chain) { showChain(std::move(chain)); });
}

void CauseView::showChain(CauseChain chain) {
    m_chain = std::make_shared<const CauseChain>(std::move(chain));
    m_links->present({{"node", 12, 1}, {"what it did", 24, 3}}, m_chain->links.size(),
                     [analysis = m_workspace.analysis(), shown = m_chain](std::size_t row, int column) -> TableCell {
                         const CauseLink& link = shown->links[row];
                         const Node& node = analysis->graph[link.value.node];
                         const bool began = row + 1 == shown->links.size();
                         if (column == 1) return {.text = lineOf(link.text), .wraps = true};
                         return {.text = lineOf(shortName(node.name)) + '\n' +
                                         lineOf(node.isSource() ? nameOf(node.kind) : node.op.view()),
                                 .tip = lineOf(node.name),
                                 .bold = began};
                     });
    m_links->show();
    m_heirs->say(m_chain->links.empty()
                     ? QString()
                     : QString("It began at %1, and %2 downstream inherited it. They are lit until Esc.")
                           .arg(lineOf(m_workspace.analysis()->graph[m_chain->links.back().value.node].name),
                                toQString(counted(m_chain->heirs.size(), "op"))));
    std::vector<NodeId> lit = m_chain->heirs;
    for (const CauseLink& link : m_chain->links) lit.push_back(link.value.node);
    emit m_workspace.focus().lightRequested(Light::Cause, lit, {});
    emit chainShown();
}

}  // namespace kernelscope
