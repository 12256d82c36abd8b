// Whether each model here loads was seen in the wheels of the releases that are named.
#include <QTest>

#include "engine/base/text.h"
#include "engine/catalog.h"
#include "engine/framework.h"
#include "engine/retarget.h"
#include "tests/engine/answer_text.h"
#include "tests/engine/onnx/onnx_text.h"
#include "tests/engine/small_graphs.h"
#include "tests/support/suites.h"
#include "tests/support/test_files.h"
#include "tests/support/text_checks.h"

using namespace kernelscope;
using namespace kernelscope::testing;

namespace {

std::shared_ptr<const Analysis> under(std::string_view registry, std::string_view graph, int opset = 17,
                                      Json options = {}) {
    return analysed(retarget(readBytes(onnxBytes(graph, opset)),
                             {.registry = std::string(registry), .options = std::move(options)}));
}

Json providers(std::string_view names) { return Json().set("providers", names); }

constexpr auto kRelu = "g (float[4] x) => (float[4] y) { y = Relu(x) }";

}  // namespace

class OnnxRuntimeReleasesTest : public QObject {
    Q_OBJECT
private slots:
    void everyMinorReleaseHasARegistryForTheCpuAndOneForCuda() {
        QCOMPARE(builtInRegistries(*policyNamed("onnxruntime")).size(), 36U);
        for (int minor = 15; minor <= 32; ++minor) {
            const auto cpu = under(fmt::format("onnxruntime-1.{}", minor), kRelu);
            const auto cuda = under(fmt::format("onnxruntime-gpu-1.{}", minor), kRelu, 17, providers("cuda"));
            QVERIFY(cpu->registry->info.version.starts_with(fmt::format("1.{}.", minor)));
            COMPARE_TEXT(traceOf(*cpu, "Relu_0").selectedKernel()->backend.view(), "CPU");
            COMPARE_TEXT(traceOf(*cuda, "Relu_0").selectedKernel()->backend.view(), "CUDA");
        }
    }

    void anAnswerNamesTheReleaseFromWhichTheNodeRuns() {
        constexpr auto kCos = "g (double[4] x) => (double[4] y) { y = Cos(x) }";
        VERIFY_HOLDS(answerOf(*under("onnxruntime-1.20", kCos)), "From ONNX Runtime 1.29 on, this runs on CPU");
        QVERIFY(under("onnxruntime-1.28", kCos)->summary.fails());
        QVERIFY(!under("onnxruntime-1.29", kCos)->summary.fails());
    }

    void anOpsetPastTheReleasesLastIsRefused() {
        QVERIFY(!under("onnxruntime-1.17", kRelu, 20)->summary.fails());
        const auto analysis = under("onnxruntime-1.17", kRelu, 21);
        QCOMPARE(analysis->summary.refused, 1U);
        VERIFY_HOLDS(answerOf(*analysis), "stops at opset 20. From ONNX Runtime 1.18 on, such a model is read");
    }

    void anIrVersionPastTheReleasesLastIsRefused() {
        const auto answerAt = [](int version) {
            return answerOf(*under("onnxruntime-1.17", kRelu, 17, Json().set("ir_version", version)));
        };
        COMPARE_TEXT(answerAt(9), "");
        VERIFY_HOLDS(answerAt(10), "stops at IR version 9. From ONNX Runtime 1.18 on");
    }

    void whatTheRuntimeRefusesIsRefused() {
        constexpr auto kCases = std::to_array<std::pair<std::string_view, std::string_view>>({
            {"g (float[4] x) => (float[8] y) { y = Concat(x, x) }", "needs the attribute axis"},
            {"g (float[4] x) => (any y) { y = Unsqueeze <axes = [0]> (x) }", "needs input 1"},
            {"g (float[4] x) => (float[4] y) { y = Relu <alpha = 1.0> (x) }", "has no attribute alpha"},
            {"g (float[2, 3] x) => (any y) { y = MatMul(x, x) }", "does not fit its shapes"},
            {"g (complex128[4] x) => (any y) { y = Identity(x) }", "holds no tensor of that dtype"},
            {"g (float[1, 3, 2] x, float[1, 4, 2] w, float[1, 4, 4] r) => (any y) {"
             "y = RNN <hidden_size = 4, layout = 1> (x, w, r) }",
             "refuses layout = 1"},
            {"g (float[3] x) => (any y) { y = Softmax <axis = 1> (x) }", "no axis 1"},
            {"g (float[2, 3] x) => (any y) <int64[1] a = {0}> { y = Squeeze(x, a) }", "axis 0 of [2, 3] is not 1"},
            {"g (float[5] x) => (any y) <int64[2] a = {1, 1}> { y, z = Split(x, a) }", "do not add up to 5"},
            {"g (float[2, 3] x) => (any y) <int64[1] a = {7}> { y = Tile(x, a) }", "a repeat for each axis"},
            {"g (float[2, 3] x) => (any y) <float[1] a = {2}> { y = Resize(x, , a) }", "its scales do not suit"},
            {"g (float[2] x) => (any y) <int64[1] k = {7}> { y, i = TopK(x, k) }", "no 7 largest of 2"},
            {"g (float[4] x) => (float16[4] y) { y = Relu(x) }", "declared float16, but the op gives float32"},
        });
        for (const auto& [graph, says] : kCases) {
            const auto analysis = under("", graph);
            QCOMPARE(analysis->summary.refused, 1U);
            VERIFY_HOLDS(answerOf(*analysis), says);
        }
    }

    void aClashInAFunctionFailsItsCaller() {
        const auto analysis = under("", R"(g (float[2, 3] x) => (any y) { y = local.Square(x) }
            <domain: "local", opset_import: ["" : 17]> Square (a) => (b) { b = MatMul(a, a) })");
        QVERIFY(analysis->summary.fails());
    }

    void aClashThatTheRuntimeMayMissIsAWarning() {
        for (const std::string_view graph :
             {"g (float[6] x) => (any y) <int64[1] s = {7}> { y = Reshape(x, s) }",
              "g (bool c, float[2, 3] x) => (any y) { y = If <then_branch = t () => (any a) { a = MatMul(x, x) },"
              "else_branch = e () => (any b) { b = Relu(x) }> (c) }"}) {
            const auto analysis = under("", graph);
            QVERIFY(!analysis->summary.fails());
            VERIFY_HOLDS(answerOf(*analysis), "otherwise fails when this node runs");
        }
    }

    void ceilModeHoldsUnderValidPaddingToo() {
        const auto analysis = under("", R"(g (float[1, 1, 5] x) => (any y) {
            y = MaxPool <kernel_shape = [2], strides = [2], auto_pad = "VALID", ceil_mode = 1> (x) })");
        COMPARE_TEXT(outputTypesOf(*analysis), "float32 [1, 1, 3]");
    }

    void noUpgradeIsPromisedForAFloat16ThatIsOnlyAnOutput() {
        const auto analysis =
            under("onnxruntime-1.18", "g (float[4] x) => (any y) { y = RandomNormalLike <dtype = 10> (x) }");
        QVERIFY(analysis->summary.fails());
        QVERIFY(answerOf(*analysis).find("upgrade") == std::string::npos);
    }

    void aWrongDeclaredShapeIsNoRefusal() {
        QVERIFY(!under("", "g (float[4] x) => (float[5] y) { y = Relu(x) }")->summary.fails());
    }

    void aLossIsExpandedAsItsAttributesSay() {
        const auto opsOf = [](std::string_view attributes) {
            const auto analysis = under("", fmt::format("g (float[3, 5] x, int64[3] t) => (any y) {{"
                                                        "y = NegativeLogLikelihoodLoss {} (x, t) }}",
                                                        attributes));
            const Selection& body = *analysis->decision(analysis->graph.ops().front()).body;
            return body.graph[body.order.back()].op.str();
        };
        COMPARE_TEXT(opsOf(R"(<reduction = "sum">)"), "ReduceSum");
        COMPARE_TEXT(opsOf(""), "ReduceMean");
        COMPARE_TEXT(opsOf("<ignore_index = 1>"), "Div");
    }

    void aMapInputIsAllowed() {
        const auto analysis = analysed(readGraph(
            "{'kernelscope_graph': 1, 'target': {'policy': 'onnxruntime', 'opsets': {'': 17, 'ai.onnx.ml': 3}},"
            "'sources': [{'name': 'x', 'kind': 'input', 'dtype': 'map(int64,tensor(float))'}],"
            "'nodes': [{'name': 'n', 'op': 'CastMap', 'domain': 'ai.onnx.ml', 'inputs': ['x'],"
            "'outputs': [{'dtype': 'float32'}]}]}"));
        QCOMPARE(traceOf(*analysis, "n").verdict.status, Status::Exact);
    }

    void aProviderWithoutARegistryIsUnknownAndNeverJudgedByCuda() {
        const auto analysis = under("", kRelu, 17, providers("coreml,cpu"));
        QCOMPARE(analysis->summary.count(Status::Unknown), 1U);
        QVERIFY(!analysis->summary.fails());
        VERIFY_HOLDS(answerOf(*analysis), "What CoreML takes is unknown");
        QVERIFY(answerOf(*analysis).find("CUDA") == std::string::npos);
    }

    void aProviderThatIsAskedFirstStillTakesItsNodes() {
        QCOMPARE(under("", kRelu, 17, providers("cuda,tensorrt,cpu"))->summary.count(Status::Exact), 1U);
        QCOMPARE(under("", kRelu, 17, providers("tensorrt,cuda,cpu"))->summary.count(Status::Unknown), 1U);
    }

    void oneCustomOpLeavesItsReadersUnknown() {
        const auto analysis = under("", "g (float[4] x) => (any y) { a = local.Blur(x)  y = Relu(a) }");
        QCOMPARE(analysis->summary.count(Status::Unmatched), 1U);
        QCOMPARE(traceOf(*analysis, "Relu_1").verdict.status, Status::Unknown);
        VERIFY_HOLDS(answerOf(*analysis), "register_custom_ops_library");
    }

    void aModelSavedForAnotherProviderIsToldSo() {
        const auto analysis = under("onnxruntime-1.22", "g (float[4] x) => (float[4] y) { y = MemcpyToHost(x) }");
        VERIFY_HOLDS(answerOf(*analysis), "Open it with the same provider, or use the original model");
    }

    void convIntegerIsExactButSlow() {
        const auto analysis =
            under("", "g (uint8[1, 1, 4, 4] x, uint8[1, 1, 1, 1] w) => (any y) { y = ConvInteger(x, w) }");
        QCOMPARE(analysis->summary.count(Status::Exact), 1U);
        VERIFY_HOLDS(answerOf(*analysis), "ConvInteger is slow");
    }

    void signedWeightsAreQuantisedAgainNotCast() {
        const std::string answer = answerOf(*under(
            "onnxruntime-1.22", "g (uint8[1, 1, 4, 4] x, int8[1, 1, 1, 1] w) => (any y) { y = ConvInteger(x, w) }"));
        VERIFY_HOLDS(answer, "weight_type=QuantType.QUInt8");
        VERIFY_HOLDS(answerOf(*under("onnxruntime-1.18",
                                     "g (int8[2, 2] x, uint8[2, 2] w) => (any y) { y = MatMulInteger(x, w) }")),
                     "activation_type=QuantType.QUInt8");
        VERIFY_HOLDS(answer, "From ONNX Runtime 1.24 on");
    }

    void aSquareForAMeanMayOverflowOnlyInFloat16() {
        const auto answerFor = [](std::string_view dtype) {
            return answerOf(
                *under("", fmt::format("g ({}[4] x) => (any y) {{ s = Mul(x, x)  y = ReduceMean(s) }}", dtype)));
        };
        VERIFY_HOLDS(answerFor("float16"), "Mul may overflow float16 once it leaves the CPU");
        COMPARE_TEXT(answerFor("float"), "");
    }

    void aCopyHasItsOwnCause() {
        const auto analysis =
            under("onnxruntime-gpu-1.22", "g (float[4] x) => (float[4] y) { a = Relu(x)  b = Acos(a)  y = Relu(b) }",
                  17, providers("cuda"));
        const std::vector<Problem> problems = findProblems(*analysis);
        QCOMPARE(problems.size(), 3U);
        for (const Problem& copy : std::span(problems).subspan(1)) VERIFY_HOLDS(copy.cause, "between host and device");
    }

    void anOrtModelReadsAsTheModelThatItWasSavedFrom() {
        const auto open = [](std::string_view name) {
            return analysed(readBytes(fileBytes(sourcePath("tests/data/onnx") / name)));
        };
        const auto saved = open("loop.ort"), original = open("loop.onnx");
        // The runtime saves the Casts that it inserted.
        QCOMPARE(saved->summary.count(Status::Exact), original->summary.ops() + original->summary.casts);
        QCOMPARE(saved->graph.subgraphs.size(), original->graph.subgraphs.size());
        COMPARE_TEXT(outputTypesOf(*saved), outputTypesOf(*original));
    }

    void aCutOffOrtModelIsRefused() {
        const std::string bytes = fileBytes(sourcePath("tests/data/onnx/loop.ort"));
        for (std::size_t size = 8; size < bytes.size() / 2; size += 37)
            VERIFY_HOLDS(refusalOf(bytes.substr(0, size), "m.ort"), "m.ort: this .ort model is damaged or cut off");
    }
};

KERNELSCOPE_SUITE(OnnxRuntimeReleasesTest)
#include "onnxruntime_releases_test.moc"
