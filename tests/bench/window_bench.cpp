// How quickly the window answers on large graphs: window_bench FILE...
// For each action it gives the time until the result is on screen, and the longest that one event held the window's
// thread. An edit stands beside what it saves the user: reading the file and selecting from scratch.
#include <fmt/format.h>
#include <sys/resource.h>

#include <QApplication>
#include <QElapsedTimer>
#include <QTabBar>
#include <QTemporaryDir>
#include <QThread>
#include <QTimer>
#include <algorithm>

#include "app/gui/canvas/graph_canvas.h"
#include "app/gui/shell/main_window.h"
#include "app/gui/shell/theme.h"
#include "app/gui/widgets/labels.h"
#include "app/gui/workspace/workspace.h"
#include "engine/catalog.h"
#include "engine/named_input.h"

namespace kernelscope {
namespace {

constexpr std::size_t kRepeats = 15;

double millisecondsOf(const QElapsedTimer& timer) { return static_cast<double>(timer.nsecsElapsed()) / 1e6; }

class TimedApplication : public QApplication {
public:
    using QApplication::QApplication;

    void timed(const std::function<void()>& call) {
        QElapsedTimer timer;
        timer.start();
        call();
        longestEvent = std::max(longestEvent, millisecondsOf(timer));
    }

    bool notify(QObject* receiver, QEvent* event) override {
        if (QThread::currentThread() != thread()) return QApplication::notify(receiver, event);
        bool handled = false;
        timed([&] { handled = QApplication::notify(receiver, event); });
        return handled;
    }

    double longestEvent = 0;
};

class Bench {
public:
    explicit Bench(TimedApplication& application) : m_application(application) {
        QObject::connect(&m_workspace.activity(), &Activity::failed,
                         [](const Diagnostic& failure) { qFatal("%s", toText(failure).c_str()); });
        m_wakeUp.start(1);
        m_window.show();
    }

    void run(const std::string& file) {
        fmt::print("\n{}\n  {:<28}{:>10}{:>10}{:>16}\n", file, "ms", "median", "worst", "longest event");
        measure(
            "open", 1, [&](std::size_t) { m_workspace.open(std::filesystem::path(file)); },
            [this] { return m_workspace.analysis() && m_window.canvas().isSettled(); });
        rusage usage{};
        getrusage(RUSAGE_SELF, &usage);
        fmt::print("  ({} ops, {} MB so far at most)\n", m_workspace.analysis()->graph.ops().size(),
                   usage.ru_maxrss / 1024);
        measureLooking();
        measureEditing(file);
        m_workspace.close();
    }

private:
    using Check = std::function<bool()>;

    void waitUntil(const Check& holds) {
        while (!holds()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }

    /// What follows the visible result, such as the outline, counts towards the longest event only.
    void measure(const std::string& name, std::size_t repeats, const std::function<void(std::size_t)>& act,
                 const Check& shown = {}) {
        const Check settled = [this] { return m_window.isSettled(); };
        std::vector<double> times;
        m_application.longestEvent = 0;
        for (std::size_t turn = 0; turn < repeats; ++turn) {
            QElapsedTimer timer;
            timer.start();
            m_application.timed([&] { act(turn); });
            waitUntil(shown ? shown : settled);
            QApplication::processEvents();
            times.push_back(millisecondsOf(timer));
            waitUntil(settled);
        }
        std::ranges::sort(times);
        fmt::print("  {:<28}{:>10.0f}{:>10.0f}{:>16.0f}\n", name, times[times.size() / 2], times.back(),
                   m_application.longestEvent);
    }

    /// Spread over the graph.
    NodeId opFor(std::size_t turn) const {
        const std::vector<NodeId>& ops = m_workspace.analysis()->graph.ops();
        return ops[(2 * turn + 1) * ops.size() / (2 * kRepeats)];
    }

    void measureLooking() {
        NodeFocus& focus = m_workspace.focus();
        measure("search, and show the hit", kRepeats, [&](std::size_t turn) {
            focus.search(toQString(m_workspace.analysis()->graph[opFor(turn)].name));
            focus.stepThroughHits(1);
        });
        measure("search that hits most ops", 1, [&](std::size_t) { focus.search("kind:op"); });
        focus.search({});
        measure("next finding", kRepeats, [&](std::size_t) { m_workspace.stepThroughFindings(1); });
        for (QTabBar* tabs : m_window.findChildren<QTabBar*>()) {
            for (int tab = 1; tab < tabs->count(); ++tab) {
                measure("show " + tabs->tabText(tab).toStdString(), 1,
                        [&](std::size_t) { tabs->setCurrentIndex(tab); });
            }
            tabs->setCurrentIndex(0);
        }
    }

    void measureEditing(const std::string& file) {
        const Check shown = [this, &canvas = m_window.canvas()] {
            return m_workspace.revision() != m_revision && !m_workspace.outOfDate() && canvas.isSettled();
        };
        const std::size_t repeats = m_workspace.analysis()->graph.ops().size() > 20'000 ? 3 : kRepeats;
        const auto measureEdit = [&](const std::string& name,
                                     const std::function<Edit(const Graph&, std::size_t)>& editFor) {
            measure(
                name, repeats,
                [&](std::size_t turn) {
                    m_revision = m_workspace.revision();
                    m_workspace.apply({toQString(name), {editFor(m_workspace.document()->graph, turn)}});
                },
                shown);
        };
        measureEdit("set an attribute",
                    [this](const Graph&, std::size_t turn) { return edit::SetAttribute{opFor(turn), "note", turn}; });
        measureEdit("change the input's dtype", [](const Graph& graph, std::size_t) {
            const Value first{graph.sources().empty() ? graph.ops().front() : graph.sources().front()};  // as in a log
            TensorType type = graph.typeOf(first);
            type.dtype = type.dtype == DType::Float16 ? DType::Float32 : DType::Float16;
            return edit::SetType{first, type};
        });
        if (!m_workspace.document()->graph.sources().empty())
            measureEdit("insert a Cast", [this](const Graph&, std::size_t turn) {
                return edit::InsertCast{{opFor(turn), 0}, DType::Float16};
            });
        measure(
            "undo", repeats,
            [this](std::size_t) {
                m_revision = m_workspace.revision();
                m_workspace.undoStack().undo();
            },
            shown);

        QElapsedTimer timer;
        timer.start();
        Progress progress;
        const auto fresh = analyse(std::make_shared<const Document>(readDocument(openInput(file), progress)), progress);
        fmt::print("  {:<28}{:>10.0f}\n", "read and select from scratch", millisecondsOf(timer));
    }

    TimedApplication& m_application;
    Workspace m_workspace;
    MainWindow m_window{m_workspace};
    QTimer m_wakeUp;
    std::uint64_t m_revision = 0;
};

}  // namespace
}  // namespace kernelscope

int main(int argc, char** argv) {
    const QTemporaryDir home;
    qputenv("XDG_CONFIG_HOME", home.filePath("config").toUtf8());
    qputenv("XDG_DATA_HOME", home.filePath("data").toUtf8());
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) qputenv("QT_QPA_PLATFORM", "offscreen");
    kernelscope::TimedApplication application(argc, argv);
    kernelscope::applyTheme(kernelscope::Theme::Light);
    kernelscope::Bench bench(application);
    for (int index = 1; index < argc; ++index) bench.run(argv[index]);
    return argc > 1 ? 0 : 2;
}
