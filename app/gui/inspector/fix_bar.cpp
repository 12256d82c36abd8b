#include "app/gui/inspector/fix_bar.h"

#include <QBoxLayout>
#include <QToolButton>

#include "app/gui/widgets/labels.h"
#include "app/gui/workspace/workspace.h"

namespace kernelscope {

FixBar::FixBar(Workspace& workspace, Form form) : m_workspace(workspace), m_line(new ElidedLabel) {
    QBoxLayout *column = newColumn(this), *row = newRow();
    m_line->setObjectName("Fix");
    m_line->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    row->addWidget(m_line, 1);
    FixSearch& fixes = workspace.fixes();
    m_find = addButton(*row, "Find a Fix", [&fixes] { fixes.search(); });
    m_preview = addButton(*row, "Preview", [&] { takeChange(workspace, fixes.fix(), true); });
    m_apply = addButton(*row, "Apply", [&] { takeChange(workspace, fixes.fix(), false); });
    m_line->setMinimumHeight(m_apply->sizeHint().height());
    column->addLayout(row);
    if (form == Form::Full) {
        column->addWidget(m_text = new TextLabel);
        column->addWidget(m_marks = new TextLabel(TextLabel::Style::Muted));
        m_marks->setObjectName("Marks");
        column->addWidget(m_code = new TextLabel(TextLabel::Style::Mono));
        QFont bold = font();
        bold.setBold(true);
        m_line->setFont(bold);
        m_line->setForegroundRole(QPalette::PlaceholderText);
    } else {
        row->setContentsMargins(4, 0, 4, 0);
    }
    hide();
    connect(&fixes, &FixSearch::changed, this, &FixBar::refresh);
}

void FixBar::refresh() {
    using State = FixSearch::State;
    const State state = m_workspace.fixes().state();
    setVisible(state != State::NoProblem);
    if (state == State::NoProblem) return;
    const CheckedChange fix = state == State::Found ? m_workspace.fixes().fix() : CheckedChange();
    const QString text = state == State::Found       ? QString("%1. %2").arg(fix.title, fix.effect)
                         : state == State::Searching ? "Looking for a fix…"
                         : state == State::NoFix     ? "No fix was found. " + m_workspace.fixes().whyNoFix()
                                                     : "Each fix is checked by selecting the whole graph again.";
    m_find->setVisible(state == State::NotSearched);
    m_preview->setVisible(state == State::Found);
    m_apply->setVisible(state == State::Found);
    if (m_text) {
        m_line->say("Fix for “" + lineOf((*m_workspace.problems())[*m_workspace.chosenProblem()].title) + "”");
        m_text->say((text + ' ' + fix.risk).trimmed());
        m_marks->say(fix.marks);
        m_code->say(fix.code);
    } else {
        m_line->say(state == State::Found ? (fix.givesUpPrecision ? "Loses precision: " : "Fix: ") + text : text);
        m_line->setToolTip(plainTip(QStringList{text, fix.risk, fix.marks}.join('\n').trimmed()));
    }
}

}  // namespace kernelscope
