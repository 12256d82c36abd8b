#pragma once

#include <QStatusBar>
#include <QTimer>

class QProgressBar;
class QToolButton;

namespace kernelscope {

class ElidedLabel;
class Workspace;

/// Whose rules and registry the verdicts follow; and, for work that takes a while, its stage, progress and Cancel.
class StatusLine : public QStatusBar {
    Q_OBJECT
public:
    explicit StatusLine(Workspace& workspace);

private:
    void showWork();

    Workspace& m_workspace;
    ElidedLabel *m_provenance, *m_remark, *m_stage;
    QProgressBar* m_progress;
    QToolButton* m_cancel;
    QString m_stageName;
    QTimer m_patience, m_remarkTime;
};

}  // namespace kernelscope
