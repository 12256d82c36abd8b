#include <QTest>

#include "engine/analysis/fixes.h"
#include "engine/base/json_parser.h"
#include "engine/base/text.h"
#include "engine/reports/verdict.h"
#include "engine/retarget.h"
#include "tests/engine/readers/opened_text.h"
#include "tests/support/suites.h"
#include "tests/support/text_checks.h"

using namespace kernelscope;
using namespace kernelscope::testing;

namespace {

Document exported(std::string_view name, Json options = {}) {
    return retarget(documentOf(Input::open(sourcePath("tests/data/pytorch") / name)), {.options = std::move(options)});
}

std::string backendOf(const Trace& trace) {
    return trace.selectedKernel() ? trace.selectedKernel()->backend.str() : "None";
}

std::string verdictOn(const Analysis& analysis) { return verdictOf(analysis, findingsOf(analysis)); }

}  // namespace

class PytorchTest : public QObject {
    Q_OBJECT

private slots:
    // Each node's scope is the backend that PyTorch chose.
    void attentionAndConvolutionGetTheRecordedBackends() {
        const std::string lines = dataFile("pytorch/choices.jsonl");
        std::size_t compared = 0;
        for (const std::string_view line : split(trimmed(lines), '\n')) {
            const auto analysis = analysed(documentOf(pasted(std::string(line))));
            for (const NodeId op : analysis->graph.ops()) {
                COMPARE_TEXT(backendOf(analysis->trace(op)), split(analysis->graph[op].name, '/').front());
                ++compared;
            }
        }
        QVERIFY(compared > 600);
    }

    void operandsPromoteByCategory_data() {
        QTest::addColumn<QStringList>("row");
        for (const char* row : {"add float16 [2] bfloat16 [2] float32", "mul float16 [2] float64 [] float16",
                                "mul int64 [2] float16 [] float16", "add uint8 [2] int8 [2] int16",
                                "div int64 [2] int32 [2] float32", "eq float16 [2] float32 [2] bool",
                                "add_ float16 [2] float32 [2] float16", "mul float64 [2] complex64 [2] complex128",
                                "type_as float32 [2] float16 [2] float16", "layer_norm float16 [2] float32 [2] float16",
                                "layer_norm float32 [2] float16 [2] fails", "add_ int64 [2] float32 [2] fails",
                                "add float8e4m3fn [2] float32 [2] fails", "mm float32 [2,2] float64 [2,2] fails"})
            QTest::newRow(row) << QString(row).split(' ');
    }

    void operandsPromoteByCategory() {
        QFETCH(QStringList, row);
        const auto at = [&row](int index) { return row[index].toStdString(); };
        const auto analysis =
            analysed(readGraph(fmt::format("{{'kernelscope_graph': 1, 'target': {{'policy': 'pytorch'}}, 'sources': "
                                           "[{{'name': 'a', 'kind': 'input', 'dtype': '{}', "
                                           "'shape': {}}}, {{'name': 'b', 'kind': 'input', 'dtype': '{}', 'shape': "
                                           "{}}}], 'nodes': [{{'name': 'n', 'op': '{}', "
                                           "'inputs': ['a', 'b']}}]}}",
                                           at(1), at(2), at(3), at(4), at(0))));
        const Kernel* kernel = traceOf(*analysis, "n").selectedKernel();
        COMPARE_TEXT(kernel ? nameOf(kernel->outputs[0].dtype) : "fails", at(5));
    }

    void cdistTakesHalfOnlyThroughMatrices() {
        for (const auto& [points, status] :
             {std::pair("[25, 4]", Status::Unmatched), std::pair("[26, 4]", Status::Exact)}) {
            const auto analysis = GraphText("pytorch")
                                      .source("x", "input", "float16", points)
                                      .node("n", "cdist", "x x", "float16")
                                      .analysis();
            QCOMPARE(traceOf(*analysis, "n").verdict.status, status);
        }
    }

    void aFixNeverCutsAFloatResultBack() {
        for (const auto& [dtype, op] : {std::pair("int64", "softmax"), std::pair("float8e4m3fn", "gelu")}) {
            const auto analysis = GraphText("pytorch").source("x", "input", dtype).node("n", op, "x", dtype).analysis();
            Progress progress;
            const std::shared_ptr<const Analysis> mended = planFixes(*analysis, progress).at(0).result;
            COMPARE_TEXT(stateOf(*mended, "n"), "float32:DefaultFormat");
            QCOMPARE(mended->graph.ops().back(), mended->graph.find("n"));
        }
    }

    void aMismatchIsTracedToItsPromotionAndMended() {
        const auto analysis = analysed(exported("shifted.pt2"));
        VERIFY_HOLDS(findProblems(*analysis).at(0).cause,
                     "The float32 comes from add, where shift promotes a float16 value.");
        VERIFY_HOLDS(analysis->graph[analysis->graph.find("add")].sourceLine, "+ self.shift");
        Progress progress;
        const std::vector<Fix> fixes = planFixes(*analysis, progress);
        QCOMPARE(fixes.size(), 2U);
        VERIFY_HOLDS(fixes[0].code.at(0), "model.get_parameter(\"layers.1.weight\")");
        COMPARE_TEXT(fixes[1].code.at(0), "with torch.autocast(\"cpu\", dtype=torch.float16):");
        QVERIFY(!fixes[0].result->summary.fails() && !fixes[1].result->summary.fails());
    }

    void theModelsOwnAutocastRegionsHold() {
        const auto analysis = analysed(exported("regions.pt2", Json().set("autocast", "float16")));
        COMPARE_TEXT(stateOf(*analysis, "project/linear"), "bfloat16:DefaultFormat");
        COMPARE_TEXT(stateOf(*analysis, "matmul"), "float32:DefaultFormat");
        COMPARE_TEXT(stateOf(*analysis, "cond"), "bfloat16:DefaultFormat");
        QCOMPARE(analysis->summary.casts, 3U);
        QCOMPARE(analysis->graph.subgraphs.size(), 2U);
    }

    void autocastAroundTheExportIsDetectedAndCanBeTurnedOff() {
        const auto analysis = analysed(exported("under_autocast.pt2"));
        VERIFY_HOLDS(verdictOn(*analysis), "on CPU under bfloat16 autocast, and nothing needs a change");
        QCOMPARE(analysis->summary.casts, 5U);
        const auto plain = analysed(exported("under_autocast.pt2", Json().set("autocast", "off")));
        COMPARE_TEXT(stateOf(*plain, "1/linear_1"), "float32:DefaultFormat");
        QCOMPARE(plain->summary.casts, 0U);
    }

    void attentionOnMathGetsItsMemoryAndItsSmallestChange() {
        const auto analysis = analysed(exported("attention.pt2", Json().set("device", "cuda").set("release", "2.11")));
        VERIFY_HOLDS(verdictOn(*analysis), "PyTorch 2.11.0 on CUDA (capability 8.0)");
        VERIFY_HOLDS(verdictOn(*analysis), "on no real device");
        QCOMPARE(traceOf(*analysis, "scaled_dot_product_attention").facts["math_bytes"].asInt(), 2 * 8 * 64 * 64 * 4);
        COMPARE_TEXT(backendOf(traceOf(*analysis, "scaled_dot_product_attention_2")), "FLASH");
        Progress progress;
        const std::vector<Fix> fixes = planFixes(*analysis, progress);
        QCOMPARE(fixes.size(), 2U);
        VERIFY_HOLDS(fixes[0].code.back(), "repeat_interleave");
        VERIFY_HOLDS(fixes[1].code.back(), "contiguous");
        QCOMPARE(fixes[1].result->summary.fellBack, 0U);
        QCOMPARE(analysed(exported("attention.pt2", Json().set("device", "cuda")))->summary.fellBack, 1U);
    }

    void anExportSurvivesAsAGraphFile() {
        for (const char* name : {"regions.pt2", "attention.pt2", "shifted.pt2"}) {
            const Document document = exported(name);
            QVERIFY(analysed(documentOf(pasted(graphFileText(document))))->summary == analysed(document)->summary);
        }
    }

    void aTraceShowsWhatRanAndWhy() {
        const auto analysis = analysed(exported("trace.json"));
        COMPARE_TEXT(backendOf(traceOf(*analysis, "step/conv2d ×1")), "NATIVE");
        COMPARE_TEXT(backendOf(traceOf(*analysis, "step/conv2d ×2")), "ONEDNN");
        COMPARE_TEXT(stateOf(*analysis, "matmul/_to_copy ×1"), "bfloat16:DefaultFormat");
        QCOMPARE(analysis->summary.differsFromRecord + analysis->summary.unknown, 0U);
        VERIFY_HOLDS(findProblems(*analysis).at(0).cause, "FLASH refuses: it has no dropout");
    }

    void aTraceKeepsRareDTypes() {
        const auto analysis = analysed(
            documentOf(pasted(withDoubleQuotes("{'schemaVersion': 1, 'traceEvents': [{'ph': 'X', 'cat': 'cpu_op', "
                                               "'name': 'aten::_to_copy', 'ts': 0, 'dur': 9, "
                                               "'args': {'Input type': ['short unsigned int', 'Scalar'], 'Input Dims': "
                                               "[[2], []], 'Concrete Inputs': ['', '29']}}]}"))));
        const Graph& graph = analysis->graph;
        QCOMPARE(graph.typeOf({graph.sources().at(0)}).dtype, DType::UInt16);
        QCOMPARE(graph.typeOf({graph.ops().at(0)}).dtype, DType::UInt64);
    }

    void aDevicesTraceIsTimedByItsKernels() {
        const Document document = documentOf(pasted(withDoubleQuotes(
            "{'schemaVersion': 1, 'deviceProperties': [{'computeMajor': 8, 'computeMinor': 6}], 'traceEvents': ["
            "{'ph': 'X', 'cat': 'cpu_op', 'name': 'aten::linear', 'ts': 0, 'dur': 9, 'args': {'External id': 1}},"
            "{'ph': 'X', 'cat': 'cpu_op', 'name': 'aten::addmm', 'ts': 1, 'dur': 5, 'args': {'External id': 2}},"
            "{'ph': 'X', 'cat': 'cuda_runtime', 'name': 'cudaLaunchKernel', 'ts': 2, 'dur': 1, 'args': {'External id': "
            "2}},"
            "{'ph': 'X', 'cat': 'kernel', 'name': 'gemm', 'tid': 7, 'ts': 20, 'dur': 300, 'args': {'External id': "
            "2}}]}")));
        COMPARE_TEXT(document.target.options.dump(), Json().set("device", "cuda").set("capability", "8.6").dump());
        QCOMPARE(document.profile->microseconds.at("linear ×1"), 300.0);
    }

    void aBadArchiveIsRefusedWithItsCause() {
        const std::string whole = dataFile("pytorch/shifted.pt2");
        const auto refusalOf = [](std::string bytes) {
            return errorOf([&] { documentOf(Input::fromBytes("m.pt2", bytes)); });
        };
        VERIFY_HOLDS(refusalOf(whole.substr(0, whole.size() - 30)), "the archive is cut off");
        QCOMPARE(beginningsThatOpen(whole, 37), 0U);
        VERIFY_HOLDS(refusalOf("\x80\x02\x8A\x0A\x6C\xFC\x9C\x46\xF9\x20"), "a pickle");

        // The index says that the graph unpacks to 800 MB.
        std::string huge = whole;
        constexpr std::size_t kSizeBeforeName = 22;
        huge.replace(huge.rfind("archive/models/model.json") - kSizeBeforeName, 4, std::string("\0\0\0\x30", 4));
        VERIFY_HOLDS(refusalOf(huge), "it unpacks to 805 MB");
    }
};

KERNELSCOPE_SUITE(PytorchTest)
#include "pytorch_test.moc"
