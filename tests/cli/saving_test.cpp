// Every kind of file that the command line writes, where saving goes wrong or the old file is no plain one.
#include <unistd.h>

#include <QTest>

#include "tests/cli/terminal.h"
#include "tests/support/suites.h"
#include "tests/support/text_checks.h"

using namespace kernelscope::testing;

namespace {

/// Root may write anywhere and give any file away, so it runs without those rights.
QString asUser() { return geteuid() == 0 ? "setpriv --bounding-set=-dac_override,-chown,-fowner " : ""; }

/// A folder with the inputs, in which `out/NAME` is a file from before.
struct Desk : Terminal {
    explicit Desk(const QByteArray& name) : file("out/" + name) {
        copy("tests/data/shipping/doubles.onnx", "doubles.onnx");
        copy("tests/data/shipping/norm.onnx", "norm.onnx");
        copy("tests/data/onnx/external.onnx", "external.onnx");
        copy("tests/data/onnx/external.data", "external.data");
        copy("tests/data/shipping/large.npz", "large.npz");
        write(file.constData(), "old");
    }

    std::string content() const { return read(file.constData()); }
    std::string state() const { return shell("stat -c '%u %g %a %h' " + file).out; }
    std::string hiddenFiles() const { return shell("ls -A out | grep kernelscope").out; }

    QByteArray file;
};

void addKinds() {
    QTest::addColumn<QString>("call");
    QTest::addColumn<QByteArray>("name");
    const auto row = [](const QByteArray& name, const QString& call) {
        QTest::newRow(name.constData()) << "$ks " + call << name;
    };
    for (const QByteArray format : {"txt", "json", "csv", "md", "html", "pdf", "svg", "png", "dot"})
        row("r." + format, "select sample:tie -o out/r." + format);
    row("g.graph.json", "convert sample:tie -o out/g.graph.json");
    row("mended.onnx", "suggest doubles.onnx --apply -o out/mended.onnx");
    row("m.onnx.data", "convert external.onnx -o out/m.onnx");
    row("keep.txt", "precision norm.onnx --input large.npz --keep-list out/keep.txt");
    row("0.npy", "run sample:overflow --save out");
}

}  // namespace

class SavingTest : public QObject {
    Q_OBJECT

private slots:
    void aFullDiskLeavesTheOldFile_data() { addKinds(); }
    void aFullDiskLeavesTheOldFile() {
        QFETCH(QString, call);
        QFETCH(QByteArray, name);
        const Desk desk(name);
        const Result result = desk.shell("trap '' XFSZ; ulimit -f 0; " + call);
        QCOMPARE(result.status, 2);
        VERIFY_HOLDS(result.error, "cannot write");
        COMPARE_TEXT(desk.content(), "old");
        COMPARE_TEXT(desk.shell("ls -A out").out, name.toStdString() + "\n");
    }

    void aKillAtTheFirstByteLeavesTheOldFile_data() { addKinds(); }
    void aKillAtTheFirstByteLeavesTheOldFile() {
        QFETCH(QString, call);
        QFETCH(QByteArray, name);
        const Desk desk(name);
        COMPARE_TEXT(desk.shell("ulimit -c 0 -f 0; " + call + " > /dev/null; kill -l $?").out, "XFSZ\n");
        COMPARE_TEXT(desk.content(), "old");
        COMPARE_TEXT(desk.hiddenFiles(), "");
    }

    void aReadOnlyFolderIsNamed_data() { addKinds(); }
    void aReadOnlyFolderIsNamed() {
        QFETCH(QString, call);
        QFETCH(QByteArray, name);
        const Desk desk(name);
        const Result result = desk.shell("chmod 555 out; " + asUser() + call + "; s=$?; chmod 755 out; exit $s");
        QCOMPARE(result.status, 2);
        VERIFY_HOLDS(result.error, "Permission denied");
        COMPARE_TEXT(desk.content(), "old");
    }

    void ownerAndModeStay_data() { addKinds(); }
    void ownerAndModeStay() {
        QFETCH(QString, call);
        QFETCH(QByteArray, name);
        for (const QString& user : {QString(), asUser()}) {
            const Desk desk(name);
            desk.shell("chmod 606 " + desk.file + "; chown 1234:5678 " + desk.file);
            const std::string before = desk.state();
            QCOMPARE(desk.shell(user + call).status, 0);
            QVERIFY(desk.content().size() > 3);
            COMPARE_TEXT(desk.state(), before);
            COMPARE_TEXT(desk.hiddenFiles(), "");
        }
    }

    void linksStay_data() { addKinds(); }
    void linksStay() {
        QFETCH(QString, call);
        QFETCH(QByteArray, name);
        for (const char* link : {"ln %1 twin", "mv %1 twin && ln -s ../twin %1"}) {
            const Desk desk(name);
            QCOMPARE(desk.shell(QString(link).arg(desk.file) + " && " + call).status, 0);
            QVERIFY(desk.content().size() > 3);
            QVERIFY(std::filesystem::equivalent(desk.pathOf("twin"), desk.pathOf(desk.file.constData())));
        }
    }

    void aLinkedFileMayShrink() {
        const Terminal terminal;
        terminal.write("r.txt", std::string(1U << 20U, 'x'));
        QCOMPARE(terminal.shell("ln r.txt twin && $ks select sample:tie -o r.txt").status, 0);
        COMPARE_TEXT(terminal.read("twin"), terminal.run("select sample:tie").out);
    }

    void aCopyThatAFailedSaveLeftIsKept() {
        const Terminal terminal;
        terminal.write("r.txt.kernelscope-new", "mine");
        QCOMPARE(terminal.shell("touch r.txt && ln r.txt twin && $ks select sample:tie -o r.txt").status, 0);
        COMPARE_TEXT(terminal.read("r.txt.kernelscope-new"), "mine");
    }

    void theDraftOfAKilledProgramGoesWithTheNextSave() {
        const Terminal terminal;
        const Result result = terminal.shell(
            "true & wait; touch .kernelscope-$!.tmp .kernelscope-$$.tmp; $ks select sample:tie -o r.txt; "
            "ls -A | sed s/$$/living/");
        COMPARE_TEXT(result.out, ".kernelscope-living.tmp\nr.txt\n");
    }
};

KERNELSCOPE_SUITE(SavingTest)
#include "saving_test.moc"
