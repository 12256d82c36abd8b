#include <QApplication>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QTableWidget>
#include <QTest>

#include "app/gui/canvas/graph_canvas.h"
#include "engine/analysis/diff.h"
#include "engine/catalog.h"
#include "tests/gui/window_driver.h"
#include "tests/support/suites.h"
#include "tests/support/test_files.h"

using namespace kernelscope;
using testing::WindowDriver;

class EditorTest : public QObject {
    Q_OBJECT
    static void addNode(WindowDriver& user, const QString& kind, const QString& name) {
        user.press(Qt::Key_Insert);
        user.enter(kind);
        user.press(Qt::Key_F2);
        user.enter(name);
    }

private slots:
    void anOpThatThePolicyKnowsWithoutARegistryIsOffered() {
        WindowDriver user;
        user.clickButton("New Graph");
        addNode(user, "SelectWithBytes", "masked");
        const Graph& graph = user.analysis().graph;
        QCOMPARE(graph[graph.find("masked")].op, Symbol("SelectWithBytesMask"));
    }

    void aGraphIsBuiltFromNothingSavedAndReopened() {
        const QTemporaryDir folder;
        const QString file = folder.filePath("built.graph.json");
        WindowDriver user;
        user.clickButton("New Graph");
        addNode(user, "input", "x");
        user.fill("Shape", "2, 16, 8, 8");
        addNode(user, "ReLU", "relu");
        addNode(user, "Mul", "product");
        addNode(user, "weight", "w");
        user.fill("Kind", "input");
        user.fill("Shape", "2, 16, 8, 8");
        user.press({"Ctrl+0"});
        user.dragBetween("w", "product");
        QCOMPARE(user.analysis().graph[user.id("product")].inputs,
                 (std::vector{Value{user.id("relu")}, Value{user.id("w")}}));
        QVERIFY(user.window.isWindowModified());

        user.press({"Ctrl+S"});
        user.enter(file);
        QVERIFY(!user.window.isWindowModified());
        const std::string saved = graphFileText(*user.workspace.document());
        user.press({"Ctrl+W"});
        user.press({"Ctrl+O"});
        user.enter(file);
        QCOMPARE(graphFileText(*user.workspace.document()), saved);
        QCOMPARE(user.analysis().summary.count(Status::Exact), std::size_t{2});
        QCOMPARE(toText(user.analysis().graph.typeOf({user.id("product")}).shape), "[2, 16, 8, 8]");
    }

    void undoingEveryEditRestoresTheFile() {
        const QTemporaryDir folder;
        const QString file = testing::copyOfSample(folder, "reduction");
        const std::string original = testing::fileBytes(file.toStdString());
        WindowDriver user;
        user.open(file);
        user.command("Insert a Cast");
        user.enter("float16");
        QCOMPARE(user.analysis().statusOf(user.id("pool")), Status::Exact);
        QVERIFY(user.find<QLabel>("Remark").text().endsWith("changed"));
        user.fill("Search", "tanh");
        user.press(Qt::Key_Escape);
        user.press({"Ctrl+C"});
        user.press({"Ctrl+V"});
        QCOMPARE(user.analysis().graph.ops().size(), std::size_t{5});
        user.press(Qt::Key_Delete);
        QCOMPARE(user.analysis().graph.ops().size(), std::size_t{4});

        for (int step = 0; step < 3; ++step) user.press({"Ctrl+Z"});
        QVERIFY(!user.window.isWindowModified());
        QCOMPARE(graphFileText(*user.workspace.document()), original);
        user.press({"Ctrl+Shift+Z"});
        QCOMPARE(user.analysis().statusOf(user.id("pool")), Status::Exact);
    }

    void aBadValueStaysInItsFieldWithTheCause() {
        WindowDriver user;
        user.open("sample:reduction");
        user.press(Qt::Key_F2);
        user.fill("Output 0 dtype", "flaot16");
        QCOMPARE(user.find<QLineEdit>("Output 0 dtype").text(), "flaot16");
        QVERIFY(user.find<MarkedLabel>("Output 0 dtype cause").text().contains("float16"));
        user.fill("Input 0", "tanh");
        QVERIFY(user.find<MarkedLabel>("Input 0 cause").text().contains("its own result"));
        QVERIFY(!user.window.isWindowModified());
    }

    void theTextAndTheGraphStayInStep() {
        WindowDriver user;
        user.open("sample:no-kernel");
        user.press(Qt::Key_F2);
        user.enter("squared");
        user.clickTab("JSON");
        auto* editor = &user.find<QPlainTextEdit>("JSON text");
        QVERIFY(editor->toPlainText().contains("squared"));

        editor->moveCursor(QTextCursor::Start);
        QVERIFY(editor->find("\"float64"));
        QTest::keyClicks(editor, "\"flaot32");
        QTRY_VERIFY(user.find<MarkedLabel>("JSON error").text().contains("Line 7"));
        QCOMPARE(editor->extraSelections().value(0).cursor.blockNumber(), 6);
        QCOMPARE(user.analysis().graph.typeOf({user.id("x")}).dtype, DType::Float64);

        QVERIFY(editor->find("flaot32", QTextDocument::FindBackward));
        QTest::keyClicks(editor, "float32");
        QTRY_COMPARE(user.analysis().graph.typeOf({user.id("x")}).dtype, DType::Float32);
        QVERIFY(user.find<MarkedLabel>("JSON error").text().isEmpty());
        QCOMPARE(user.selectedName(), "squared");
    }

    void aFixIsPreviewedDiscardedAndApplied() {
        WindowDriver user;
        user.open("sample:no-kernel");
        const Summary broken = user.analysis().summary;
        user.clickButton("Preview");
        QVERIFY2(user.bannerText("Comparison").contains("float32"), qPrintable(user.bannerText("Comparison")));
        QVERIFY(!user.analysis().summary.fails());
        QVERIFY(user.table("Changes").isVisible());
        QCOMPARE(user.table("Changes").cell(user.rowWith("Changes", 0, "square"), 1).mark, Mark::NoKernel);
        user.clickButton("Discard");
        QVERIFY(user.analysis().summary == broken);
        QVERIFY(!user.window.isWindowModified());
        QVERIFY(!user.find<QLabel>("Remark").text().contains("changed"));

        user.clickButton("Apply");
        QVERIFY(!user.analysis().summary.fails() && user.bannerText("Comparison").isEmpty());
        QCOMPARE(user.analysis().graph.typeOf({user.id("x")}).dtype, DType::Float32);
    }

    void everyFixIsPreviewedAtOnce() {
        WindowDriver user;
        user.open("sample:no-kernel");
        user.command("Preview Every Fix");
        QCOMPARE(user.workspace.difference()->before.count(Status::Unmatched), std::size_t{3});
        QVERIFY(!user.analysis().summary.fails());
        user.clickButton("Discard");
        QVERIFY(user.analysis().summary.fails());
    }

    void anotherOpsetIsTried() {
        WindowDriver user;
        user.open("sample:onnx-no-implementation");
        user.command("Change the Opset");
        user.enter("21");
        QVERIFY2(user.bannerText("Comparison").contains("opset 21"), qPrintable(user.bannerText("Comparison")));
        QCOMPARE(user.analysis().statusOf(user.id("pool")), Status::Exact);
        QCOMPARE(user.table("Changes").cell(user.rowWith("Changes", 0, "pool"), 1).mark, Mark::NoKernel);
    }

    void aLoserCanBePinnedOnTrial() {
        WindowDriver user;
        user.open("sample:tie");
        user.clickCell("Candidates", 1);
        user.clickButton("What If?");
        QCOMPARE(user.analysis().trace(user.id("swish")).verdict.selected, std::size_t{1});
        QCOMPARE(user.workspace.difference()->before.transData, std::size_t{1});
        QCOMPARE(user.workspace.difference()->after.transData, std::size_t{0});
        user.clickButton("Apply", &user.find("Comparison"));
        QVERIFY(!user.workspace.baseline() && user.window.isWindowModified());
    }

    void theBestAssignmentClosesTheGap() {
        WindowDriver user;
        user.open("sample:tie");
        user.clickTab("Costs");
        QCOMPARE(user.table("Costs by scope").cell(0, 3).number,
                 static_cast<double>(user.analysis().summary.convertedBytes));
        user.clickButton("Find the Best Assignment");
        QVERIFY(user.find<QLabel>("Gap").text().contains("1 pin"));
        user.clickButton("Apply", user.find("Gap").parentWidget());
        QCOMPARE(user.analysis().summary.convertedBytes, 0);
    }

    void aBackendIsTurnedOffOnTrial() {
        WindowDriver user;
        user.open("sample:aicpu-fallback");
        user.command("Turn a Backend");
        user.enter("AICPU");
        QVERIFY(user.analysis().summary.fails());
        user.press({"Ctrl+Z"});
        QVERIFY(!user.analysis().summary.fails() && user.bannerText("Comparison").isEmpty());
    }

    void anotherFileIsCompared() {
        const QTemporaryDir folder;
        WindowDriver user;
        user.open("sample:reduction");
        user.press({"Ctrl+G"});
        user.clickButton("Reduce precision");
        user.command("Compare with a File");
        user.enter(testing::copyOfSample(folder, "reduction"));
        const std::size_t pool = user.rowWith("Changes", 0, "pool");
        QCOMPARE(user.table("Changes").cell(pool, 1).mark, Mark::Reduced);
        QCOMPARE(user.table("Changes").cell(pool, 2).mark, Mark::NoKernel);
        user.clickButton("Stop Comparing");
        QCOMPARE(user.table("Changes").rows(), std::size_t{0});
    }

    void anOpsKernelsAreEdited() {
        WindowDriver user;
        user.open("sample:reduction");
        user.command("Edit the Op's Kernels");
        auto& table = user.find<QTableWidget>("Kernel table");
        table.item(0, 1)->setText("float32:NC1HWC9");
        user.clickButton("Apply");
        QVERIFY(table.isVisible());
        QCOMPARE(user.analysis().statusOf(user.id("pool")), Status::Reduced);
        for (const int ports : {1, 2}) table.item(0, ports)->setText("float32:NC1HWC0");
        user.clickButton("Apply");
        QCOMPARE(user.analysis().statusOf(user.id("pool")), Status::Exact);
    }

    void severalNodesChangeInOneStep() {
        WindowDriver user;
        user.open("sample:reduction");
        user.press({"Ctrl+0"});
        user.clickNode("relu");
        GraphCanvas& canvas = user.window.canvas();
        QTest::mouseClick(&canvas, Qt::LeftButton, Qt::ShiftModifier, canvas.rectOf(user.id("tanh")).center());
        user.settle();
        QCOMPARE(user.workspace.focus().nodes().size(), 2U);
        user.press(Qt::Key_F2);
        user.fill("Op", "Sigmoid");
        for (const char* name : {"relu", "tanh"}) QVERIFY(user.analysis().graph[user.id(name)].op == "Sigmoid");
        canvas.setFocus();
        user.press({"Ctrl+Z"});
        QVERIFY(user.analysis().graph[user.id("tanh")].op == "Tanh" && !user.workspace.modified());
    }

    void aSymbolicDimensionIsPinned() {
        WindowDriver user;
        user.open("sample:reduction");
        user.clickNode("x");
        user.press(Qt::Key_F2);
        user.fill("Shape", "batch, 16, 32, 32");
        QVERIFY(user.analysis().summary.unsizedConversions > 0);
        user.command("Pin Dimensions");
        user.enter("8");
        QCOMPARE(user.analysis().graph.typeOf({user.id("x")}).shape[0], 8);
        QCOMPARE(user.analysis().summary.unsizedConversions, std::size_t{0});
    }
};

KERNELSCOPE_SUITE(EditorTest)
#include "editor_test.moc"
