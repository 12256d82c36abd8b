// Opens a file in the real window, prints `drawn` once the first picture is up, then works the window with keys and
// the mouse and prints what it measured as JSON. scale.py and first_picture.py run it.

#include <QAction>
#include <QApplication>
#include <QElapsedTimer>
#include <QLineEdit>
#include <QTest>
#include <QTimer>
#include <iostream>
#include <random>

#include "app/gui/canvas/graph_canvas.h"
#include "app/gui/shell/main_window.h"
#include "app/gui/shell/theme.h"
#include "app/gui/workspace/workspace.h"
#include "engine/drawing/draw_scene.h"

namespace kernelscope {
namespace {

constexpr int kSearches = 25, kFramesAtEachZoom = 21;

double millisecondsOf(const QElapsedTimer& timer) { return static_cast<double>(timer.nsecsElapsed()) / 1e6; }

double percentile95(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values.at(values.size() * 95 / 100);
}

class Bench {
public:
    Bench(Workspace& workspace, MainWindow& window)
        : m_workspace(workspace), m_window(window), m_canvas(window.canvas()) {
        QObject::connect(&workspace.activity(), &Activity::failed,
                         [](const Diagnostic& failure) { qFatal("%s", toText(failure).c_str()); });
        QObject::connect(&workspace, &Workspace::analysisChanged,
                         [this] { m_problemsCameFirst = m_workspace.findings() && !m_canvas.scene(); });
        // The longest silence of this timer is the longest that the window's thread was blocked.
        QObject::connect(&m_heartbeat, &QTimer::timeout, [this] { beat(); });
        m_heartbeat.setTimerType(Qt::PreciseTimer);
        m_heartbeat.start(2);
        m_sinceBeat.start();
    }

    void open() {
        act("open", [] {});
        std::cout << "drawn\n" << std::flush;
        const Scene& scene = *m_canvas.scene();
        m_result.set("problems_before_layout", m_problemsCameFirst);
        m_result.set("first_op_cards", std::count_if(scene.cards.begin(), scene.cards.end(), [this](const Card& card) {
                         return card.kind == CardKind::Op && isReadable(card);
                     }));
    }

    void search() {
        const Graph& graph = m_workspace.analysis()->graph;
        auto* field = m_window.findChild<QLineEdit*>("Search");
        std::mt19937 random(1);
        double slowest = 0;
        int shown = 0;
        for (int turn = 0; turn < kSearches; ++turn) {
            const NodeId node = graph.ops()[random() % graph.ops().size()];
            slowest = std::max(slowest, act("search", [&] {
                                   field->setText(QString::fromStdString(graph[node].name));
                                   QTest::keyClick(field, Qt::Key_Return);
                               }));
            const Scene& scene = *m_canvas.scene();
            const std::uint32_t card = scene.cardOf(scene.hierarchy->unitOf(node));
            shown += scene.rectOf(node) && isReadable(scene.cards[card]) && showsNeighbour(card, Side::Input) &&
                     showsNeighbour(card, Side::Output);
        }
        act("search", [field] { field->clear(); });
        m_result.set("search_ms", slowest);
        m_result.set("searches", kSearches);
        m_result.set("searches_shown", shown);
    }

    void runCommands() {
        for (const char* name : {"Next Finding", "Next Finding", "Back", "Fold All", "Unfold All", "Format", "Dtype",
                                 "Outcome", "Label Every Edge", "Label Every Edge", "Step Through the Selection",
                                 "Step Through the Selection", "Dark", "Light", "Next Finding", "Unfold All"}) {
            act(name, [this, name] { actionNamed(name).trigger(); });
        }
        for (const Qt::Key key : {Qt::Key_Down, Qt::Key_Backspace, Qt::Key_Return})
            act("keys", [&] { QTest::keyClick(&m_canvas, key); });
    }

    /// From full size out to the whole graph, a notch of the wheel at a time, with a drag at each.
    void measureFrames() {
        std::vector<double> worstReading, worstAny;
        m_result.set("cards", m_canvas.scene()->cards.size());
        m_canvas.zoomToActualSize();
        const QPoint centre = m_canvas.rect().center();
        for (double before = 0; m_canvas.zoom() != before;) {
            before = m_canvas.zoom();
            std::vector<double> frames;
            QTest::mousePress(&m_canvas, Qt::MiddleButton, {}, centre);
            for (int frame = 1; frame < kFramesAtEachZoom; ++frame) {
                const int away = std::min(frame, kFramesAtEachZoom - 1 - frame);
                frames.push_back(paintAfter([&] { QTest::mouseMove(&m_canvas, centre - QPoint(away, away * 20)); }));
            }
            QTest::mouseRelease(&m_canvas, Qt::MiddleButton, {}, centre);
            QWheelEvent wheel(centre, centre, {}, {0, -120}, {}, {}, Qt::NoScrollPhase, false);
            frames.push_back(paintAfter([&] { QApplication::sendEvent(&m_canvas, &wheel); }));
            worstAny.push_back(percentile95(frames));
            if (before >= kReadingZoom) worstReading.push_back(worstAny.back());
        }
        m_result.set("reading_frame_ms", *std::max_element(worstReading.begin(), worstReading.end()));
        m_result.set("any_frame_ms", *std::max_element(worstAny.begin(), worstAny.end()));
    }

    void print() {
        m_result.set("stalls_ms", m_stalls);
        std::cout << m_result.dump() << '\n' << std::flush;
    }

private:
    void beat() {
        m_stalls.set(m_action, std::max(m_stalls[m_action].asNumber().value_or(0), millisecondsOf(m_sinceBeat)));
        m_sinceBeat.start();
    }

    /// The milliseconds until the window has settled.
    double act(std::string name, const std::function<void()>& action) {
        m_action = std::move(name);
        QElapsedTimer timer;
        timer.start();
        m_sinceBeat.start();
        action();
        do {
            QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        } while (!m_workspace.analysis() || !m_window.isSettled());
        QApplication::processEvents();
        beat();
        return millisecondsOf(timer);
    }

    double paintAfter(const std::function<void()>& action) {
        QElapsedTimer timer;
        timer.start();
        action();
        m_canvas.repaint();
        return millisecondsOf(timer);
    }

    QAction& actionNamed(const QString& name) const {
        for (QAction* action : m_window.findChildren<QAction*>()) {
            if (action->text().remove('&') == name) return *action;
        }
        qFatal("the window has no command %s", qPrintable(name));
    }

    bool isReadable(const Card& card) const {
        return m_canvas.zoom() >= kReadingZoom && QRectF(m_canvas.rect()).contains(m_canvas.toWidget(card.rect));
    }

    /// A producer or a reader is on screen, or the stub that names it.
    bool showsNeighbour(std::uint32_t index, Side side) const {
        const Scene& scene = *m_canvas.scene();
        const std::uint32_t unit = scene.cards[index].unit;
        const std::vector<std::uint32_t> others = scene.hierarchy->neighbours(unit, side);
        return others.empty() || std::any_of(scene.cards.begin(), scene.cards.end(), [&](const Card& card) {
                   const bool isStub =
                       card.kind == (side == Side::Input ? CardKind::StubIn : CardKind::StubOut) && card.unit == unit;
                   const bool isCard =
                       card.kind < CardKind::Fold && std::count(others.begin(), others.end(), card.unit) > 0;
                   return (isStub || isCard) && isReadable(card);
               });
    }

    Workspace& m_workspace;
    MainWindow& m_window;
    GraphCanvas& m_canvas;
    QTimer m_heartbeat;
    QElapsedTimer m_sinceBeat;
    std::string m_action;
    Json m_result, m_stalls;
    bool m_problemsCameFirst = false;
};

}  // namespace
}  // namespace kernelscope

int main(int argc, char** argv) {
    using namespace kernelscope;
    if (argc < 2) {
        std::cerr << "Usage: scale_bench FILE [--first-picture]\n";
        return 2;
    }
    const QApplication application(argc, argv);
    applyTheme(Theme::Light);
    Workspace workspace;
    workspace.open(std::filesystem::path(argv[1]));
    MainWindow window(workspace);
    window.resize(1600, 1000);
    window.show();
    Bench bench(workspace, window);
    bench.open();
    if (argc == 2) {
        bench.search();
        bench.runCommands();
        bench.measureFrames();
    }
    bench.print();
    std::quick_exit(0);
}
