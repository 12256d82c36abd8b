#include <QTest>

#include "tests/cli/terminal.h"
#include "tests/support/suites.h"
#include "tests/support/text_checks.h"

using namespace kernelscope::testing;

/// `tests/oracles/onnxruntime/shipping_files.py` wrote the files.
class ShippingTest : public QObject {
    Q_OBJECT

    std::optional<Terminal> m_terminal;
    Result run(const QString& arguments) const { return m_terminal->run(arguments); }

private slots:
    void anArchiveThatStatesAFalseSizeIsRefused() {
        const Terminal terminal;
        terminal.copy("tests/data/shipping/norm.onnx", "m.onnx");
        std::string archive = fileBytes(sourcePath("tests/data/shipping/large.npz"));
        constexpr std::size_t kSizeBeforeName = 22;
        archive.replace(archive.rfind("x.npy") - kSizeBeforeName, 4, std::string("\0\0\0\x30", 4));
        terminal.write("false.npz", archive);
        const Result result = terminal.shell("$ks run m.onnx --input false.npz");
        QCOMPARE(result.status, 2);
        VERIFY_HOLDS(result.error, "x.npy: the entry is damaged");
    }
    void init() {
        std::filesystem::copy(sourcePath("tests/data/shipping"), m_terminal.emplace().pathOf(""),
                              std::filesystem::copy_options::recursive);
    }

    void precisionWritesAModelAndTheListOfOps() {
        const Result result =
            run("precision norm.onnx --to fp16 --input large.npz -o half.onnx --keep-list keep.txt --format json");
        QCOMPARE(result.status, 0);
        QCOMPARE(result.json()["kept_wide"].toArray(), QJsonArray({"norm/square", "norm/mean", "norm/root"}));
        QVERIFY(result.json()["met"].toBool() && result.json()["error"].toDouble() < 2e-3);
        COMPARE_TEXT(m_terminal->read("keep.txt"), "norm/square\nnorm/mean\nnorm/root\n");
        VERIFY_HOLDS(run("explain half.onnx scale").out, "float16");
        QCOMPARE(run("precision norm.onnx --input large.npz --keep-list keep.json").status, 0);
        COMPARE_TEXT(m_terminal->read("keep.json"), "[\"norm/square\", \"norm/mean\", \"norm/root\"]\n");
    }

    void precisionTellsWhenTheToleranceIsMissed() {
        const Result result = run("precision norm.onnx --input large.npz --release norm");
        QCOMPARE(result.status, 1);
        VERIFY_HOLDS(result.out, "The tolerance of 0.01 is not met");
    }

    void forAnotherFrameworkTheListIsPrinted() {
        VERIFY_HOLDS(run("precision norm.onnx --input large.npz --policy ascend").out, "saves them):\n  norm/square\n");
    }

    void randomInputsAreWarnedOf() {
        VERIFY_HOLDS(run("precision norm.onnx").out, "WARNING: Some values were made up");
        VERIFY_HOLDS(run("precision norm.onnx --input x=small/x.npy --format json").error, "made up");
    }

    void samplesComeInEveryForm() {
        for (const auto& [flags, samples] : {std::pair{"--input small", 1},
                                             {"--input small/x.npy --input small/gain.npy", 1},
                                             {"--input x=large.npz --input gain=small/gain.npy", 1},
                                             {"--input x=small/x.npy --input x=large.npz --input gain=large.npz", 2},
                                             {"--input test_data_set_0", 1},
                                             {"--input .", 3}}) {
            const Result result = run(QString("precision norm.onnx --format json ") + flags);
            QVERIFY2(result.json()["samples"] == samples && result.json()["made_up_values"] == false, flags);
        }
    }

    void samplesAreRememberedWithTheGraphAndMoveWithIt() {
        QCOMPARE(run("convert norm.onnx --input large.npz -o norm.graph.json").status, 0);
        const Result moved = m_terminal->shell(
            "mkdir elsewhere && mv norm.* large.npz elsewhere && "
            "$ks precision elsewhere/norm.graph.json --format json");
        QCOMPARE(moved.json()["kept_wide"].toArray().size(), 3);
    }

    void wrongCallsAreRefusedAndWriteNothing() {
        m_terminal->write("cut.npz", m_terminal->read("large.npz").substr(0, 200));
        const std::string model = m_terminal->read("norm.onnx");
        for (const auto& [flags, message] : {std::pair{"--to int8", "--to: expected float16 or bfloat16"},
                                             {"--tolerance small", "--tolerance: expected a number"},
                                             {"--input y=large.npz", "no input called \"y\""},
                                             {"--input cut.npz", "cut.npz"},
                                             {"--input missing.npz", "no such file"},
                                             {"-o norm.onnx", "this is the input"},
                                             {"--input large.npz --keep-list large.npz", "this is the input"},
                                             {"--keep-list out.onnx -o out.onnx", "cannot both"}}) {
            const Result result = run(QString("precision norm.onnx ") + flags);
            QCOMPARE(result.status, 2);
            VERIFY_HOLDS(result.error, message);
        }
        QVERIFY(m_terminal->read("norm.onnx") == model && !exists(m_terminal->pathOf("out.onnx")));
    }

    void suggestWritesTheFixesThatAreChosen() {
        QCOMPARE(run("suggest doubles.onnx --apply -o all.onnx").status, 0);
        QCOMPARE(run("select all.onnx").status, 0);
        const Result some = run("suggest doubles.onnx --fix 2 --apply -o some.onnx");
        QCOMPARE(some.status, 1);
        VERIFY_HOLDS(some.error, "Not mended: ");
        QCOMPARE(run("select some.onnx --format json").json()["summary"].toObject()["unmatched"], QJsonValue(1));
        VERIFY_HOLDS(run("suggest doubles.onnx --fix 9").error, "there is no fix \"9\"");
        VERIFY_HOLDS(run("suggest doubles.onnx -o report.onnx").error, "add --apply");
    }

    void anIrVersionThatIsTooNewIsMended() {
        QCOMPARE(run("select doubles.onnx --registry onnxruntime-1.15").status, 1);
        QCOMPARE(run("suggest doubles.onnx --registry onnxruntime-1.15 --apply -o old.onnx").status, 0);
        QCOMPARE(run("select old.onnx --registry onnxruntime-1.15").status, 0);
    }

    void aWriteThatFailsLeavesTheOldModelAndItsWeights() {
        QCOMPARE(run("convert weights.onnx -o out.onnx").status, 0);
        const std::string before = m_terminal->read("out.onnx") + m_terminal->read("out.onnx.data");
        const Result result = m_terminal->shell("trap '' XFSZ; ulimit -f 1; $ks precision weights.onnx -o out.onnx");
        QCOMPARE(result.status, 2);
        VERIFY_HOLDS(result.error, "File too large");
        QVERIFY(m_terminal->read("out.onnx") + m_terminal->read("out.onnx.data") == before);
        COMPARE_TEXT(m_terminal->shell("ls -A | grep out").out, "out.onnx\nout.onnx.data\n");
    }
};

KERNELSCOPE_SUITE(ShippingTest)
#include "shipping_test.moc"
