#include <QAbstractButton>
#include <QApplication>
#include <QClipboard>
#include <QMessageBox>
#include <QTest>
#include <QTimer>

#include "app/gui/canvas/graph_canvas.h"
#include "tests/gui/window_driver.h"
#include "tests/support/suites.h"
#include "tests/support/test_files.h"

using namespace kernelscope;
using testing::WindowDriver;

namespace {

QString failureOf(const QString& node) {
    return "Traceback (most recent call last):\n"
           "TypeError: Can not select a valid kernel info for [" +
           node +
           "] in AI CORE or AI CPU kernel info candidates list:\n"
           "AI CORE:\n(<Float16xDefaultFormat>) -> (<Float16xDefaultFormat>)\n(<Float32xDefaultFormat>) -> "
           "(<Float32xDefaultFormat>)\n"
           "AI CPU:\n{}\nPlease check the given data type or shape:\n"
           "AI CORE: : (<Tensor[Float64], (2, 3)>) -> (<Tensor[Float64], (2, 3)>)\n";
}

std::string dumpOf(const QString& op) {
    return ("#IR entry      : @kernel_graph_0\n#attrs         :\n#Total params  : 1\n\n"
            "%para1_x : <Tensor[Float32], (2, 3)>\n\n#Total subgraph : 1\n\nsubgraph attr:\nsubgraph @kernel_graph_0() "
            "{\n"
            "  %0(a) = " +
            op +
            "(%para1_x)\n      : (<Tensor[Float32], (2, 3)>) -> (<Tensor[Float32], (2, 3)>)\n"
            "      : (Default/" +
            op + "-op1)\n      # In file /home/me/net.py(12)/        return f(x)/\n  Return(%0)\n}\n")
        .toStdString();
}

void pasteLog(WindowDriver& user, const QString& text) {
    QApplication::clipboard()->setText(text);
    user.press({"Ctrl+L"});
    user.clickButton("Explain");
}

}  // namespace

class EvidenceTest : public QObject {
    Q_OBJECT
private slots:
    void aPastedErrorOpensAlone() {
        WindowDriver user;
        pasteLog(user, failureOf("Default/Erf-op2"));
        QVERIFY(user.selectedName().contains("Erf"));
        QCOMPARE(user.analysis().statusOf(user.workspace.focus().node()), Status::Unmatched);
        QVERIFY2(user.answer().contains("float64"), qPrintable(user.answer()));

        pasteLog(user, failureOf("Default/Tanh-op3"));
        QVERIFY(user.selectedName().contains("Tanh"));
    }

    void aPastedErrorJumpsToItsNodeInTheOpenGraph() {
        WindowDriver user;
        user.open("sample:no-kernel");
        user.clickNode("root");
        user.press(Qt::Key_F2);
        user.enter("Default/Sqrt-op2");
        user.clickTab("Inspector");
        user.fill("Search", "square");
        pasteLog(user, failureOf("Default/Sqrt-op2"));
        QCOMPARE(user.selectedName(), "Default/Sqrt-op2");
        QCOMPARE(user.table("Details").cell(user.rowWith("Details", 0, "recorded in"), 1).text, "pasted text");

        pasteLog(user, "nothing about kernels");
        QVERIFY(user.bannerText("Error").contains("pasted text"));
    }

    void aDumpFolderOffersItsOtherPasses() {
        const QTemporaryDir folder;
        testing::writeBytes(folder.filePath("hwopt_common_after_graph_0_0020.ir").toStdString(), dumpOf("Tanh"));
        testing::writeBytes(folder.filePath("12_validate_0012.ir").toStdString(), dumpOf("ReLU"));
        WindowDriver user;
        user.open(folder.path());
        QVERIFY2(user.bannerText("Notice").contains("hwopt_common"),
                 qPrintable(user.bannerText("Notice") + user.bannerText("Error")));
        user.clickButton("Choose a Pass");
        user.enter("validate");
        QCOMPARE(user.analysis().graph[user.analysis().graph.ops().front()].op, Symbol("ReLU"));
        QCOMPARE(user.workspace.document()->alternatives.size(), std::size_t{1});
    }

    void anImportedModelIsNeverOverwritten() {
        const QTemporaryDir folder;
        const QString file = folder.filePath("model.json");
        testing::writeBytes(file.toStdString(), dumpOf("ReLU"));
        WindowDriver user;
        user.open(file);
        user.press({"Ctrl+S"});
        user.type(file);
        // The file dialog asks whether to replace the file, and waits for the answer.
        QTimer::singleShot(100, this, [] {
            QTest::mouseClick(qobject_cast<QMessageBox*>(QApplication::activeModalWidget())->button(QMessageBox::Yes),
                              Qt::LeftButton);
        });
        user.press(Qt::Key_Return);
        QTRY_VERIFY(user.bannerText("Error").contains("never overwritten"));
        QCOMPARE(testing::fileBytes(file.toStdString()), dumpOf("ReLU"));
    }

    void aProfileRanksAndColoursByTime() {
        const QTemporaryDir folder;
        const QString file = folder.filePath("times.csv");
        testing::writeBytes(file.toStdString(), "full_op_name,execution_time\ncast,0.004\nlog,1.0\n");
        WindowDriver user;
        user.open("sample:aicpu-fallback");
        user.command("Load a Profile");
        user.enter(file);
        QCOMPARE(user.window.canvas().colourBy(), ColourBy::Number);
        QVERIFY(user.table("Finding list")
                    .cell(user.rowWith("Finding list", 0, "AICPU"), 0)
                    .text.startsWith("Needs no action"));
        QVERIFY(!user.window.isWindowModified());
    }
};

KERNELSCOPE_SUITE(EvidenceTest)
#include "evidence_test.moc"
