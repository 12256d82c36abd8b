#pragma once

#include <QWidget>
#include <memory>

class QAction;
class QActionGroup;

namespace kernelscope {

class Commands;
class GraphCanvas;
class Stepper;
struct NodeNumbers;
struct Profile;
class Workspace;

/// The canvas, kept in step with the workspace, and the commands that change how it draws.
class GraphView : public QWidget {
    Q_OBJECT
public:
    GraphView(Workspace& workspace, Commands& commands);
    GraphCanvas& canvas() { return *m_canvas; }

private:
    void bindCanvas();
    void addCommands(Commands& commands);
    void showAnalysis(bool sameGraph);
    void showSelection();
    void showNumbers(const NodeNumbers& numbers);
    void colourByTime();

    Workspace& m_workspace;
    GraphCanvas* m_canvas;
    Stepper* m_stepper;
    QActionGroup* m_colourings;
    QAction* m_byTime = nullptr;
    std::shared_ptr<const Profile> m_profile;
};

}  // namespace kernelscope
