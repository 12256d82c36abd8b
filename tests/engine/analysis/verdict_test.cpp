#include "engine/reports/verdict.h"

#include <QTest>
#include <sstream>

#include "engine/analysis/plausibility.h"
#include "engine/analysis/port_names.h"
#include "engine/base/json_parser.h"
#include "engine/base/resources.h"
#include "engine/base/text.h"
#include "engine/reports/report.h"
#include "tests/engine/onnx/onnx_text.h"
#include "tests/support/suites.h"
#include "tests/support/text_checks.h"

using namespace kernelscope;
using namespace kernelscope::testing;

class VerdictTest : public QObject {
    Q_OBJECT

    static std::shared_ptr<const Analysis> model(std::string_view graph) {
        return analysed(readBytes(onnxBytes(graph)));
    }
    static QString verdict(const Analysis& analysis) {
        return QString::fromStdString(verdictOf(analysis, findingsOf(analysis)));
    }
    static QString report(const Analysis& analysis, std::string_view format, bool all = false) {
        std::ostringstream out;
        Progress progress;
        findReportFormat(format).write({.analysis = analysis, .progress = progress, .all = all}, out);
        return QString::fromStdString(out.str());
    }

private slots:
    void everySampleStartsWithItsVerdictAndStaysShort() {
        int samples = 0;
        for (const Resource& file : allResources()) {
            if (!file.path.starts_with("samples/") || !file.path.ends_with(".graph.json")) continue;
            const auto analysis = analysed(readSample(std::filesystem::path(file.path).stem().stem().string()));
            const QString words = verdict(*analysis), text = report(*analysis, "text");
            QVERIFY2(text.simplified().startsWith(words), qPrintable(text));
            QCOMPARE_LE(text.count('\n'), 60);
            COMPARE_TEXT(parseJson(report(*analysis, "json").toStdString(), {})["verdict"].text(), words.toStdString());
            QVERIFY(report(*analysis, "md").remove('\\').left(words.size() + 200).contains(words));
            QVERIFY(report(*analysis, "html").contains(words));
            ++samples;
        }
        QCOMPARE_GE(samples, 8);
    }

    void manyCausesAreCountedBeyondSixtyLines() {
        GraphText graph;
        graph.source("x", "input", "float32");
        for (int index = 0; index < 80; ++index) {
            const std::string op = fmt::format("Odd{}", index);
            graph.node(fmt::format("n{}", index), op, "x", "float32");
        }
        const auto analysis = graph.analysis();
        const QString text = report(*analysis, "text");
        QCOMPARE_LE(text.count('\n'), 60);
        QVERIFY2(text.contains("--all") && !text.contains("n79"), qPrintable(text));
        QVERIFY(report(*analysis, "text", true).contains("n79"));
    }

    void opsThatLackOneDTypeAreOneFindingWithTheirCasts() {
        const auto analysis = model("g (float16[4] x) => (float16[4] y) { a = Erf(x) b = Sqrt(a) y = Tanh(b) }");
        const std::vector<Finding> findings = findingsOf(*analysis);
        QCOMPARE(findings.size(), 1U);
        COMPARE_TEXT(findings[0].title, "Erf, Sqrt and Tanh raised to float32");
        QCOMPARE(findings[0].nodes.size(), 3U);
        QCOMPARE(findings[0].conversions, analysis->summary.conversions());
        QVERIFY(findings[0].harm == Harm::Time && findings[0].evidence == Basis::Predicted);
    }

    void whatStopsTheModelComesBeforeWhatSlowsIt() {
        const auto analysis =
            model("g (float16[999] x, int16[1] n) => (float16[999] y, int16[1] m) { y = Erf(x) m = Relu(n) }");
        QVERIFY(findingsOf(*analysis).at(0).harm == Harm::DoesNotRun);
        QVERIFY2(verdict(*analysis).startsWith("It will not run in ONNX Runtime 1."), qPrintable(verdict(*analysis)));
    }

    void whatIsNotKnownIsSaid() {
        const QString healthy = verdict(*model("g (float[4] x) => (float[4] y) { y = Relu(x) }"));
        QVERIFY2(healthy.contains("nothing needs a change") && healthy.contains("unknown without a runtime"),
                 qPrintable(healthy));
        const QString custom = verdict(*model("g (float[4] x) => (float[4] y) { y = local.Mine(x) }"));
        QVERIFY2(!custom.contains("should run"), qPrintable(custom));
    }

    void portsAndSmallConstantsAreNamed() {
        const auto analysis =
            model("g (float[2, 2] x) => (float[4] y) <int64[1] flat = {-1}> { y = Reshape(x, flat) }");
        const NodeId op = analysis->graph.ops().at(0);
        COMPARE_TEXT(portNameOf(*analysis, op, {.index = 1}), "shape");
        COMPARE_TEXT(valuesTextOf(analysis->graph[analysis->graph[op].inputs[1].node], 4), "[-1]");
    }

    void impossibleShapesAndFormatsAreRefusedWithTheReason() {
        const auto onnx = model("g (float[2, 3] x) => (float[3, 2] y) { y = Transpose(x) }");
        const Value result{onnx->graph.ops().at(0)};
        COMPARE_TEXT(errorOf([&] { refuseImpossibleShape(*onnx, result, {3, 2}); }), "");
        QVERIFY(errorOf([&] { refuseImpossibleShape(*onnx, result, {2, 3}); }).find("Transpose gives [3, 2]") !=
                std::string::npos);
        const auto ascend = analysed(readSample("reduction"));
        const auto refusalOf = [&](std::string_view port, const Shape& shape) {
            return QString::fromStdString(errorOf([&] { refuseImpossibleFormat(*ascend, *parsePort(port), shape); }));
        };
        QCOMPARE(refusalOf("float16:NC1HWC0", {1, 3, 8, 8}), "");
        QVERIFY(refusalOf("float16:NC1HWCO", {1, 3, 8, 8}).contains("has no format"));
        QVERIFY(refusalOf("float16:NC1HWC0", {1, 2, 3, 4, 5, 6}).contains("cannot lie in"));
    }
};

KERNELSCOPE_SUITE(VerdictTest)
#include "verdict_test.moc"
