#pragma once

#include <QDockWidget>

class QStackedWidget;
class QTabBar;

namespace kernelscope {

/// A dock whose title bar holds the tabs of its panels. It is dragged by the rest of that bar.
class PanelDock : public QDockWidget {
    Q_OBJECT
public:
    /// `lines` is its size at first, in lines of text.
    PanelDock(const QString& name, QSize lines);
    QSize usualSize() const;

    void addPanel(QWidget* panel, const QString& title);
    /// It then shows only its tabs until one is clicked, and a click on the open one closes it again.
    void closeUntilAsked();
    void setOpen(bool open);
    bool isOpen() const;
    /// After the tabs.
    void addToTabRow(QWidget* widget);
    void setCount(QWidget* panel, std::size_t count);
    /// Does nothing if the panel is another dock's.
    bool present(QWidget* panel);

signals:
    void panelShown(QWidget* panel);

private:
    QTabBar* m_tabs;
    QStackedWidget* m_panels;
    bool m_closes = false;
};

}  // namespace kernelscope
