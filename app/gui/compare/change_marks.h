#pragma once

#include "app/gui/widgets/banner.h"

namespace kernelscope {

class GraphCanvas;
class Workspace;

/// Shows on the canvas what an edit or a comparison changed. During a comparison it is also its banner.
class ChangeMarks : public Banner {
    Q_OBJECT
public:
    ChangeMarks(Workspace& workspace, GraphCanvas& canvas);

private:
    void showComparison();

    Workspace& m_workspace;
    GraphCanvas& m_canvas;
    bool m_comparing = false;
};

}  // namespace kernelscope
