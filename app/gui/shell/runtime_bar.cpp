#include "app/gui/shell/runtime_bar.h"

#include <QAbstractItemView>
#include <QBoxLayout>
#include <QComboBox>
#include <QToolButton>

#include "app/gui/commands/runtime_commands.h"
#include "app/gui/widgets/labels.h"
#include "app/gui/workspace/workspace.h"

namespace kernelscope {

RuntimeBar::RuntimeBar(Workspace& workspace, RuntimeCommands& commands)
    : QToolBar("Runtime"),
      m_workspace(workspace),
      m_commands(commands),
      m_runtimes(new QComboBox),
      m_levels(new QComboBox),
      m_switch(new QWidget) {
    setObjectName("Runtime bar");
    setMovable(false);
    m_runtimes->setFixedWidth(11 * fontMetrics().height());
    for (const std::string_view level : kOptimisationLevels) m_levels->addItem(toQString(level));
    m_levels->setToolTip("How far the runtime optimises the graph. People mostly leave it at all.");
    addWidget(labelled("Runtime", m_runtimes));
    addWidget(labelled("Level", m_levels));
    newRow(m_switch)->setSpacing(0);
    m_asWritten = addViewButton("As written", "The model's own nodes, which you can edit  Ctrl+T", false);
    m_asItRuns =
        addViewButton("As it runs", "The nodes that the runtime makes of them. It needs a runtime  Ctrl+T", true);

    connect(m_runtimes, &QComboBox::activated, this, [this](int row) {
        const std::function<void()> choose = m_choices[row];
        refresh();  // the list shows the new choice once that has been analysed
        choose();
    });
    connect(m_levels, &QComboBox::textActivated, this,
            [this](const QString& level) { m_commands.setLevel(level.toStdString()); });
    connect(&workspace, &Workspace::analysisChanged, this, &RuntimeBar::refresh);
    connect(&workspace, &Workspace::documentChanged, this, &RuntimeBar::refresh);
    connect(&commands, &RuntimeCommands::librariesFound, this, &RuntimeBar::refresh);
}

QToolButton* RuntimeBar::addViewButton(const QString& text, const QString& tip, bool showsRunning) {
    auto* button = new QToolButton;
    button->setText(text);
    button->setToolTip(tip);
    button->setCheckable(true);
    button->setFocusPolicy(Qt::TabFocus);
    connect(button, &QToolButton::clicked, this, [this, showsRunning] {
        m_workspace.showView(showsRunning ? Workspace::View::AsItRuns : Workspace::View::AsWritten);
        refresh();
    });
    m_switch->layout()->addWidget(button);
    return button;
}

void RuntimeBar::setOpen(bool open) {
    m_isOpen = open;
    refresh();
}

void RuntimeBar::refresh() {
    const auto& document = m_workspace.document();
    const bool canAsk = document && runtimeFor(*document);
    setVisible(canAsk && m_isOpen);
    for (QToolButton* button : {m_asWritten, m_asItRuns}) button->setVisible(canAsk);
    if (!canAsk) return;
    listRuntimes();
    const SessionRequest request = sessionRequestOf(*document);
    m_levels->setEnabled(!request.library.empty() && !request.saved);
    m_levels->setCurrentIndex(m_levels->isEnabled() ? m_levels->findText(toQString(request.level)) : -1);
    m_asItRuns->setEnabled(m_workspace.canShowRunning());
    m_asItRuns->setChecked(m_workspace.showsRunning());
    m_asWritten->setChecked(!m_workspace.showsRunning());
    // In a dark theme a pressed button looks much like the other.
    for (QToolButton* button : {m_asWritten, m_asItRuns}) {
        QFont face = font();
        face.setBold(button->isChecked());
        button->setFont(face);
    }
}

void RuntimeBar::addChoice(const QString& text, const QString& tip, std::function<void()> choose) {
    m_runtimes->addItem(text);
    if (!tip.isEmpty()) m_runtimes->setItemData(m_runtimes->count() - 1, plainTip(tip), Qt::ToolTipRole);
    m_choices.push_back(std::move(choose));
}

void RuntimeBar::listRuntimes() {
    const SessionRequest request = sessionRequestOf(*m_workspace.document());
    m_runtimes->clear();
    m_choices.clear();
    addChoice("None", "Only our rules, for the graph as written", [this] { m_commands.useLibrary({}); });
    std::vector<FoundLibrary> libraries = m_commands.libraries();
    if (!request.library.empty() && std::ranges::count(libraries, request.library, &FoundLibrary::path) == 0)
        libraries.push_back({request.library, pathText(request.library.filename()).section(".so.", -1).toStdString()});
    int current = 0;
    for (const auto& [path, title] : libraries) {
        if (path == request.library) current = m_runtimes->count();
        addChoice(lineOf(title), pathText(path), [this, path = path] { m_commands.useLibrary(path); });
    }
    if (request.saved) {
        current = m_runtimes->count();
        addChoice(pathText(request.saved->path.filename()), "A graph that a runtime saved", [] {});
    }
    addChoice("A library…", {}, [this] { m_commands.askForLibrary(); });
    addChoice("A Python environment…", {}, [this] { m_commands.askForEnvironment(); });
    addChoice("An optimised model…", {}, [this] { m_commands.askForSavedGraph(); });
    if (!request.library.empty()) addChoice("Session options…", {}, [this] { m_commands.askForOptions(); });
    addChoice("How to get one…", {}, [this] { m_commands.tellHowToGetOne(); });
    m_runtimes->setCurrentIndex(current);
    m_runtimes->setToolTip(m_runtimes->currentData(Qt::ToolTipRole).toString());
    m_runtimes->view()->setMinimumWidth(std::min(m_runtimes->view()->sizeHintForColumn(0) + 24, 640));
}

}  // namespace kernelscope
