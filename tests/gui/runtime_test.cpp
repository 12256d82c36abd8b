#include <QComboBox>
#include <QSettings>
#include <QTest>
#include <QToolButton>

#include "app/gui/commands/runtime_commands.h"
#include "app/gui/run/run_panel.h"
#include "tests/gui/window_driver.h"
#include "tests/support/runtimes.h"
#include "tests/support/suites.h"

using namespace kernelscope;
using namespace kernelscope::testing;

namespace {

void choose(WindowDriver& driver, const std::filesystem::path& library) {
    driver.window.findChild<RuntimeCommands*>()->useLibrary(library);
    driver.settle();
}

void openWithSavedGraph(WindowDriver& driver, const std::string& model) {
    driver.open(pathText(sessionFile(model)));
    Progress progress;
    driver.workspace.change(
        "Join", attachOptimised(*driver.workspace.document(), Input::open(sessionFile(model, ".saved.onnx")), progress),
        Workspace::Keep::Passing);
    driver.settle();
}

}  // namespace

class RuntimeTest : public QObject {
    Q_OBJECT

private slots:
    void cleanup() { QSettings().remove("runtime"); }

    void theBarShowsOnlyWhereARuntimeCanBeAsked() {
        WindowDriver driver;
        driver.open("sample:tie");
        QVERIFY(driver.find("Runtime bar").isHidden());
        driver.open(pathText(sessionFile("idle")));
        QCOMPARE(driver.find<QComboBox>("Runtime").currentText(), "None");
        QVERIFY(!driver.find("Level").isEnabled());
    }

    void theSwitchKeepsTheSelection() {
        WindowDriver driver;
        openWithSavedGraph(driver, "residual");
        QCOMPARE(driver.analysis().graph.ops().size(), 4U);
        driver.clickButton("As written");
        driver.clickNode("norm1_op");
        QCOMPARE(driver.answer(),
                 "It is fused with Conv and Relu. Together they run as one Conv of com.microsoft.nchwc, on CPU.");

        driver.clickButton("As it runs");
        QCOMPARE(driver.selectedName(), "relu1_nchwc");
        QCOMPARE(driver.answer(), "It does the work of conv1_op, norm1_op and relu1_op.");
        QVERIFY(driver.isOnScreen("relu1_nchwc"));
        driver.press({"Ctrl+T"});
        QCOMPARE(driver.selectedName(), "norm1_op");

        driver.press({"Ctrl+T"});
        driver.clickNode("conv2_nchwc");
        driver.press({"Ctrl+T"});
        QCOMPARE(driver.selectedName(), "conv2_op");
        QVERIFY(!driver.workspace.modified());
    }

    void anEditIsOfTheWrittenNode() {
        WindowDriver driver;
        openWithSavedGraph(driver, "residual");
        driver.clickNode("conv2_nchwc");
        driver.press({"Del"});
        QCOMPARE(driver.workspace.document()->graph.find("conv2_op"), NodeId::None);
        QCOMPARE(driver.analysis().graph.ops().size(), 5U);
        QVERIFY(driver.bannerText("Notice").contains("no longer its optimised form"));
        driver.press({"Ctrl+Z"});
        QVERIFY(driver.workspace.canShowRunning());
        QCOMPARE(driver.bannerText("Notice"), "");
    }

    void theWindowOutlivesARuntimeThatCrashes() {
        WindowDriver driver;
        driver.open(pathText(sessionFile("half_gelu")));
        choose(driver, standInRuntime("crash-in-session"));
        QVERIFY(driver.bannerText("Notice").contains("the runtime crashed while it made a session"));
        QCOMPARE(driver.analysis().summary.casts, 6U);
        driver.clickNode(driver.selectedName().toStdString());
        QVERIFY(driver.answer().contains("runs in float32"));
    }

    void aModelShowsAsWrittenWhileTheRuntimeHangs() {
        QSettings().setValue("runtime/library", pathText(standInRuntime("hang")));
        WindowDriver driver;
        driver.workspace.open(sessionFile("half_gelu"));
        QTRY_VERIFY(driver.workspace.analysis() && driver.workspace.outOfDate());
        QCOMPARE(driver.analysis().summary.casts, 6U);
        driver.press({"Esc"});
        QVERIFY(!driver.workspace.outOfDate());
    }

    void theChoiceIsRememberedAndItsFixIsTriedInTheRuntime() {
        if (testRuntime().empty()) QSKIP(kNoRuntime);
        {
            WindowDriver first;
            first.open(pathText(sessionFile("idle")));
            choose(first, testRuntime());
        }
        WindowDriver driver;
        driver.open(pathText(sessionFile("signed_fork")));
        QVERIFY(driver.workspace.showsRunning());
        QVERIFY(driver.answer().contains("only if their activations are uint8"));
        driver.clickButton("Preview");
        QVERIFY(driver.bannerText("Comparison").contains("raised 3 → 0"));
        driver.clickButton("Discard");
        QCOMPARE(driver.analysis().summary.count(Status::Raised), 3U);

        driver.press({"Ctrl+R"});
        QVERIFY(driver.find<MarkedLabel>("runAnswer").text().contains("without optimisation"));
        const RunResult* result = driver.window.findChild<RunPanel*>()->result();
        driver.press({"Ctrl+T"});
        QCOMPARE(driver.window.findChild<RunPanel*>()->result(), result);
    }
};

KERNELSCOPE_SUITE(RuntimeTest)
#include "runtime_test.moc"
