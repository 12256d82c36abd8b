#pragma once

#include <QToolBar>
#include <functional>
#include <vector>

class QComboBox;
class QToolButton;

namespace kernelscope {

class RuntimeCommands;
class Workspace;

/// Which runtime is asked and at which level, and the switch between the two views. It shows only where one can be.
class RuntimeBar : public QToolBar {
    Q_OBJECT
public:
    RuntimeBar(Workspace& workspace, RuntimeCommands& commands);

private:
    QToolButton* addViewButton(const QString& text, const QString& tip, bool showsRunning);
    void refresh();
    void listRuntimes();
    void addChoice(const QString& text, const QString& tip, std::function<void()> choose);

    Workspace& m_workspace;
    RuntimeCommands& m_commands;
    QComboBox *m_runtimes, *m_levels;
    QToolButton *m_asWritten, *m_asItRuns;
    std::vector<std::function<void()>> m_choices;  ///< by row of `m_runtimes`
};

}  // namespace kernelscope
