#include <fmt/format.h>
#include <QTest>

#include "tests/cli/terminal.h"
#include "tests/support/suites.h"
#include "tests/support/text_checks.h"

using namespace kernelscope::testing;

namespace {

namespace fs = std::filesystem;

/// y = relu(x w), where w is 20 by 20 and all 0.25.
constexpr auto kModel = "tests/released/files/weights.onnx";

/// The model as another release of its exporter writes it: the same weights, further on in the file.
std::string exportedAgain(std::string model) { return model.insert(2, "\x12\x03v10"); }

/// Whether the graph file gives the 5 that the model's weights give.
bool runsRightly(const Terminal& terminal, const QString& graph) {
    const Result result = terminal.run("run " + graph + " --input x=values:1 --save y");
    return result.status == 0 && terminal.read("y/0.npy").ends_with(std::string_view("\0\0\xA0\x40", 4));
}

}  // namespace

class LostWorkTest : public QObject {
    Q_OBJECT

private slots:
    void anOutputNeverReplacesAnInput_data() {
        QTest::addColumn<QString>("call");
        QTest::addColumn<QByteArray>("input");
        const auto row = [](const char* input, const char* call) {
            QTest::newRow(call) << QString(call) << QByteArray(input);
        };
        row("train.log", "select sample:no-kernel --log train.log -o train.log");
        row("train.log", "suggest sample:no-kernel --log train.log --apply -o train.log");
        row("train.log", "select sample:no-kernel --log - -o train.log < train.log");
        row("train.log", "select sample:no-kernel --log train.log -o link");
        row("train.log", "convert - -o train.log < train.log");
        row("times.csv", "costs sample:tie --profile times.csv -o times.csv");
        row("r.json", "select sample:tie --policy mindspore-cpu --registry r.json -o r.json");
        row("r.json", "diff sample:tie --to-policy mindspore-cpu --to-registry r.json -o ./r.json");
        row("r.json", "convert own-registry.json -o r.json");
        row("base.json", "select sample:tie --baseline base.json -o base.json");
        row("a.json", "select - -o a.json < a.json");
        row("times.csv", "select sample:atc --set keep_dtype=@times.csv -o times.csv");
        row("times.csv", "diff sample:atc --to-set keep_dtype=@times.csv -o times.csv");
        row("x/0.npy", "run m.onnx --input x=x/0.npy -o x/0.npy");
        row("x/0.npy", "run m.onnx --input x=x/0.npy --save x");
        row("external.data", "select external.onnx -o external.data");
        row("external.data", "convert external.onnx -o external.data");
        row("weights.onnx", "explain weights.graph.json mm -o weights.onnx");
    }

    void anOutputNeverReplacesAnInput() {
        QFETCH(QString, call);
        QFETCH(QByteArray, input);
        const Terminal terminal;
        for (const auto& [source, name] : {std::pair("failure.log", "train.log"),
                                           {"times.csv", "times.csv"},
                                           {"small.registry.json", "r.json"},
                                           {"tie.report.json", "base.json"},
                                           {"pinned.graph.json", "a.json"},
                                           {"x.npy", "x/0.npy"},
                                           {"weights.onnx", "m.onnx"},
                                           {"weights.onnx", "weights.onnx"},
                                           {"weights.graph.json", "weights.graph.json"}}) {
            terminal.copy(std::string("tests/released/files/") + source, name);
        }
        terminal.copy("tests/data/onnx/external.onnx", "external.onnx");
        terminal.copy("tests/data/onnx/external.data", "external.data");
        terminal.write("own-registry.json",
                       R"({"kernelscope_graph": 1, "nodes": [], "target": {"registry": "r.json"}})");
        fs::create_symlink("train.log", terminal.pathOf("link"));

        const std::string before = terminal.read(input.constData());
        const Result result = terminal.shell("$ks " + call);
        QCOMPARE(result.status, 2);
        VERIFY_HOLDS(result.error, "this is the input, which would be lost");
        QVERIFY(terminal.read(input.constData()) == before);
    }

    void aGraphFileMayBeSavedOverItself() {
        const Terminal terminal;
        terminal.copy("resources/samples/no-kernel.graph.json", "a.json");
        QCOMPARE(terminal.run("suggest a.json --apply -o a.json").status, 0);
        QCOMPARE(terminal.run("select a.json").status, 0);
    }

    void anOpenStreamIsAppendedTo() {
        const Terminal terminal;
        terminal.write("log", "first\n");
        QCOMPARE(
            terminal
                .shell(
                    "$ks select sample:tie -o /dev/stdout >> log && $ks explain sample:tie swish -o /dev/fd/3 3>> log")
                .status,
            0);
        COMPARE_TEXT(terminal.read("log"),
                     "first\n" + terminal.run("select sample:tie").out + terminal.run("explain sample:tie swish").out);
    }

    void aLinkToNoFileIsWrittenThrough() {
        const Terminal terminal;
        fs::create_symlink("real.txt", terminal.pathOf("link.txt"));
        QCOMPARE(terminal.run("select sample:tie -o link.txt").status, 0);
        QVERIFY(fs::is_symlink(terminal.pathOf("link.txt")));
        VERIFY_HOLDS(terminal.read("real.txt"), "CustomSwish");
    }

    void everyCommandNoticesAFailedWrite() {
        const Terminal terminal;
        for (const QString call :
             {"list", "suggest sample:no-kernel --apply -o f.json", "manual", "completion", "--help"}) {
            const Result result = terminal.shell("$ks " + call + " > /dev/full");
            QCOMPARE(result.status, 2);
            VERIFY_HOLDS(result.error, "cannot write");
        }
    }

    void aSignalInMidWriteLeavesNothingBehind() {
        const Terminal terminal;
        std::string nodes;
        for (int index = 1; index <= 50'000; ++index)
            nodes += fmt::format(R"({}{{"name": "n{}", "op": "ReLU", "inputs": ["n{}"]}})", index > 1 ? "," : "", index,
                                 index - 1);
        terminal.write(
            "c.json",
            R"({"kernelscope_graph": 1, "sources": [{"name": "n0", "kind": "input", "dtype": "float32"}], "nodes": [)" +
                nodes + "]}");
        for (const QString signal : {"TERM", "HUP", "INT"}) {
            // A limit on processor time ends the wait if no draft ever appears. Without job control Ctrl+C is ignored.
            const Result result = terminal.shell(
                "set -m; ulimit -t 120; echo old > report.json; $ks select c.json -o report.json & "
                "until [ -s .kernelscope-$!.tmp ] || ! kill -0 $!; do :; done; kill -" +
                signal + " $!; wait; ls -A");
            COMPARE_TEXT(result.out, "c.json\nreport.json\n");
            QVERIFY(terminal.read("report.json") == "old\n" || terminal.read("report.json").ends_with("}\n"));
        }
    }

    void weightsAreFoundFromAnyFolder() {
        const Terminal terminal;
        terminal.copy(kModel, "t/m.onnx");
        QCOMPARE(terminal
                     .shell("mkdir t/out far && $ks convert t/m.onnx -o t/out/a.json && $ks convert t/out/a.json > "
                            "far/b.json && "
                            "$ks convert t/m.onnx | cat > far/c.json && ln -s t/out/a.json d.json")
                     .status,
                 0);
        for (const QString graph : {"t/out/a.json", "far/b.json", "far/c.json", "d.json"})
            QVERIFY2(runsRightly(terminal, graph), qPrintable(graph));
        QCOMPARE(terminal.shell("cp -r t moved && rm -r t").status, 0);
        QVERIFY(runsRightly(terminal, "moved/out/a.json"));
        VERIFY_HOLDS(terminal.run("run far/b.json").error, "the file is missing");
    }

    void aRegistryIsFoundFromAnyFolder() {
        const Terminal terminal;
        terminal.copy("resources/registries/ascend-0.7.json", "my.json");
        terminal.copy("resources/samples/no-kernel.graph.json", "sample.json");
        QCOMPARE(
            terminal.shell(R"(sed 's/"policy": "ascend"/&, "registry": "my.json"/' sample.json > r.json; mkdir out)")
                .status,
            0);
        QCOMPARE(terminal.run("suggest r.json --apply -o out/fixed.json").status, 0);
        QCOMPARE(terminal.run("select out/fixed.json --format json").json()["registry"].toObject()["name"].toString(),
                 "my.json");
    }

    void weightsThatMovedOrChangedAreRefused() {
        const Terminal terminal;
        terminal.copy(kModel, "m.onnx");
        QCOMPARE(terminal.run("convert m.onnx -o m.graph.json").status, 0);
        const std::string model = terminal.read("m.onnx");
        std::string retrained = model;
        retrained[model.size() / 2] ^= 1;
        for (const std::string& other : {exportedAgain(model), retrained}) {
            terminal.write("m.onnx", other);
            const Result result = terminal.run("run m.graph.json");
            QCOMPARE(result.status, 2);
            VERIFY_HOLDS(result.error, "the file has changed");
        }
        terminal.write("m.onnx", model);
        QVERIFY(runsRightly(terminal, "m.graph.json"));
    }

    void aReleasedGraphFileNoticesThatItsWeightsMoved() {
        const Terminal terminal;
        terminal.copy(kModel, "weights.onnx");
        terminal.copy("tests/released/files/weights.graph.json", "g.json");
        QVERIFY(runsRightly(terminal, "g.json"));
        terminal.write("weights.onnx", exportedAgain(terminal.read("weights.onnx")));
        VERIFY_HOLDS(terminal.run("run g.json").error, "the file has changed");
        QCOMPARE(terminal.run("convert g.json -o again.json").status, 0);
        VERIFY_HOLDS(terminal.run("run again.json").error, "the file has changed");
    }

    void aGraphFileReachesNoOtherFolderWithoutAChecksum() {
        const Terminal terminal;
        terminal.write("secret", "12345678");
        terminal.write(
            "in/g.json",
            R"({"kernelscope_graph": 1, "nodes": [], "sources": [{"name": "w", "kind": "weight", "dtype": "int64",
            "shape": [1], "data": {"file": "../secret", "offset": 0, "size": 8}}]})");
        VERIFY_HOLDS(terminal.run("select in/g.json").error, "outside the graph's folder");
    }
};

KERNELSCOPE_SUITE(LostWorkTest)
#include "lost_work_test.moc"
