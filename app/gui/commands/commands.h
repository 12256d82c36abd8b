#pragma once

#include <QKeySequence>
#include <QObject>
#include <functional>
#include <vector>

class QAction;
class QMenu;
class QMenuBar;

namespace kernelscope {

class Workspace;

/// What must be there for a command to be enabled.
enum class Needs : std::uint8_t { Nothing, Graph, Node, Runtime };

/// The menus, and the searchable list of all that they hold.
class Commands : public QObject {
    Q_OBJECT
public:
    Commands(Workspace& workspace, QMenuBar& menuBar);

    QAction* add(QMenu& menu, const QString& text, const QList<QKeySequence>& keys, Needs needs,
                 std::function<void()> run);
    /// A check box that is remembered. `set` is also called now.
    QAction* addSwitch(QMenu& menu, const QString& text, const QString& setting, bool fallback,
                       const std::function<void(bool)>& set);
    void require(QAction& action, Needs needs);
    void askForCommand();
    /// By the start of its text, without the `&`. It must exist.
    QAction& named(const QString& text) const;

    QMenu &file, &edit, &view, &go, &whatIf, &run, &help;

private:
    void updateEnabled();

    Workspace& m_workspace;
    QMenuBar& m_menuBar;
    std::vector<std::pair<QAction*, Needs>> m_requirements;
};

}  // namespace kernelscope
