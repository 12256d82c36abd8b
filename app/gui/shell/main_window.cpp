#include "app/gui/shell/main_window.h"

#include <QActionGroup>
#include <QApplication>
#include <QBoxLayout>
#include <QCloseEvent>
#include <QLineEdit>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QSettings>
#include <QStackedWidget>
#include <utility>

#include "app/gui/canvas/graph_canvas.h"
#include "app/gui/commands/commands.h"
#include "app/gui/commands/file_commands.h"
#include "app/gui/commands/runtime_commands.h"
#include "app/gui/compare/compare_panel.h"
#include "app/gui/compare/policies_panel.h"
#include "app/gui/compare/what_if_commands.h"
#include "app/gui/editor/edit_commands.h"
#include "app/gui/editor/editor_panel.h"
#include "app/gui/editor/json_panel.h"
#include "app/gui/inspector/inspector_panel.h"
#include "app/gui/precision/precision_panel.h"
#include "app/gui/precision/sample_button.h"
#include "app/gui/problems/conversions_panel.h"
#include "app/gui/problems/costs_panel.h"
#include "app/gui/problems/findings_panel.h"
#include "app/gui/problems/ops_panel.h"
#include "app/gui/run/run_panel.h"
#include "app/gui/shell/graph_view.h"
#include "app/gui/shell/manual_window.h"
#include "app/gui/shell/outline_panel.h"
#include "app/gui/shell/panel_dock.h"
#include "app/gui/shell/registry_browser.h"
#include "app/gui/shell/runtime_bar.h"
#include "app/gui/shell/status_line.h"
#include "app/gui/shell/summary_strip.h"
#include "app/gui/shell/target_bar.h"
#include "app/gui/shell/theme.h"
#include "app/gui/shell/tool_bar.h"
#include "app/gui/shell/verdict_bar.h"
#include "app/gui/shell/welcome_page.h"
#include "app/gui/widgets/banner.h"
#include "app/gui/widgets/dialogs.h"
#include "app/gui/widgets/labels.h"
#include "engine/analysis/diff.h"
#include "engine/base/resources.h"

namespace kernelscope {
namespace {

constexpr auto kGeometryKey = "window/geometry";
constexpr auto kDocksKey = "window/panels";

}  // namespace

MainWindow::MainWindow(Workspace& workspace)
    : m_workspace(workspace),
      m_error(new Banner("Error")),
      m_notice(new Banner("Notice")),
      m_commands(new Commands(workspace, *menuBar())),
      m_files(new FileCommands(workspace, *this, *m_notice, *m_commands)),
      m_graph(new GraphView(workspace, *m_commands)),
      m_bench(new QMainWindow),
      m_pages(new QStackedWidget),
      m_search(new QLineEdit),
      m_overview(new PanelDock("Findings", {32, 12})),
      m_right(new PanelDock("Inspector", {32, 25})),
      m_bottom(new PanelDock("Lists", {40, 9})) {
    m_commands->setParent(this);
    m_files->setParent(this);
    setWindowIcon(applicationIcon());
    setAcceptDrops(true);
    setStatusBar(new StatusLine(workspace));
    resize(1280, 720);

    auto* welcome = new WelcomePage(*m_files);
    connect(welcome, &WelcomePage::registryRequested, this, &MainWindow::browseRegistries);
    m_pages->addWidget(welcome);
    m_pages->addWidget(m_bench);
    setCentralWidget(new QWidget);
    QBoxLayout* column = newColumn(centralWidget());
    column->setSpacing(0);
    column->addWidget(m_error);
    column->addWidget(m_notice);
    column->addWidget(m_pages, 1);

    keepBreaksOutOfClipboard(*this);
    buildBench();
    buildSearch();
    addViewCommands();
    addGoCommands();
    addHelpCommands();

    connect(&workspace.activity(), &Activity::failed, m_error, &Banner::report);
    connect(&workspace, &Workspace::opened, m_error, &QWidget::hide);
    connect(&workspace, &Workspace::modifiedChanged, this, &MainWindow::showTitle);
    // Last, so that every panel is shown only once it has heard of the new analysis.
    connect(&workspace, &Workspace::analysisChanged, this, [this](bool sameGraph) {
        m_pages->setCurrentIndex(m_workspace.analysis() ? 1 : 0);
        m_search->setEnabled(m_workspace.analysis() != nullptr);
        if (m_bench->isVisible() && !std::exchange(m_benchWasShown, true) && m_remembers) restoreDocks();
        if (!sameGraph) m_graph->setFocus();
    });
    showTitle();
}

void MainWindow::buildBench() {
    m_bench->setWindowFlags(Qt::Widget);
    m_bench->setContextMenuPolicy(Qt::NoContextMenu);
    m_bench->setCentralWidget(m_graph);
    auto* runtimes = new RuntimeCommands(m_workspace, *this, *m_notice, *m_commands);
    addPanels();
    addRunPanel();
    addPrecisionPanel();
    addBars(*runtimes);
    m_bottom->closeUntilAsked();
    resetDocks();
}

/// They lie above the bench, so that its docks cannot come between them and it.
void MainWindow::addBars(RuntimeCommands& runtimes) {
    auto* tools = new ToolBar(m_workspace, *m_commands);
    auto* target = new TargetBar(m_workspace);
    auto* runtime = new RuntimeBar(m_workspace, runtimes);
    tools->addWidget(runtime->viewSwitch());
    auto* bars = new QWidget;
    QBoxLayout *column = newColumn(bars), *settings = newRow();
    column->setSpacing(0);
    column->addWidget(tools);
    column->addLayout(settings);
    column->addWidget(new VerdictBar(m_workspace, *m_commands));
    settings->addWidget(target);
    settings->addWidget(runtime);
    settings->addStretch(1);
    target->hide();
    runtime->setOpen(false);
    connect(tools, &ToolBar::targetToggled, this, [target, runtime](bool open) {
        target->setVisible(open);
        runtime->setOpen(open);
    });
    m_bench->setMenuWidget(bars);
}

void MainWindow::addPanels() {
    auto* findings = new FindingsPanel(m_workspace);
    auto* outline = new OutlinePanel(m_workspace);
    m_overview->addPanel(findings, "Findings");
    m_overview->addPanel(outline, "Outline");
    m_overview->addPanel(new OpsPanel(m_workspace), "Ops");
    connect(&m_workspace, &Workspace::analysisChanged, this, [this, findings] {
        m_overview->setCount(findings, m_workspace.findings() ? m_workspace.findings()->size() : 0);
    });
    connect(&m_workspace, &Workspace::opened, this, [this, findings](Workspace::Opening opening) {
        if (opening != Workspace::Opening::Reload && !m_overview->isHidden()) present(findings);
    });
    // The outline lists a search's hits.
    connect(m_search, &QLineEdit::textEdited, this, [this, findings, outline](const QString& text) {
        if (!m_overview->isHidden()) present(text.isEmpty() ? static_cast<QWidget*>(findings) : outline);
    });

    auto* edits = new EditCommands(m_workspace, canvas(), *m_commands);
    auto* editor = new EditorPanel(m_workspace, edits->onNodes());
    m_right->addPanel(new InspectorPanel(m_workspace), "Inspector");
    m_right->addPanel(editor, "Edit");
    m_right->addPanel(new JsonPanel(m_workspace), "JSON");
    connect(edits, &EditCommands::editorRequested, this, [this, editor](bool takeFocus) {
        present(editor);
        if (takeFocus) editor->focusFirstField();
    });

    new WhatIfCommands(m_workspace, *this, *m_commands);

    auto* conversions = new ConversionsPanel(m_workspace);
    auto* costs = new CostsPanel(m_workspace);
    auto* compare = new ComparePanel(m_workspace, m_commands->whatIf);

    m_bottom->addPanel(conversions, "Conversions");
    m_bottom->addPanel(costs, "Costs");
    m_bottom->addPanel(compare, "Compare");
    m_bottom->addPanel(new PoliciesPanel(m_workspace), "Policies");
    m_commands->add(m_commands->whatIf, "Find the Best &Assignment", {}, Needs::Graph, [this, costs] {
        present(costs);
        costs->findBestAssignment();
    });

    connect(&m_workspace, &Workspace::comparisonChanged, this, [this, compare, comparing = false]() mutable {
        const auto& difference = m_workspace.difference();
        m_bottom->setCount(compare, difference ? difference->changes.size() : 0);
        if (std::exchange(comparing, difference != nullptr) == (difference != nullptr)) return;
        if (difference) present(compare);
        if (!difference && compare->isVisible()) m_bottom->setOpen(false);
    });

    auto* summary = new SummaryStrip(m_workspace);
    m_bottom->addToTabRow(summary);
    connect(summary, &SummaryStrip::conversionsRequested, this, [this, conversions] { present(conversions); });
}

void MainWindow::addRunPanel() {
    using Extent = RunPanel::Extent;
    auto* panel = new RunPanel(m_workspace);
    m_bottom->addPanel(panel, "Run");
    QMenu& menu = m_commands->run;
    menu.addSeparator();
    m_commands->add(menu, "Run the &Graph", {{"Ctrl+R"}}, Needs::Graph, [panel] { panel->run(Extent::Graph); });
    m_commands->add(menu, "Run the &Node Alone", {{"Ctrl+Shift+R"}}, Needs::Node,
                    [panel] { panel->run(Extent::Node); });
    m_commands->add(menu, "Run &Up to the Node", {}, Needs::Node, [panel] { panel->run(Extent::UpToNode); });
    m_commands->add(menu, "Run the Node's &Scope", {}, Needs::Node, [panel] { panel->run(Extent::Scope); });
    // Queued, since an example starts to run before the docks are shown.
    connect(panel, &RunPanel::started, this, [this, panel] { presentWithRoom(panel); }, Qt::QueuedConnection);
    connect(m_bottom, &PanelDock::panelShown, this, [this, panel](const QWidget* shown) {
        if (shown == panel) presentWithRoom(panel);
    });
}

void MainWindow::addPrecisionPanel() {
    auto* panel = new PrecisionPanel(m_workspace);
    m_bottom->addPanel(panel, "Precision");
    QMenu& menu = m_commands->run;
    menu.addSeparator();
    m_commands->add(menu, "Add Sample &Inputs…", {}, Needs::Graph, [panel] { panel->samples().askForFiles(); });
    m_commands->add(menu, "Add a &Folder of Sample Inputs…", {}, Needs::Graph,
                    [panel] { panel->samples().askForFolder(); });
    m_commands->add(menu, "Find the Ops That Must Stay &Wide", {{"Ctrl+Shift+P"}}, Needs::Graph,
                    [panel] { panel->find(); });
    connect(panel, &PrecisionPanel::started, this, [this, panel] { presentWithRoom(panel); });
    connect(panel, &PrecisionPanel::saveRequested, this,
            [this](const auto& model, const QString& kind) { m_files->models().askToSave(model, kind); });
    connect(m_bottom, &PanelDock::panelShown, this, [this, panel](const QWidget* shown) {
        if (shown == panel) presentWithRoom(panel);
    });
}

void MainWindow::presentWithRoom(QWidget* panel) {
    present(panel);
    const int wanted = std::min(18 * fontMetrics().height(), m_bench->height() / 2);
    if (m_bottom->height() < wanted) m_bench->resizeDocks({m_bottom}, {wanted}, Qt::Vertical);
}

void MainWindow::resetDocks() {
    m_bench->addDockWidget(Qt::RightDockWidgetArea, m_overview);
    m_bench->addDockWidget(Qt::RightDockWidgetArea, m_right);
    m_bench->addDockWidget(Qt::BottomDockWidgetArea, m_bottom);
    for (PanelDock* dock : {m_overview, m_right, m_bottom}) dock->show();
    if (!m_bench->isVisible()) return;
    m_bench->resizeDocks({m_right}, {m_right->usualSize().width()}, Qt::Horizontal);
    m_bench->resizeDocks({m_overview, m_right}, {m_overview->usualSize().height(), m_right->usualSize().height()},
                         Qt::Vertical);
    m_bottom->setOpen(false);
}

void MainWindow::buildSearch() {
    m_search->setObjectName("Search");
    m_search->setAccessibleName("Search the graph");
    m_search->setPlaceholderText("Search  Ctrl+F");
    m_search->setToolTip("Part of a name or an op. Filters: status:reduced backend: op: dtype: format: kind:");
    m_search->setClearButtonEnabled(true);
    m_search->setEnabled(false);
    m_search->setFixedWidth(20 * fontMetrics().height());
    menuBar()->setNativeMenuBar(false);
    auto* corner = new QWidget;
    newRow(corner, 2)->addWidget(m_search);
    menuBar()->setCornerWidget(corner);
    NodeFocus& focus = m_workspace.focus();
    connect(m_search, &QLineEdit::textChanged, &focus, &NodeFocus::search);
    connect(m_search, &QLineEdit::returnPressed, this, [&focus] { focus.stepThroughHits(1); });
    connect(&focus, &NodeFocus::queryChanged, this, [this, &focus] {
        if (m_search->text() != focus.query()) m_search->setText(focus.query());
    });
}

void MainWindow::addViewCommands() {
    QMenu& menu = m_commands->view;
    for (PanelDock* dock : {m_overview, m_right, m_bottom}) {
        dock->toggleViewAction()->setText("Show the " + dock->windowTitle());
        menu.addAction(dock->toggleViewAction());
    }
    m_commands->add(menu, "Reset the Docks", {}, Needs::Graph, [this] { resetDocks(); });
    QMenu& themes = *menu.addMenu("&Theme");
    auto* group = new QActionGroup(this);
    for (const auto& [text, theme] :
         {std::pair{"As the &System", Theme::System}, {"&Light", Theme::Light}, {"&Dark", Theme::Dark}}) {
        QAction* action = group->addAction(m_commands->add(themes, text, {}, Needs::Nothing, [theme = theme] {
            rememberTheme(theme);
            applyTheme(theme);
        }));
        action->setCheckable(true);
        action->setChecked(theme == rememberedTheme());
    }
    menu.addSeparator();
    m_commands->add(menu, "Browse the &Registries…", {{"Ctrl+B"}}, Needs::Nothing, [this] { browseRegistries(); });
}

void MainWindow::addGoCommands() {
    QMenu& menu = m_commands->go;
    NodeFocus& focus = m_workspace.focus();
    m_commands->add(menu, "&Search", {QKeySequence::Find}, Needs::Graph, [this] {
        m_search->setFocus();
        m_search->selectAll();
    });
    m_commands->add(menu, "&Next Hit", {{"F3"}}, Needs::Graph, [&focus] { focus.stepThroughHits(1); });
    m_commands->add(menu, "Previous &Hit", {{"Shift+F3"}}, Needs::Graph, [&focus] { focus.stepThroughHits(-1); });
    m_commands->add(menu, "Next Findin&g", {{"F8"}}, Needs::Graph, [this] { m_workspace.stepThroughFindings(1); });
    m_commands->add(menu, "P&revious Finding", {{"Shift+F8"}}, Needs::Graph,
                    [this] { m_workspace.stepThroughFindings(-1); });
    menu.addSeparator();
    m_commands->add(menu, "&Back", {{"Alt+Left"}}, Needs::Graph, [&focus] { focus.travel(-1); });
    m_commands->add(menu, "&Forward", {{"Alt+Right"}}, Needs::Graph, [&focus] { focus.travel(1); });
    m_commands->add(menu, "Next P&anel", {{"F6"}}, Needs::Graph, [this] { focusNextPanel(); });
    m_commands->add(menu, "&Cancel", {{"Esc"}}, Needs::Nothing, [this] { escape(); });
    menu.addSeparator();
    m_commands->add(menu, "Any Co&mmand…", {{"Ctrl+K"}}, Needs::Nothing, [this] { m_commands->askForCommand(); });
}

void MainWindow::addHelpCommands() {
    m_commands->add(m_commands->help, "&Manual", {{"F1"}}, Needs::Nothing,
                    [this] { (new ManualWindow(*this))->show(); });
    m_commands->add(m_commands->help, "&Commands and Their Keys…", {}, Needs::Nothing,
                    [this] { m_commands->askForCommand(); });
    m_commands->add(m_commands->help, "&About Kernelscope", {}, Needs::Nothing, [this] {
        QMessageBox::about(this, "About Kernelscope",
                           "Kernelscope " + toQString(programVersion()) +
                               "\n\nShows why a deep-learning framework chose each kernel. It replays the framework's "
                               "rules offline: the status bar names "
                               "the version that they follow, and what a dump or a log recorded outranks "
                               "them.\n\nApache License 2.0.");
    });
}

void MainWindow::resumeSession() {
    m_remembers = true;
    restoreGeometry(QSettings().value(kGeometryKey).toByteArray());
    restoreDocks();
    m_files->offerRecovery();
}

// Sizes are cut to fit the bench, which has its own only once it is shown.
void MainWindow::restoreDocks() {
    m_bench->resize(m_pages->size());
    m_bench->restoreState(QSettings().value(kDocksKey).toByteArray());
}

GraphCanvas& MainWindow::canvas() { return m_graph->canvas(); }

bool MainWindow::isSettled() {
    return !m_workspace.activity().busy() && !m_files->unsavedWork().isWaiting() &&
           (!m_workspace.analysis() || canvas().isSettled());
}

void MainWindow::present(QWidget* panel) {
    for (PanelDock* dock : {m_overview, m_right, m_bottom}) dock->present(panel);
}

void MainWindow::focusNextPanel() {
    const std::array<QWidget*, 4> panels{m_graph, m_overview->widget(), m_right->widget(), m_bottom->widget()};
    const std::size_t current =
        std::ranges::find_if(panels, [](QWidget* panel) { return panel->isAncestorOf(QApplication::focusWidget()); }) -
        panels.begin();
    for (std::size_t step = 1; step <= panels.size(); ++step) {
        QWidget* panel = panels[current == panels.size() ? step - 1 : (current + step) % panels.size()];
        if (panel == m_graph) return m_graph->setFocus();
        for (QWidget* child : panel->findChildren<QWidget*>()) {
            const bool takesKeys = child->focusPolicy() == Qt::StrongFocus && !child->inherits("QScrollArea");
            if (takesKeys && child->isVisible() && child->isEnabled()) return child->setFocus(Qt::TabFocusReason);
        }
    }
}

void MainWindow::escape() {
    if (m_workspace.activity().busy()) return m_workspace.activity().cancelAll();
    if (m_error->isVisible()) return m_error->hide();
    m_workspace.focus().search({});
    emit m_workspace.focus().dismissed();
    m_graph->setFocus();
}

void MainWindow::browseRegistries() { (new RegistryBrowser(m_workspace, this))->show(); }

void MainWindow::showTitle() {
    const auto& document = m_workspace.document();
    if (!document) return setWindowTitle("Kernelscope");
    const std::filesystem::path& path = m_files->file().path();
    const QString name = path.empty() ? lineOf(document->name) : pathText(path.filename());
    setWindowTitle((name.isEmpty() ? "untitled" : name) + "[*] – Kernelscope");
    setWindowModified(m_workspace.modified());
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (!m_files->unsavedWork().isAtRest()) {
        event->ignore();
        return m_files->unsavedWork().beforeLeaving([this] {
            m_workspace.markSaved(m_workspace.revision());  // given up, so nothing is left to recover
            close();
        });
    }
    if (m_remembers) QSettings().setValue(kGeometryKey, saveGeometry());
    // Docks that were never shown have no sizes yet.
    if (m_remembers && m_benchWasShown) QSettings().setValue(kDocksKey, m_bench->saveState());
    m_workspace.activity().cancelAll();
}

void MainWindow::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::BackButton) m_workspace.focus().travel(-1);
    if (event->button() == Qt::ForwardButton) m_workspace.focus().travel(1);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    const QMimeData& dragged = *event->mimeData();
    if (dragged.hasUrls() ? dragged.urls().value(0).isLocalFile() : dragged.hasText()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
    const QMimeData& dropped = *event->mimeData();
    event->acceptProposedAction();
    if (dropped.hasUrls()) return m_files->open(toPath(dropped.urls().value(0).toLocalFile()));
    m_files->takeLog(Input::fromBytes("dropped text", dropped.text().toStdString()));
}

}  // namespace kernelscope
