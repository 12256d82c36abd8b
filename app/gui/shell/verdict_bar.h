#pragma once

#include <QWidget>

#include "engine/graph/graph.h"

class QToolButton;

namespace kernelscope {

class Commands;
class MarkedLabel;
class Workspace;

/// The verdict, and the shortest way out of the trouble that it names.
class VerdictBar : public QWidget {
    Q_OBJECT
public:
    VerdictBar(Workspace& workspace, Commands& commands);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void refresh();

    Workspace& m_workspace;
    MarkedLabel* m_text;
    QToolButton *m_askRuntime, *m_saveMended, *m_previewFixes;
    Status m_tone = Status::Exact;
};

}  // namespace kernelscope
