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

    /// For the bar that is always shown.
    QWidget* viewSwitch() { return m_switch; }
    /// With the target's other settings.
    void setOpen(bool open);

private:
    QToolButton* addViewButton(const QString& text, const QString& tip, bool showsRunning);
    void refresh();
    void listRuntimes();
    void addChoice(const QString& text, const QString& tip, std::function<void()> choose);

    Workspace& m_workspace;
    RuntimeCommands& m_commands;
    QComboBox *m_runtimes, *m_levels;
    QWidget* m_switch;
    bool m_isOpen = false;
    QToolButton *m_asWritten, *m_asItRuns;
    std::vector<std::function<void()>> m_choices;  ///< by row of `m_runtimes`
};

}  // namespace kernelscope
