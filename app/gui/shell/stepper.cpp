#include "app/gui/shell/stepper.h"

#include <QBoxLayout>
#include <QSlider>
#include <QToolButton>

#include "app/gui/widgets/labels.h"
#include "app/gui/workspace/workspace.h"
#include "engine/analysis/explanation.h"

namespace kernelscope {

Stepper::Stepper(Workspace& workspace)
    : m_workspace(workspace), m_slider(new QSlider(Qt::Horizontal)), m_label(new ElidedLabel) {
    setObjectName("Stepper");
    QBoxLayout *column = newColumn(this, 4), *row = newRow();
    const auto next = [this] { m_slider->triggerAction(QSlider::SliderSingleStepAdd); };
    addButton(*row, "Back", [this] { m_slider->triggerAction(QSlider::SliderSingleStepSub); })->setAutoRepeat(true);
    m_play = addButton(*row, "Play", [this] { m_play->isChecked() ? m_beat.start(600) : m_beat.stop(); });
    m_play->setCheckable(true);
    addButton(*row, "Next", next)->setAutoRepeat(true);
    row->addWidget(m_slider, 1);
    addButton(*row, "Close", [this] { end(); });
    column->addWidget(m_label);
    column->addLayout(row);
    m_slider->setAccessibleName("Ops decided");
    hide();

    connect(&m_beat, &QTimer::timeout, this, next);
    connect(m_slider, &QSlider::valueChanged, this, &Stepper::showStep);
    connect(&workspace, &Workspace::analysisChanged, this, &Stepper::end);
    connect(&workspace.focus(), &NodeFocus::dismissed, this, &Stepper::end);
}

void Stepper::begin() {
    const std::vector<NodeId>& order = m_workspace.analysis()->order;
    if (order.empty()) return emit m_workspace.remarked("The graph has no ops");
    const auto selected = std::ranges::find(order, m_workspace.focus().node());
    const QSignalBlocker blocker(m_slider);
    m_slider->setRange(1, static_cast<int>(order.size()));
    m_slider->setValue(selected == order.end() ? 1 : static_cast<int>(selected - order.begin()) + 1);
    show();
    m_slider->setFocus();
    showStep();
}

void Stepper::end() {
    if (isHidden()) return;
    if (m_play->isChecked()) m_play->click();
    hide();
    emit stepped(std::nullopt);
}

void Stepper::showStep() {
    const Analysis& analysis = *m_workspace.analysis();
    const std::size_t decided = m_slider->value();
    const NodeId op = analysis.order[decided - 1];
    QString text = QString("%1 of %2: %3")
                       .arg(groupedNumber(decided), groupedNumber(analysis.order.size()),
                            lineOf(shortName(analysis.graph[op].name)));
    for (const Placement& placement : analysis.placements) {
        if (placement.by.node != op) continue;
        text += QString("; %1 becomes %2")
                    .arg(lineOf(shortName(analysis.graph[placement.source].name)), lineOf(toShortText(placement.port)));
    }
    m_label->say(text);
    if (decided == analysis.order.size() && m_play->isChecked()) m_play->click();
    emit stepped(decided);
    m_workspace.focus().select(op);
}

}  // namespace kernelscope
