#include "app/gui/shell/verdict_bar.h"

#include <QAction>
#include <QBoxLayout>
#include <QPainter>
#include <QToolButton>

#include "app/gui/commands/commands.h"
#include "app/gui/inspector/node_facts.h"
#include "app/gui/widgets/labels.h"
#include "app/gui/widgets/painting.h"
#include "app/gui/workspace/workspace.h"
#include "engine/records/log_reader.h"
#include "engine/reports/verdict.h"
#include "engine/writers/model_writer.h"

namespace kernelscope {
namespace {

Status toneOf(Harm harm) {
    switch (harm) {
        case Harm::DoesNotRun: return Status::Unmatched;
        case Harm::Unknown: return Status::Unknown;
        case Harm::Numbers: return Status::Reduced;
        case Harm::Time: return Status::Raised;
        case Harm::None: break;
    }
    return Status::Exact;
}

}  // namespace

VerdictBar::VerdictBar(Workspace& workspace, Commands& commands)
    : m_workspace(workspace), m_text(new MarkedLabel(TextLabel::Style::Strong)) {
    m_text->setObjectName("Verdict");
    QBoxLayout* row = newRow(this);
    row->setContentsMargins(8, 2, 4, 2);
    row->addWidget(m_text, 1, Qt::AlignVCenter);
    m_askRuntime = addButton(*row, "Ask the Runtime", [&commands] { commands.named("Ask the Runtime").trigger(); });
    m_askRuntime->setToolTip(
        "See what really runs, with the first runtime that is found here. Target lists the others.");
    m_saveMended = addButton(*row, "Save Mended…", [&commands] { commands.named("Save the Mended Model…").trigger(); });
    m_saveMended->setToolTip("Write a copy of the model with every fix that keeps its precision  Ctrl+M");
    m_previewFixes = addButton(*row, "Try Every Fix", [&commands] { commands.named("Preview Every Fix").trigger(); });
    row->addStrut(m_saveMended->sizeHint().height());
    connect(&workspace, &Workspace::analysed, this, &VerdictBar::refresh);
}

void VerdictBar::refresh() {
    const auto& analysis = m_workspace.written();
    if (!analysis) return;
    const std::vector<Finding>& findings = *m_workspace.writtenFindings();
    const Harm harm = analysis->summary.failedInLog ? Harm::DoesNotRun
                      : findings.empty()            ? Harm::None
                                                    : findings.front().harm;
    m_tone = toneOf(harm);
    const bool isOfFinding = harm != Harm::None && !findings.empty() && findings.front().harm == harm;
    m_text->say(isOfFinding ? markOfProblem(findings.front().kind) : markOf(m_tone), lineOf(m_workspace.verdict()));
    const bool mayMend = isOfFinding && harm != Harm::Unknown;
    const bool isModel = analysis->document->modelFile && writerFor(*analysis->document);
    m_saveMended->setVisible(mayMend && isModel);
    m_previewFixes->setVisible(mayMend && !isModel && analysis->document->format != kFailureLogReader.name);
    m_askRuntime->setVisible(isModel && lacksRuntime(*analysis));
    update();
}

void VerdictBar::paintEvent(QPaintEvent* /*event*/) {
    QPainter(this).fillRect(rect(), toQColor(paletteFor(palette()).tone(m_tone).fill));
}

}  // namespace kernelscope
