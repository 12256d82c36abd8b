#include "app/gui/shell/status_line.h"

#include <QProgressBar>
#include <QToolButton>

#include "app/gui/widgets/labels.h"
#include "app/gui/workspace/workspace.h"
#include "engine/reports/verdict.h"

namespace kernelscope {
namespace {

constexpr int kPatienceMilliseconds = 200;
constexpr int kRemarkMilliseconds = 8000;

/// It starts with the words of the target's control.
QString provenanceText(const Analysis& analysis) {
    const QString target = lineOf(targetTextOf(analysis)), source = lineOf(analysis.provenance());
    return source.startsWith(target) ? source : target + ", by the policy " + source;
}

}  // namespace

StatusLine::StatusLine(Workspace& workspace)
    : m_workspace(workspace),
      m_provenance(new ElidedLabel),
      m_remark(new ElidedLabel),
      m_stage(new ElidedLabel),
      m_progress(new QProgressBar),
      m_cancel(new QToolButton) {
    setSizeGripEnabled(false);
    m_provenance->setObjectName("Provenance");
    m_provenance->setForegroundRole(QPalette::PlaceholderText);
    m_provenance->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_provenance->setContentsMargins(4, 0, 4, 0);
    m_remark->setObjectName("Remark");
    m_stage->setObjectName("Stage");
    m_progress->setAccessibleName("Progress");
    m_progress->setTextVisible(false);
    m_progress->setFixedSize(140, 12);
    m_cancel->setText("Cancel");
    m_cancel->setFixedHeight(fontMetrics().height() + 4);
    m_provenance->setMinimumHeight(m_cancel->height());  // the canvas keeps its size when work begins
    for (QWidget* widget : std::initializer_list<QWidget*>{m_provenance, m_remark, m_stage, m_progress, m_cancel}) {
        addPermanentWidget(widget, widget == m_provenance ? 1 : 0);
    }

    Activity& activity = workspace.activity();
    m_patience.setSingleShot(true);
    m_remarkTime.setSingleShot(true);
    connect(m_cancel, &QToolButton::clicked, &activity, &Activity::cancelAll);
    connect(&m_patience, &QTimer::timeout, this, &StatusLine::showWork);
    connect(&m_remarkTime, &QTimer::timeout, m_remark, &QLabel::clear);
    connect(&activity, &Activity::busyChanged, this, [this](bool busy) {
        m_stageName = "Working";
        if (busy) m_patience.start(kPatienceMilliseconds);
        showWork();
    });
    connect(&activity, &Activity::progressed, this, [this](const QString& stage, int percent) {
        m_stageName = stage.left(1).toUpper() + stage.mid(1);
        m_progress->setMaximum(percent < 0 ? 0 : 100);
        // Else each value would repaint, there and then, all of the window that is waiting to be painted.
        m_progress->setUpdatesEnabled(false);
        m_progress->setValue(percent);
        m_progress->setUpdatesEnabled(true);
        showWork();
    });
    connect(&workspace, &Workspace::remarked, this, [this](const QString& text) {
        m_remark->say(text);
        m_remarkTime.start(kRemarkMilliseconds);
    });
    connect(&workspace, &Workspace::opened, m_remark, &QLabel::clear);
    connect(&workspace, &Workspace::analysisChanged, this, [this] {
        const auto& analysis = m_workspace.written();
        m_provenance->say(analysis ? provenanceText(*analysis) : QString());
        showWork();
    });
    showWork();
}

void StatusLine::showWork() {
    const bool busy = m_workspace.activity().busy(), slow = busy && !m_patience.isActive();
    m_progress->setVisible(slow);
    m_cancel->setVisible(slow);
    if (slow) {
        m_stage->say((m_workspace.outOfDate() ? "What you see is out of date. " : "") + m_stageName + "…");
    } else {
        m_stage->say(!busy && m_workspace.outOfDate() ? "What you see is out of date. F5 selects again." : "");
    }
}

}  // namespace kernelscope
