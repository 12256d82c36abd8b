#include <QAccessible>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QTest>
#include <QTextBrowser>
#include <QToolButton>

#include "app/gui/canvas/graph_canvas.h"
#include "app/gui/widgets/terms.h"
#include "engine/catalog.h"
#include "engine/reports/verdict.h"
#include "tests/gui/window_driver.h"
#include "tests/support/suites.h"
#include "tests/support/test_files.h"

using namespace kernelscope;
using namespace kernelscope::testing;

class AnswerFirstTest : public QObject {
    Q_OBJECT

    static QString unloadableModel() { return pathText(sourcePath("tests/data/shipping/doubles.onnx")); }
    static QString verdictIn(WindowDriver& user) { return user.find<MarkedLabel>("Verdict").text(); }

private slots:
    void theCanvasHasHalfOfTheWindowUnderTheVerdict() {
        for (const QString& file : {QString("sample:resnet50"), QString("sample:no-kernel"), unloadableModel()}) {
            WindowDriver user;
            user.open(file);
            QCOMPARE(user.window.size(), QSize(1280, 720));
            const QSize canvas = user.window.canvas().size();
            QCOMPARE_GE(canvas.width() * canvas.height(), 1280 * 720 / 2);
            QCOMPARE(verdictIn(user), toQString(verdictOf(user.analysis(), findingsOf(user.analysis()))));
        }
    }

    void theTargetAndTheVerdictFollowAnotherRelease() {
        WindowDriver user;
        user.open(unloadableModel());
        user.command("Compare with Another Release");
        user.enter("1.17");
        QVERIFY2(verdictIn(user).contains("ONNX Runtime 1.17"), qPrintable(verdictIn(user)));
        QVERIFY(user.find<QToolButton>("Target").text().startsWith("ONNX Runtime 1.17"));
        QVERIFY(user.table("Changes").isVisible());
    }

    void addingSamplesStartsTheSearchAndItsNotesAreWide() {
        WindowDriver user;
        user.open(pathText(sourcePath("tests/data/shipping/norm.onnx")));
        user.clickTab("Precision");
        user.command("Add Sample Inputs");
        user.enter(pathText(sourcePath("tests/data/shipping/large.npz")));
        const DataTable& groups = user.table("precisionGroups");
        QCOMPARE_GT(groups.rows(), 1U);
        QCOMPARE(groups.columnSpan(static_cast<int>(groups.rows()) - 1, 0), 3);
    }

    void anotherTargetsFirstFindingIsShown() {
        WindowDriver user;
        user.open(pathText(sourcePath("tests/data/onnxruntime/sessions/residual.onnx")));
        QVERIFY2(verdictIn(user).contains("as written nothing needs a change"), qPrintable(verdictIn(user)));
        user.command("Try Another Option");
        user.enter("Use ascend-1.10");
        QVERIFY2(user.answer().contains("reduced to float16"), qPrintable(user.answer()));
    }

    void aPastedErrorIsNotSaidToBeBeyondMending() {
        WindowDriver user;
        const QTemporaryDir folder;
        const QString log = folder.filePath("error.log");
        writeBytes(log.toStdString(),
                   "[ONNXRuntimeError] : 9 : NOT_IMPLEMENTED : Could not find an implementation for Erf(13) node with "
                   "name 'erf'\n");
        user.open(log);
        QVERIFY2(user.find<QLabel>("Fix").text().contains("Open the model"),
                 qPrintable(user.find<QLabel>("Fix").text()));
    }

    void theTargetOffersTheChipsOfAnInstallation() {
        WindowDriver user;
        user.open("sample:atc");
        const auto offers = [&user](const char* chip) { return user.find<QComboBox>("Chip").findText(chip) >= 0; };
        QVERIFY(offers("Ascend310P3") && offers("Ascend310B1"));
        user.workspace.changeTarget("Use it", {.registry = sourcePath("tests/data/cann/opp").string()});
        user.settle();
        QVERIFY(offers("Ascend310P3") && !offers("Ascend310B1"));
    }

    void aRowOfOpsSearchesForItsNodes() {
        WindowDriver user;
        user.open("sample:resnet50");
        user.clickTab("Ops");
        const std::size_t row = user.rowWith("Ops by type", 0, "Conv2D");
        QCOMPARE(user.table("Ops by type").cell(row, 1).text, "53");
        user.clickCell("Ops by type", row);
        QCOMPARE(user.workspace.focus().hits()->size(), 53U);
    }

    void copiedCodeIsPlainText() {
        WindowDriver user;
        user.open(unloadableModel());
        user.clickButton("Copy the Code");
        const QString code = QApplication::clipboard()->text();
        QVERIFY2(code.startsWith("from onnx import") && !code.contains(QChar(0x200B)), qPrintable(code));
    }

    void aScreenReaderFindsAndChoosesEachCard() {
        WindowDriver user;
        user.open("sample:reduction");
        const QAccessibleInterface* canvas = QAccessible::queryAccessibleInterface(&user.window.canvas());
        QStringList chosen;
        for (int index = 0; index < canvas->childCount(); ++index) {
            QAccessibleInterface* item = canvas->child(index);
            if (item->role() != QAccessible::ListItem) continue;
            QVERIFY(!item->text(QAccessible::Name).isEmpty());
            item->actionInterface()->doAction(QAccessibleActionInterface::pressAction());
            user.settle();
            chosen << user.selectedName();
        }
        for (const NodeId op : user.analysis().graph.ops())
            QVERIFY(chosen.contains(toQString(user.analysis().graph[op].name)));
    }

    void theManualOpensOfflineAndExplainsTerms() {
        WindowDriver user;
        user.press(Qt::Key_F1);
        auto& manual = user.find<QTextBrowser>("Manual");
        QVERIFY(manual.toPlainText().contains("Terms"));
        manual.setSource(QUrl("qrc:/manual/docs/terms.md"));
        QVERIFY(manual.toPlainText().contains("blocks of 16"));
        QVERIFY(termsExplained("It wants NC1HWC0.").startsWith("NC1HWC0: Ascend's layout"));
        QVERIFY(termsExplained("Nothing of the kind.").isEmpty());
    }
};

KERNELSCOPE_SUITE(AnswerFirstTest)
#include "answer_first_test.moc"
