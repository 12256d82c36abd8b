#include "app/gui/commands/commands.h"

#include <QMenu>
#include <QMenuBar>
#include <QSettings>

#include "app/gui/widgets/dialogs.h"
#include "app/gui/workspace/workspace.h"
#include "engine/session/runtime.h"

namespace kernelscope {

Commands::Commands(Workspace& workspace, QMenuBar& menuBar)
    : file(*menuBar.addMenu("&File")),
      edit(*menuBar.addMenu("&Edit")),
      view(*menuBar.addMenu("&View")),
      go(*menuBar.addMenu("&Go")),
      whatIf(*menuBar.addMenu("&What If")),
      run(*menuBar.addMenu("&Run")),
      help(*menuBar.addMenu("&Help")),
      m_workspace(workspace),
      m_menuBar(menuBar) {
    connect(&workspace, &Workspace::analysisChanged, this, &Commands::updateEnabled);
    connect(&workspace.focus(), &NodeFocus::changed, this, &Commands::updateEnabled);
}

QAction* Commands::add(QMenu& menu, const QString& text, const QList<QKeySequence>& keys, Needs needs,
                       std::function<void()> command) {
    QAction* action = menu.addAction(text);
    action->setObjectName(action->iconText().remove(u'…'));
    action->setShortcuts(keys);
    connect(action, &QAction::triggered, this, std::move(command));
    require(*action, needs);
    return action;
}

QAction* Commands::addSwitch(QMenu& menu, const QString& text, const QString& setting, bool fallback,
                             const std::function<void(bool)>& set) {
    QAction* action = add(menu, text, {}, Needs::Nothing, [] {});
    action->setCheckable(true);
    action->setChecked(QSettings().value(setting, fallback).toBool());
    set(action->isChecked());
    connect(action, &QAction::toggled, this, [setting, set](bool on) {
        QSettings().setValue(setting, on);
        set(on);
    });
    return action;
}

QAction& Commands::named(const QString& text) const {
    for (const QMenu* menu : m_menuBar.findChildren<QMenu*>()) {
        for (QAction* action : menu->actions()) {
            if (action->text().remove('&').startsWith(text)) return *action;
        }
    }
    throw std::logic_error("no command is called " + text.toStdString());
}

void Commands::require(QAction& action, Needs needs) {
    if (needs == Needs::Nothing) return;
    m_requirements.emplace_back(&action, needs);
    updateEnabled();
}

void Commands::updateEnabled() {
    for (const auto& [action, needs] : m_requirements) {
        const auto& analysis = m_workspace.written();
        action->setEnabled(analysis && (needs != Needs::Node || m_workspace.focus().node() != NodeId::None) &&
                           (needs != Needs::Runtime || runtimeFor(*analysis->document)));
    }
}

void Commands::askForCommand() {
    std::vector<PickerItem> items;
    std::vector<QPointer<QAction>> actions;
    std::vector<std::pair<QWidget*, QString>> menus{{&m_menuBar, {}}};
    for (std::size_t index = 0; index < menus.size(); ++index) {
        const auto [menu, prefix] = menus[index];
        for (QAction* action : menu->actions()) {
            if (action->isSeparator() || !action->isEnabled() || !action->isVisible()) continue;
            if (QMenu* inner = action->menu()) {
                emit inner->aboutToShow();  // some fill themselves then
                menus.emplace_back(inner, prefix + action->iconText() + " › ");
            } else {
                items.push_back({prefix + action->iconText(), action->shortcut().toString(QKeySequence::NativeText)});
                actions.emplace_back(action);
            }
        }
    }
    askToPick(*m_menuBar.window(), "Command", std::move(items), [actions](std::size_t index, const QString&) {
        if (actions[index]) actions[index]->trigger();
    });
}

}  // namespace kernelscope
