#include "app/gui/inspector/fix_bar.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QPlainTextEdit>
#include <QToolButton>

#include "app/gui/widgets/labels.h"
#include "app/gui/workspace/workspace.h"
#include "engine/records/log_reader.h"

namespace kernelscope {
namespace {

constexpr int kCodeLines = 7;
constexpr int kLongestBrief = 48;  // in line heights, which is two lines of the dock
/// More would stall the window while it is laid out. Copy takes all.
constexpr qsizetype kLongestCodeShown = 20'000;

QString leadFor(const Finding& finding, const CheckedChange& fix) {
    if (!fix.givesUpPrecision) return "Fix: ";
    return finding.kind == ProblemKind::LostPrecision ? "Saves the Casts, not the precision: "
                                                      : "Fix that loses precision: ";
}

}  // namespace

FixBar::FixBar(Workspace& workspace, Form form)
    : m_workspace(workspace),
      m_buttons(newRow()),
      m_line(new TextLabel(form == Form::Full ? TextLabel::Style::Heading : TextLabel::Style::Plain)) {
    QBoxLayout* column = newColumn(this);
    m_line->setObjectName("Fix");
    column->addWidget(m_line);
    FixSearch& fixes = workspace.fixes();
    m_buttons->addStretch(1);
    m_find = addButton(*m_buttons, "Find a Fix", [&fixes] { fixes.search(); });
    m_preview = addButton(*m_buttons, "Preview", [&] { takeChange(workspace, fixes.fix(), true); });
    m_apply = addButton(*m_buttons, "Apply", [&] { takeChange(workspace, fixes.fix(), false); });
    if (form == Form::Full) {
        column->addWidget(m_cause = new TextLabel);
        column->addWidget(m_text = new TextLabel);
        column->addWidget(m_marks = new TextLabel(TextLabel::Style::Muted));
        column->addWidget(m_code = new QPlainTextEdit);
        m_marks->setObjectName("Marks");
        m_code->setAccessibleName("The lines to write");
        m_code->setReadOnly(true);
        m_code->setLineWrapMode(QPlainTextEdit::NoWrap);
        m_code->setFont(monoFont());
        m_code->setFixedHeight(kCodeLines * m_code->fontMetrics().height());
        m_copy = addButton(*m_buttons, "Copy the Code",
                           [&fixes] { QApplication::clipboard()->setText(fixes.fix().code + '\n'); });

    } else {
        column->setContentsMargins(4, 0, 4, 2);
        m_line->setFixedHeight(2 * fontMetrics().lineSpacing());
        m_buttons->addStrut(m_apply->sizeHint().height());
    }
    column->addLayout(m_buttons);
    hide();
    connect(&fixes, &FixSearch::changed, this, &FixBar::refresh);
}

void FixBar::addToButtons(QWidget* widget) { m_buttons->insertWidget(0, widget); }

void FixBar::refresh() {
    using State = FixSearch::State;
    const State state = m_workspace.fixes().state();
    setVisible(state != State::NoProblem);
    if (state == State::NoProblem) return;
    const Finding& finding = (*m_workspace.findings())[*m_workspace.chosenFinding()];
    const CheckedChange fix = state == State::Found ? m_workspace.fixes().fix() : CheckedChange();
    const QString text = state == State::Found       ? leadFor(finding, fix) + fix.title + '.'
                         : state == State::Searching ? "Looking for a fix…"
                         : state == State::NoFix     ? "No fix was found. " + m_workspace.fixes().whyNoFix()
                                                     : "In a graph this large, a fix is looked for only on request.";
    m_find->setVisible(state == State::NotSearched);
    m_preview->setVisible(state == State::Found);
    m_apply->setVisible(state == State::Found);
    if (!m_text) {
        m_line->say(fontMetrics().elidedText(text, Qt::ElideMiddle, kLongestBrief * fontMetrics().height()));
        return m_line->setToolTip(plainTip(QStringList{text, fix.effect, fix.risk, fix.marks}.join('\n').trimmed()));
    }
    m_line->say(lineOf(finding.title));
    // A log's diagnosis is already the inspector's answer.
    m_cause->say(m_workspace.document()->format == kFailureLogReader.name ? QString() : lineOf(finding.cause));
    m_text->say(QStringList{text, fix.effect, fix.risk}.join(' ').trimmed());
    m_marks->say(fix.marks);
    m_code->setPlainText(fix.code.size() > kLongestCodeShown ? "# Too long to show. Copy the Code takes it all."
                                                             : fix.code);
    m_code->setVisible(!fix.code.isEmpty());
    m_copy->setVisible(!fix.code.isEmpty());
}

}  // namespace kernelscope
