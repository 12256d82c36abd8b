#include "app/gui/shell/panel_dock.h"

#include <QBoxLayout>
#include <QMainWindow>
#include <QStackedWidget>
#include <QTabBar>

#include "app/gui/widgets/labels.h"

namespace kernelscope {
namespace {

class SizedStack : public QStackedWidget {
public:
    explicit SizedStack(QSize lines) : m_lines(lines) {}
    QSize sizeHint() const override { return m_lines * fontMetrics().height(); }

private:
    QSize m_lines;
};

}  // namespace

PanelDock::PanelDock(const QString& name, QSize lines)
    : QDockWidget(name), m_tabs(new QTabBar), m_panels(new SizedStack(lines)) {
    setObjectName(name + " dock");
    setFeatures(DockWidgetMovable | DockWidgetClosable);
    m_tabs->setAccessibleName(name + " tabs");
    m_tabs->setDrawBase(false);
    m_tabs->setExpanding(false);
    m_tabs->setUsesScrollButtons(false);
    m_tabs->setDocumentMode(true);
    auto* bar = new QWidget;
    bar->setToolTip("Drag here to move this dock");
    QBoxLayout* row = newRow(bar);
    row->addWidget(m_tabs);
    row->addStretch();
    setTitleBarWidget(bar);
    // The largest panel must not decide how small the dock can be.
    m_panels->setMinimumSize(140, 60);
    setWidget(m_panels);
    connect(m_tabs, &QTabBar::currentChanged, this, [this](int index) {
        m_panels->setCurrentIndex(index);
        emit panelShown(m_panels->widget(index));
    });
}

QSize PanelDock::usualSize() const { return m_panels->sizeHint() + QSize(0, m_tabs->sizeHint().height()); }

void PanelDock::addPanel(QWidget* panel, const QString& title) {
    panel->setAccessibleName(title);
    m_panels->addWidget(panel);
    m_tabs->addTab(title);
    m_tabs->updateGeometry();  // a hidden tab bar does not tell its layout
}

void PanelDock::closeUntilAsked() {
    m_closes = true;
    setOpen(false);
    connect(m_tabs, &QTabBar::tabBarClicked, this, [this](int index) {
        if (index < 0) return;
        const bool isCurrent = index == m_tabs->currentIndex();
        setOpen(!isOpen() || !isCurrent);
        if (isOpen() && isCurrent) emit panelShown(m_panels->currentWidget());
    });
    connect(m_tabs, &QTabBar::currentChanged, this, [this] { setOpen(true); });
}

bool PanelDock::isOpen() const { return !m_panels->isHidden(); }

void PanelDock::setOpen(bool open) {
    if (!m_closes || open == isOpen()) return;
    m_panels->setVisible(open);
    setMaximumHeight(open ? QWIDGETSIZE_MAX : titleBarWidget()->sizeHint().height());
    auto* window = qobject_cast<QMainWindow*>(parentWidget());
    if (open && window) window->resizeDocks({this}, {usualSize().height()}, Qt::Vertical);
}

void PanelDock::addToTabRow(QWidget* widget) { titleBarWidget()->layout()->addWidget(widget); }

void PanelDock::setCount(QWidget* panel, std::size_t count) {
    m_tabs->setTabText(m_panels->indexOf(panel),
                       panel->accessibleName() + (count > 0 ? " " + groupedNumber(count) : QString()));
}

bool PanelDock::present(QWidget* panel) {
    const int index = m_panels->indexOf(panel);
    if (index < 0) return false;
    setOpen(true);
    m_tabs->setCurrentIndex(index);
    show();
    return true;
}

}  // namespace kernelscope
