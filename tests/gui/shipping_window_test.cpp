#include <QAbstractButton>
#include <QLineEdit>
#include <QTest>

#include "app/gui/precision/error_plot.h"
#include "app/gui/precision/precision_panel.h"
#include "engine/catalog.h"
#include "tests/gui/window_driver.h"
#include "tests/support/suites.h"
#include "tests/support/test_files.h"

using namespace kernelscope;
using namespace kernelscope::testing;

namespace {

QString shippingFile(const char* name) { return pathText(sourcePath("tests/data/shipping") / name); }

std::shared_ptr<const Analysis> analysisOf(const QString& file) {
    Progress progress;
    return analyse(std::make_shared<const Document>(readDocument(Input::open(toPath(file)), progress)), progress);
}

QString precisionAnswer(WindowDriver& user) { return user.find<MarkedLabel>("precisionAnswer").text(); }

void findWideOps(WindowDriver& user) {
    user.open(shippingFile("norm.onnx"));
    user.command("Add Sample Inputs");
    user.enter(shippingFile("large.npz"));
    user.press(QKeySequence("Ctrl+Shift+P"));
}

}  // namespace

class ShippingWindowTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder;

private slots:
    void theMendedModelIsSavedInOneStep() {
        WindowDriver user;
        user.open(shippingFile("doubles.onnx"));
        const QString marks = user.find<TextLabel>("Marks").text();
        QVERIFY2(marks.contains("valid: yes") && marks.contains("loads: not checked"), qPrintable(marks));
        user.press(QKeySequence("Ctrl+M"));
        user.enter(m_folder.filePath("mended.onnx"));
        QVERIFY2(user.bannerText("Notice").contains("It has 2 fixes"), qPrintable(user.bannerText("Notice")));
        QVERIFY(!analysisOf(m_folder.filePath("mended.onnx"))->summary.fails());
        QVERIFY(user.analysis().summary.fails() && !user.workspace.modified());
    }

    void saveAsWritesAModelWhereTheNameAsksForOne() {
        WindowDriver user;
        user.open(shippingFile("doubles.onnx"));
        user.clickButton("Apply");
        QVERIFY(user.workspace.modified());
        user.press(QKeySequence("Ctrl+Shift+S"));
        user.enter(m_folder.filePath("edited.onnx"));
        const auto written = analysisOf(m_folder.filePath("edited.onnx"));
        QVERIFY(!isGraphFile(*written->document) && !user.workspace.modified());
        QCOMPARE(written->summary.count(Status::Unmatched), 0);
    }

    void aGraphThatIsNoModelIsRefused() {
        WindowDriver user;
        user.open("sample:no-kernel");
        user.command("Save as a Model");
        QVERIFY(user.bannerText("Error").contains("cannot write this framework's models"));
    }

    void theWideOpsAreFoundShownAndSaved() {
        WindowDriver user;
        findWideOps(user);
        QVERIFY2(precisionAnswer(user).contains("3 of 6 float ops"), qPrintable(precisionAnswer(user)));
        QVERIFY(user.find<ErrorPlot>("precisionPlot").accessibleDescription().contains("keeps 3 ops wide"));
        user.clickCell("precisionGroups", user.rowWith("precisionGroups", 0, "3"));
        QCOMPARE(user.selectedName(), "norm/square");
        user.clickButton("Save the Model");
        user.enter(m_folder.filePath("half.onnx"));
        const auto written = analysisOf(m_folder.filePath("half.onnx"));
        QCOMPARE(written->graph.typeOf({written->graph.find("scale")}).dtype, DType::Float16);
        user.clickButton("Save the List");
        user.enter(m_folder.filePath("keep.txt"));
        QVERIFY(fileBytes(toPath(m_folder.filePath("keep.txt"))).starts_with("norm/square\n"));
    }

    void aChangedSettingOutdatesTheAnswerAndAWrongOneIsExplained() {
        WindowDriver user;
        findWideOps(user);
        user.find<QLineEdit>("precisionKeep").setFocus();
        user.type("Nag");
        QVERIFY(precisionAnswer(user).startsWith("Out of date"));
        user.enter("Nag");
        QVERIFY2(precisionAnswer(user).contains("no node, scope or op type"), qPrintable(precisionAnswer(user)));
        user.enter("Neg");
        QVERIFY2(precisionAnswer(user).contains("4 of 6 float ops"), qPrintable(precisionAnswer(user)));
    }

    void theSearchCanBeCancelled() {
        WindowDriver user;
        user.open("sample:resnet50");
        auto* panel = user.window.findChild<PrecisionPanel*>();
        panel->find();
        auto& button = user.find<QAbstractButton>("precisionStart");
        QCOMPARE(button.text(), "Cancel");
        button.click();
        user.settle();
        QVERIFY(!panel->result() && button.text() == "Find");
    }

    void theRunPanelTakesTheFirstSample() {
        WindowDriver user;
        findWideOps(user);
        user.clickTab("Run");
        QVERIFY(user.table("runFeeds").cell(0, 2).text.endsWith("large.npz"));
    }
};

KERNELSCOPE_SUITE(ShippingWindowTest)
#include "shipping_window_test.moc"
