#include <QTest>

#include "engine/analysis/explanation.h"
#include "engine/base/text.h"
#include "tests/engine/small_graphs.h"
#include "tests/support/suites.h"
#include "tests/support/text_checks.h"

using namespace kernelscope;
using namespace kernelscope::testing;

class AscendGraphTest : public QObject {
    Q_OBJECT

    // A float32 value goes from a kernel that gives `from` to one that takes `to`.
    static std::string between(std::string_view from, std::string_view to, const char* shape = "[2, 16, 8, 8]") {
        return stepsInto(*GraphText()
                              .source("x", "input", "float32", shape)
                              .node("a", "A", "x", "float32", shape)
                              .node("b", "B", "a", "float32", shape)
                              .kernels("A", {fmt::format("TBE float32 -> {}", from)})
                              .kernels("B", {fmt::format("TBE {} -> float32", to)})
                              .analysis(),
                         "b");
    }

    static std::string fused(std::string_view nodes, std::string_view params, std::string_view output,
                             std::string_view sources = "") {
        return fmt::format("'body': {{'params': [{}], 'sources': [{}], 'outputs': ['{}'], 'nodes': [{}]}}", params,
                           sources, output, nodes);
    }

    static const Selection& bodyOf(const Analysis& analysis) {
        return *analysis.decision(analysis.graph.find("f")).body;
    }

private slots:
    void edgesGetOnlyTheStepsThatDoNotCancel() {
        COMPARE_TEXT(between("float16:NC1HWC0", "float16:NC1HWC0"), "");
        COMPARE_TEXT(between("float16:NCHW", "float16:ND"), "");
        COMPARE_TEXT(between("float16:NC1HWC0", "float32:NC1HWC0"), "Cast f16→f32");
        COMPARE_TEXT(between("float16:NC1HWC0", "float16:FracZ"),
                     "Cast f16→f32, TransData NC1HWC0→Default, TransData Default→FracZ, Cast f32→f16");
        COMPARE_TEXT(between("float32:NC1HWC0", "float32", "[16]"), "");
    }

    void helperStepsAreShownButNotCounted() {
        COMPARE_TEXT(between("float32", "float32:C1HWNCoC0"), "Transpose Default→HWCN, TransData HWCN→C1HWNCoC0");
        COMPARE_TEXT(between("float32:NC1HWC0", "float32", "[4, 16]"), "TransData NC1HWC0→Default, Reshape");
        COMPARE_TEXT(between("float32:FRACTAL_NZ", "float32", "[4, 16]"), "TransData FRACTAL_NZ→Default");
    }

    void readersShareEqualSteps() {
        const auto analysis = GraphText()
                                  .source("x", "input", "float32", "[1, 3, 224, 224]")
                                  .node("a", "A", "x", "float32")
                                  .node("b", "B", "x", "float32")
                                  .kernels("A", {"TBE float16:NC1HWC0 -> float32"})
                                  .kernels("B", {"TBE float32:NC1HWC0 -> float32"})
                                  .analysis();
        QCOMPARE(analysis->summary.transData, 1U);
        QCOMPARE(analysis->summary.casts, 1U);
        constexpr std::int64_t kPlane = 224 * 224;
        QCOMPARE(analysis->summary.convertedBytes, (3 + 16) * kPlane * 4 + 16 * kPlane * (4 + 2));
    }

    void pynativeLeavesAnOutputInItsFormat() {
        const auto analysis = GraphText("ascend", "'mode': 'pynative'")
                                  .source("x", "input", "float32")
                                  .node("a", "A", "x", "float32")
                                  .kernels("A", {"TBE float32 -> float16:NC1HWC0"})
                                  .analysis();
        QCOMPARE(analysis->summary.transData, 0U);
        QCOMPARE(analysis->summary.casts, 1U);
    }

    void anUpdateGoesStraightToItsWeight() {
        const auto analysis = GraphText()
                                  .source("w", "weight", "float32")
                                  .node("update", "U", "w", "float32")
                                  .node("end", "E", "update", "")
                                  .kernels("U", {"TBE float32:FracZ -> float32:NC1HWC0 ref"})
                                  .kernels("E", {"TBE float32:NC1HWC0 ->"})
                                  .analysis();
        QCOMPARE(analysis->conversions.size(), 1U);
        COMPARE_TEXT(labelOf(analysis->conversions[0].step), "TransData NC1HWC0→FracZ");
    }

    void deviceShapesArePadded() {
        const auto shapeIn = [](const Shape& shape, const char* port, const char* policy = "ascend") {
            const auto padded = findPolicy(policy).deviceShape(shape, *parsePort(port));
            return padded ? toText(*padded) : "none";
        };
        COMPARE_TEXT(shapeIn({1, 3, 224, 224}, "float16:NC1HWC0"), "[1, 1, 224, 224, 16]");
        COMPARE_TEXT(shapeIn({64, 3, 7, 7}, "float16:FracZ"), "[49, 4, 16, 16]");
        COMPARE_TEXT(shapeIn({1, 32, 3, 3}, "float16:C1HWNCoC0"), "[2, 3, 3, 1, 16, 16]");
        COMPARE_TEXT(shapeIn({1, 1000}, "float16:FRACTAL_NZ"), "[63, 1, 16, 16]");
        COMPARE_TEXT(shapeIn({20}, "float16:NC1HWC0"), "[1, 2, 1, 1, 16]");
        COMPARE_TEXT(shapeIn({20}, "float16:FRACTAL_NZ"), "none");
        COMPARE_TEXT(shapeIn({1, 40, 2, 2}, "int8:NC1HWC0", "ascend-1.10"), "[1, 2, 2, 2, 32]");
    }

    void aGraphKernelGivesFreshWeightsTheVotedFormat() {
        const auto analysis = GraphText()
                                  .source("x", "input", "float16", "[2, 16, 8, 8]", "'device': 'float16:NC1HWC0'")
                                  .source("w", "weight", "float16")
                                  .node("f", "GraphKernel", "x w", "float16", "[2, 16, 8, 8]",
                                        fused("{'name': 'm', 'op': 'Mul', 'inputs': ['a', 'b']}", "'a', 'b'", "m"))
                                  .analysis();
        COMPARE_TEXT(signatureOf(*traceOf(*analysis, "f").selectedKernel()), "f16 NC1HWC0, f16 NC1HWC0 -> f16 NC1HWC0");
        COMPARE_TEXT(stateOf(*analysis, "w"), "float16:NC1HWC0");
        QVERIFY(!traceOf(*analysis, "f").counts(0));
        COMPARE_TEXT(bodyOf(*analysis).trace(bodyOf(*analysis).order[0]).selectedKernel()->backend.view(), "AKG");
    }

    void aFreshVectorMakesAGraphKernelGiveUpFractalNz() {
        const auto analysis = GraphText()
                                  .source("x", "input", "float16", "[32, 32]", "'device': 'float16:FRACTAL_NZ'")
                                  .source("w", "weight", "float16", "[32]")
                                  .node("f", "GraphKernel", "x w", "float16", "[32, 32]",
                                        fused("{'name': 'm', 'op': 'Mul', 'inputs': ['a', 'b']}", "'a', 'b'", "m"))
                                  .analysis();
        COMPARE_TEXT(signatureOf(*traceOf(*analysis, "f").selectedKernel()), "f16, ? -> f16");
    }

    void aSumOfFractalNzIsFollowedByEquivFormat() {
        const std::string nodes =
            "{'name': 's', 'op': 'ReduceSum', 'inputs': ['a'], 'outputs': [{'dtype': 'float16', 'shape': [32]}]}";
        const auto analysis = GraphText()
                                  .source("x", "input", "float16", "[32, 32]", "'device': 'float16:FRACTAL_NZ'")
                                  .node("f", "GraphKernel", "x", "float16", "[32]", fused(nodes, "'a'", "s"))
                                  .kernels("ReduceSum", {"AKG float16:FRACTAL_NZ -> float16:FRACTAL_NZ"})
                                  .kernels("EquivFormat", {"AKG float16:FRACTAL_NZ -> float16"})
                                  .analysis();
        QCOMPARE(bodyOf(*analysis).order.size(), 2U);
        COMPARE_TEXT(stateOf(*analysis, "f"), "float16:DefaultFormat");
    }

    void fixPrecisionActsInsideAGraphKernel() {
        const std::string nodes =
            "{'name': 'm', 'op': 'Mul', 'inputs': ['a', 'c'], 'attrs': {'fix_precision': 'float32'}}, {'name': 'n', "
            "'op': 'Mul', 'inputs': ['m', 'c']}";
        const std::string constant = "{'name': 'c', 'kind': 'constant', 'dtype': 'float16', 'shape': [1]}";
        const auto analysis =
            GraphText()
                .source("x", "input", "float16")
                .node("f", "GraphKernel", "x", "float16", "[2, 16, 8, 8]", fused(nodes, "'a'", "n", constant))
                .analysis();
        const Selection& body = bodyOf(*analysis);
        COMPARE_TEXT(signatureOf(*body.trace(body.order[0]).selectedKernel()), "f32, f32 -> f32");
        COMPARE_TEXT(signatureOf(*body.trace(body.order[1]).selectedKernel()), "f16, f16 -> f16");
        QCOMPARE(body.state(body.graph[body.order[0]].inputs[1]).dtype, DType::Float32);
        QCOMPARE(body.state(body.graph[body.order[1]].inputs[1]).dtype, DType::Float16);
    }

    void anUnmatchedBodyNodeFailsItsGraphKernel() {
        const auto analysis = GraphText()
                                  .source("x", "input", "float64")
                                  .node("f", "GraphKernel", "x", "float64", "[4]",
                                        fused("{'name': 'm', 'op': 'Mul', 'inputs': ['a', 'a']}", "'a'", "m"))
                                  .analysis();
        COMPARE_TEXT(traceOf(*analysis, "f").verdict.why.rule->id, "ascend.graph-kernel-unmatched");
        QVERIFY(analysis->summary.fails());
    }

    void release110ReducesInt64AndKeepsAWeightsDType() {
        for (const auto& [options, state] :
             {std::pair("", "int64:FRACTAL_Z"), {"'loop_sink': false", "int64:DefaultFormat"}}) {
            const auto analysis = GraphText("ascend-1.10", options)
                                      .source("w", "weight", "int64")
                                      .node("n", "Op", "w", "int64")
                                      .kernels("Op", {"TBE int32:FRACTAL_Z -> int32:NC1HWC0"})
                                      .analysis();
            QCOMPARE(traceOf(*analysis, "n").verdict.status, Status::Reduced);
            QCOMPARE(traceOf(*analysis, "n").counts(0), std::vector({0, 0, 1, 0, 0}));
            COMPARE_TEXT(stateOf(*analysis, "w"), state);
        }
    }

    void release110ReachesAWeightThroughItsCast() {
        const auto analysis = GraphText("ascend-1.10")
                                  .source("w", "weight", "float32")
                                  .node("cast", "Cast", "w", "float16")
                                  .node("n", "Op", "cast", "float16")
                                  .kernels("Op", {"TBE float16:FRACTAL_Z -> float16"})
                                  .analysis();
        COMPARE_TEXT(signatureOf(*traceOf(*analysis, "cast").selectedKernel()), "f32 FRACTAL_Z -> f16 FRACTAL_Z");
        COMPARE_TEXT(stateOf(*analysis, "w"), "float32:FRACTAL_Z");
        QCOMPARE(analysis->summary.transData, 0U);
    }

    void release110MarksAnAssignedWeightAsAFeatureMap() {
        const auto analysis = GraphText("ascend-1.10")
                                  .source("x", "input", "float32")
                                  .source("w", "weight", "float32", "[2, 16, 8, 8]", "'device': 'float32'")
                                  .node("early", "Op", "w", "float32")
                                  .node("assign", "Assign", "w x", "float32")
                                  .kernels("Op", {"TBE float32 -> float32"})
                                  .analysis();
        QCOMPARE(traceOf(*analysis, "early").counts(0)->front(), 10);
    }

    void release110TakesFixedFormatsAfterTheChoice() {
        const auto analysis = GraphText("ascend-1.10")
                                  .source("x", "input", "float32")
                                  .node("n", "Op", "x", "float32", "[2, 16, 8, 8]",
                                        "'attrs': {'fixed_input_format': ['NHWC'], 'fixed_output_format': ['HWCN']}")
                                  .kernels("Op", {"TBE float32 -> float32"})
                                  .analysis();
        COMPARE_TEXT(signatureOf(*traceOf(*analysis, "n").selectedKernel()), "f32 NHWC -> f32 HWCN");
    }
};

KERNELSCOPE_SUITE(AscendGraphTest)
#include "ascend_graph_test.moc"
