#include "tests/gui/window_driver.h"

#include <QAbstractButton>
#include <QApplication>
#include <QLineEdit>
#include <QScrollArea>
#include <QTabBar>
#include <QTest>
#include <cstdio>

#include "app/gui/canvas/graph_canvas.h"
#include "app/gui/shell/theme.h"
#include "engine/catalog.h"
#include "engine/named_input.h"
#include "tests/support/test_files.h"

namespace kernelscope::testing {
namespace {

constexpr int kPatience = 60'000;

void scrollIntoView(QWidget& widget) {
    for (QWidget* parent = widget.parentWidget(); parent; parent = parent->parentWidget()) {
        if (auto* area = qobject_cast<QScrollArea*>(parent)) area->ensureWidgetVisible(&widget);
    }
}

}  // namespace

WindowDriver::WindowDriver(bool checksModels) {
    applyTheme(Theme::Light);
    for (QAbstractItemView* view : window.findChildren<QAbstractItemView*>()) {
        if (checksModels && view->model()) new QAbstractItemModelTester(view->model(), view);
    }
    window.show();
    settle();
}

void WindowDriver::settle() {
    for (int look = 0; look < 2; ++look) {
        QCoreApplication::processEvents();
        if (!QTest::qWaitFor([this] { return window.isSettled(); }, kPatience))
            throw std::runtime_error("the window never settled");
    }
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
}

void WindowDriver::open(const QString& file) {
    workspace.open(std::filesystem::path(file.toStdString()));
    settle();
}

QWidget& WindowDriver::keyTarget() {
    QWidget* top = QApplication::activeModalWidget() ? QApplication::activeModalWidget() : &window;
    if (QApplication::activeWindow() != top) {
        top->activateWindow();
        if (!QTest::qWaitFor([top] { return QApplication::activeWindow() == top; }))
            throw std::runtime_error("the window takes no keys");
    }
    return top->focusWidget() ? *top->focusWidget() : *top;
}

void WindowDriver::press(const QKeySequence& keys) {
    QTest::keySequence(&keyTarget(), keys);
    settle();
}

void WindowDriver::type(const QString& text) {
    QTest::keyClicks(&keyTarget(), text);
    settle();
}

void WindowDriver::enter(const QString& text) {
    press({"Ctrl+A"});
    text.isEmpty() ? press(Qt::Key_Backspace) : type(text);
    if (QWidget* completions = QApplication::activePopupWidget()) QTest::keyClick(completions, Qt::Key_Escape);
    press(Qt::Key_Return);
}

void WindowDriver::fill(const QString& field, const QString& text) {
    auto& line = find<QLineEdit>(field);
    keyTarget();
    QTest::mouseClick(&line, Qt::LeftButton);
    enter(text);
}

void WindowDriver::command(const QString& words) {
    press({"Ctrl+K"});
    enter(words);
}

void WindowDriver::clickButton(const QString& name, QWidget* within) {
    if (!within) within = QApplication::activeModalWidget() ? QApplication::activeModalWidget() : &window;
    for (QAbstractButton* button : within->findChildren<QAbstractButton*>()) {
        if (!button->isVisible() || (button->objectName() != name && !button->text().remove('&').startsWith(name)))
            continue;
        scrollIntoView(*button);
        QTest::mouseClick(button, Qt::LeftButton, {}, {8, button->height() / 2});
        return settle();
    }
    throw std::runtime_error("no button shows " + name.toStdString());
}

void WindowDriver::clickTab(const QString& title) {
    for (QTabBar* bar : window.findChildren<QTabBar*>()) {
        for (int tab = 0; tab < bar->count(); ++tab) {
            if (!bar->tabText(tab).startsWith(title)) continue;
            QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(tab).center());
            return settle();
        }
    }
    throw std::runtime_error("no tab shows " + title.toStdString());
}

void WindowDriver::clickCell(const QString& name, std::size_t row, int column) {
    DataTable& list = table(name);
    if (!list.isVisible() || row >= list.rows())
        throw std::runtime_error("that row of " + name.toStdString() + " is not shown");
    keyTarget();
    scrollIntoView(list);
    list.scrollTo(list.model()->index(static_cast<int>(row), 0));
    QTest::mouseClick(list.viewport(), Qt::LeftButton, {}, list.cellRect(row, column).center());
    settle();
}

void WindowDriver::clickNode(const std::string& name) {
    if (!isOnScreen(name)) throw std::runtime_error(name + " is not on screen");
    keyTarget();
    QTest::mouseClick(&window.canvas(), Qt::LeftButton, {}, window.canvas().rectOf(id(name)).center());
    settle();
}

void WindowDriver::dragBetween(const std::string& producer, const std::string& reader) {
    GraphCanvas& canvas = window.canvas();
    const QRect card = canvas.rectOf(id(producer));
    const QRect target = canvas.rectOf(id(reader));
    // A card's free port is its last.
    const QPoint from(card.center().x(), card.bottom()), to(target.right() - 8, target.top() + 8);
    QTest::mouseMove(&canvas, from);
    QTest::mousePress(&canvas, Qt::LeftButton, {}, from);
    QTest::mouseMove(&canvas, (from + to) / 2);
    QTest::mouseMove(&canvas, to);
    QTest::mouseRelease(&canvas, Qt::LeftButton, {}, to);
    settle();
}

std::size_t WindowDriver::rowWith(const QString& name, int column, const QString& text) {
    for (std::size_t row = 0; row < table(name).rows(); ++row) {
        if (table(name).cell(row, column).text.contains(text)) return row;
    }
    throw std::runtime_error("no row of " + name.toStdString() + " holds " + text.toStdString());
}

QString WindowDriver::bannerText(const QString& name) {
    const Banner& banner = find<Banner>(name);
    return banner.isVisible() ? banner.text().remove(QChar(0x200B)) : QString();
}

NodeId WindowDriver::id(const std::string& name) {
    const NodeId node = analysis().graph.find(name);
    if (node == NodeId::None) throw std::runtime_error("the graph has no " + name);
    return node;
}

QString WindowDriver::selectedName() {
    const NodeId node = workspace.focus().node();
    return node == NodeId::None ? QString() : toQString(analysis().graph[node].name);
}

bool WindowDriver::isOnScreen(const std::string& name) {
    const QRect card = window.canvas().rectOf(id(name));
    return !card.isEmpty() && window.canvas().rect().contains(card.center());
}

QString copyOfSample(const QTemporaryDir& folder, const std::string& name) {
    QString path = folder.filePath(toQString(name) + ".graph.json");
    writeBytes(path.toStdString(), openInput("sample:" + name).bytes);
    return path;
}

int editUntilKilled(const QString& file, bool saving) {
    constexpr int kMostEdits = 5000;  // in case the test that should kill it is gone
    WindowDriver driver(false);
    driver.open(file);
    driver.press(Qt::Key_F2);
    for (int edit = 1; edit <= kMostEdits; ++edit) {
        driver.fill("Name", QString("edit%1").arg(edit));
        std::printf("%d\n", edit);
        std::fflush(stdout);
        if (saving) driver.press({"Ctrl+S"});
    }
    return 1;
}

}  // namespace kernelscope::testing
