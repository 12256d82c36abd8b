#pragma once

#include <QMainWindow>

class QLineEdit;
class QStackedWidget;

namespace kernelscope {

class Banner;
class Commands;
class FileCommands;
class GraphCanvas;
class GraphView;
class PanelDock;
class RuntimeCommands;
class Workspace;

/// The welcome page while nothing is open; else the canvas among its docks. The workspace must outlive it.
class MainWindow : public QMainWindow {
    Q_OBJECT
public:
    explicit MainWindow(Workspace& workspace);

    /// Takes the size and the docks of last time, keeps them on closing, and offers what a crash left.
    void resumeSession();
    GraphCanvas& canvas();
    /// No work is running, and the graph is drawn.
    bool isSettled();

protected:
    void closeEvent(QCloseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void buildBench();
    void addBars(RuntimeCommands& runtimes);
    void addPanels();
    void addRunPanel();
    void addPrecisionPanel();
    void buildSearch();
    void addViewCommands();
    void addGoCommands();
    void addHelpCommands();
    void resetDocks();
    void restoreDocks();
    void present(QWidget* panel);
    /// For a panel of the bottom dock that is more than a list.
    void presentWithRoom(QWidget* panel);
    void focusNextPanel();
    void escape();
    void browseRegistries();
    void showTitle();

    Workspace& m_workspace;
    Banner *m_error, *m_notice;
    Commands* m_commands;
    FileCommands* m_files;
    GraphView* m_graph;
    QMainWindow* m_bench;  ///< holds the docks, which thereby keep their places behind the welcome page
    QStackedWidget* m_pages;
    QLineEdit* m_search;
    PanelDock *m_overview, *m_right, *m_bottom;
    bool m_remembers = false, m_benchWasShown = false;
};

}  // namespace kernelscope
