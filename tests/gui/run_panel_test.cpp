#include "app/gui/run/run_panel.h"

#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>
#include <QSignalSpy>
#include <QSpinBox>
#include <QTest>
#include <QToolButton>
#include <cmath>

#include "app/gui/canvas/graph_canvas.h"
#include "app/gui/run/tensor_charts.h"
#include "app/gui/run/tensor_view.h"
#include "app/gui/shell/main_window.h"
#include "app/gui/widgets/data_table.h"
#include "app/gui/widgets/labels.h"
#include "app/gui/workspace/workspace.h"
#include "engine/catalog.h"
#include "tests/support/suites.h"

using namespace kernelscope;

namespace {

constexpr int kPatience = 60'000;

/// A window that has opened a sample and come to rest.
struct RunBench {
    explicit RunBench(const std::string& sample) {
        window.show();
        workspace.open([sample](Progress& progress) {
            const std::vector<Sample> samples = allSamples();
            return readDocument(std::ranges::find(samples, sample, &Sample::name)->input, progress);
        });
        settle();
    }

    void settle() {
        QVERIFY(QTest::qWaitFor([this] { return window.isSettled(); }, kPatience));
        QCoreApplication::processEvents();
        QVERIFY(QTest::qWaitFor([this] { return window.isSettled(); }, kPatience));
    }

    template <typename Widget>
    Widget* part(const QString& name = {}) {
        return panel->findChild<Widget*>(name);
    }

    void click(const QString& name) {
        QTest::mouseClick(part<QAbstractButton>(name), Qt::LeftButton);
        settle();
    }

    void choose(const QString& name, const QString& text) {
        auto* list = part<QComboBox>(name);
        list->setCurrentText(text);
        emit list->activated(list->currentIndex());
        settle();
    }

    QString answer() { return part<MarkedLabel>("runAnswer")->text(); }
    std::string selectedName() { return workspace.analysis()->graph[workspace.focus().node()].name; }
    const TensorSlice& slice() { return *part<TensorView>()->slice(); }

    Workspace workspace;
    MainWindow window{workspace};
    RunPanel* panel = window.findChild<RunPanel*>();
};

}  // namespace

class RunPanelTest : public QObject {
    Q_OBJECT
private slots:
    void theOverflowExampleOpensOnItsNodeAndElement() {
        RunBench bench("overflow");
        QVERIFY(bench.panel->isVisible());
        QVERIFY(bench.answer().startsWith("blur overflows in float16"));
        QCOMPARE(bench.selectedName(), "blur");
        const std::int64_t cursor = bench.part<Heatmaps>()->cursorIndex().value();
        QCOMPARE(bench.slice().placeOf(cursor), "[0, 0, 3, 9]");
        QCOMPARE(bench.slice().panes[1].values.textAt(cursor), "inf");

        auto* nodes = bench.part<DataTable>("runNodes");
        QTest::mouseClick(nodes->viewport(), Qt::LeftButton, {}, nodes->cellRect(2, 0).center());
        bench.settle();
        QCOMPARE(bench.selectedName(), "scale");
        QVERIFY(bench.answer().startsWith("blur overflows in float16"));
        QVERIFY(bench.part<MarkedLabel>("runNodeAnswer")->text().startsWith("scale inherits what went wrong in blur"));

        bench.click("runColour");
        QCOMPARE(bench.window.canvas().colourBy(), ColourBy::Number);
    }

    void theEqualExampleShowsItsFlippedAnswers() {
        RunBench bench("equal-on-aicpu");
        QVERIFY(bench.answer().startsWith("is_equal answers differently on AICPU: 4 of 8"));
        QCOMPARE(bench.slice().panes[0].scale, Scale::TwoTone);
        const auto* elements = bench.part<DataTable>("runElements");
        QCOMPARE(elements->cell(1, 1).text, "false");
        QCOMPARE(elements->cell(1, 2).text, "true");
    }

    void typedValuesAreCheckedAndRun() {
        RunBench bench("overflow");
        bench.click("runInputs");
        bench.choose("runFeedKind", "Typed");
        auto* field = bench.part<QLineEdit>("runFeedText");
        QTest::keyClicks(field, "65x");
        QVERIFY(bench.part<TextLabel>("runFeedProblem")->text().contains("is no number"));
        QVERIFY(bench.answer().startsWith("Out of date"));
        QTest::keyClick(field, Qt::Key_Backspace);
        QTest::keyClick(field, Qt::Key_Return);
        bench.settle();
        QVERIFY(bench.answer().startsWith("The selection changes no number"));
    }

    void theHeatmapsZoomAndFollowTheKeys() {
        RunBench bench("overflow");
        auto* heatmaps = bench.part<Heatmaps>();
        QCOMPARE(heatmaps->visibleCells(), QRectF(0, 0, 16, 12));
        bench.click("runLargestError");
        QVERIFY(heatmaps->visibleCells().width() < 16 && heatmaps->visibleCells().contains(QPointF(9.5, 3.5)));
        QTest::keyClick(heatmaps, Qt::Key_Down);
        QCOMPARE(heatmaps->cursorIndex(), 4 * 16 + 9);
        QTest::keyClick(heatmaps, Qt::Key_Home);
        QTest::mouseClick(heatmaps, Qt::LeftButton, {}, heatmaps->plotRect(2).topLeft() + QPoint(1, 1));
        QCOMPARE(heatmaps->cursorIndex(), 0);
    }

    void aNodeRunsAloneAndIsSlicedAndLaidOut() {
        RunBench bench("resnet50");
        QVERIFY(!bench.panel->result());
        bench.workspace.focus().select(bench.workspace.analysis()->graph.ops().front());
        bench.panel->run(RunPanel::Extent::Node);
        bench.settle();
        QCOMPARE(bench.panel->result()->nodes.size(), 1U);
        bench.part<QSpinBox>("runAxis1")->setValue(5);
        bench.settle();
        QCOMPARE(coordinatesOf(bench.slice().first, bench.slice().shape)[1], 5);
        bench.choose("runPort", "Output 0, NC1HWC0");
        QCOMPARE(bench.slice().shape.rank(), 5U);
    }

    void aRunCanBeCancelled() {
        RunBench bench("resnet50");
        bench.panel->run(RunPanel::Extent::Graph);
        QCOMPARE(bench.part<QPushButton>("runStart")->text(), "Cancel");
        bench.click("runStart");
        QVERIFY(!bench.panel->result());
        QCOMPARE(bench.part<QPushButton>("runStart")->text(), "Run");
    }

    void anOpWithoutAReferenceKernelIsNamed() {
        RunBench bench("tie");
        bench.panel->run(RunPanel::Extent::Graph);
        bench.settle();
        QVERIFY(bench.answer().contains("no reference kernel for CustomSwish"));
    }

    void aLoneNanSurvivesShrinking() {
        Tensor values = Tensor::zeros(DType::Float32, {2000, 1000});
        values.mutableData<float>()[1'234'567] = NAN;
        const TensorSlice slice = sliceOf({Tensor::zeros(DType::Float32, values.shape()), values}, std::nullopt);
        QCOMPARE(std::ranges::count_if(slice.panes[1].overview.values, [](float shade) { return std::isnan(shade); }),
                 1);
        QCOMPARE(slice.worst, 1'234'567);
    }
};

KERNELSCOPE_SUITE(RunPanelTest)
#include "run_panel_test.moc"
