#include <QTest>

#include "tests/engine/policies/framework_graphs.h"
#include "tests/support/suites.h"

using namespace kernelscope;
using namespace kernelscope::testing;

namespace {

FrameworkGraph graphWith(std::string_view dtype) {
    return FrameworkGraph("mindspore-cpu-2").source("x", "input", dtype);
}

Trace traceOfN(const FrameworkGraph& graph) { return traceOf(*graph.analysed(), "n"); }

}  // namespace

class MindSporeCpu2Test : public QObject {
    Q_OBJECT
private slots:
    void theStrictPassComesBeforeAnEarlierLooseFit() {
        const Trace trace = traceOfN(graphWith("float64")
                                         .node("n", "Op", "x", "float64")
                                         .kernel("Op", "CPU float32 -> float32")
                                         .kernel("Op", "CPU float64 -> float64"));
        QCOMPARE(trace.verdict.selected, 1U);
        QCOMPARE(trace.verdict.why.rule->id, "mindspore-cpu-2.strict");
    }

    void aFloat64OpSilentlyRunsInFloat32WithACastForEachReader() {
        const auto analysis = graphWith("float64")
                                  .source("w", "weight", "float64")
                                  .node("a", "Conv2D", "x w", "float64")
                                  .node("b", "Conv2D", "a w", "float64")
                                  .output("b")
                                  .analysed();
        QCOMPARE(traceOf(*analysis, "a").verdict.status, Status::Reduced);
        QCOMPARE(traceOf(*analysis, "a").verdict.why.rule->id, "mindspore-cpu-2.loose");
        QCOMPARE(conversionsText(*analysis), "Cast x f32, Cast w f32, Cast w f32, Cast b f64");
        QCOMPARE(analysis->state({analysis->graph.find("w")}).dtype, DType::Float64);
    }

    void theLoosePassTakesTheFirstWithEqualOutputsElseTheLast() {
        const auto withOutput = [](std::string_view dtype) {
            return traceOfN(graphWith("int16")
                                .node("n", "Op", "x", dtype)
                                .kernel("Op", "CPU int32 -> bool")
                                .kernel("Op", "CPU int32 -> int32")
                                .kernel("Op", "CPU int8 -> int8"));
        };
        QCOMPARE(withOutput("bool").verdict.selected, 0U);
        QCOMPARE(withOutput("bool").verdict.status, Status::Raised);
        QCOMPARE(withOutput("int16").verdict.selected, 1U);
        QCOMPARE(withOutput("int16").verdict.decidedBy->rule->id, "mindspore-cpu-2.last-fit");
    }

    void equalInputsWithOtherOutputsSpareTheLoosePass() {
        const Trace trace = traceOfN(graphWith("float64")
                                         .node("n", "Op", "x", "int64")
                                         .kernel("Op", "CPU float32 -> int64")
                                         .kernel("Op", "CPU float64 -> int32"));
        QCOMPARE(trace.verdict.selected, 1U);
        QCOMPARE(trace.verdict.why.rule->id, "mindspore-cpu-2.other-output");
    }

    void castNeverGetsTheLoosePass() {
        const Trace trace =
            traceOfN(graphWith("float64").node("n", "Cast", "x", "int32").kernel("Cast", "CPU float32 -> int32"));
        QCOMPARE(trace.verdict.status, Status::Unmatched);
        QCOMPARE(ruleIds(trace.notes), "mindspore-cpu-2.cast-is-strict");
    }

    void aFailureNamesThePortAndWhatItTakes() {
        const Trace trace = traceOfN(graphWith("bfloat16").node("n", "Softmax", "x", "bfloat16"));
        QCOMPARE(describe(trace.verdict.why),
                 "no CPU kernel of Softmax takes bfloat16 at input 0, only float16, float32 or float64");
    }

    void formerAttributesMayBeOperandsOrAttributes() {
        const Trace attributes = traceOfN(graphWith("float32").node("n", "MatMul", "x x", "float32"));
        QCOMPARE(signatureOf(*attributes.selectedKernel()), "f32, f32 -> f32");
        QVERIFY(attributes.assumptions.empty());
        const Trace operands =
            traceOfN(graphWith("float32").source("t", "scalar", "bool", 0).node("n", "MatMul", "x x t t", "float32"));
        QCOMPARE(signatureOf(*operands.selectedKernel()), "f32, f32, bool, bool -> f32");
    }

    void missingIntegerTensorsAreAnAssumption() {
        const Trace trace = traceOfN(graphWith("float32").node("n", "Slice", "x", "float32"));
        QCOMPARE(trace.verdict.status, Status::Exact);
        const Trace padded = traceOfN(graphWith("float32").node("n", "PadV3", "x", "float32"));
        QCOMPARE(ruleIds(padded.assumptions), "mindspore-cpu-2.attribute-inputs");
    }

    void allSameRepeatsEachDeclaredTensor() {
        const Trace trace = traceOfN(
            graphWith("float32").source("i", "input", "int32").node("n", "DynamicStitch", "i i x x", "float32"));
        QCOMPARE(signatureOf(*trace.selectedKernel()), "i32, i32, f32, f32 -> f32");
    }

    void aSkipCheckOpTakesAnyDTypes() {
        QCOMPARE(traceOfN(graphWith("complex64").node("n", "Print", "x x", "int32")).verdict.why.rule->id,
                 "mindspore-cpu-2.skips-check");
    }

    void anOpThatIsRewrittenIsNoFailureButAnAssumption() {
        const Trace trace = traceOfN(graphWith("float32").node("n", "SiLU", "x", "float32"));
        QCOMPARE(trace.verdict.why.rule->id, "mindspore-cpu-2.expanded");
        QCOMPARE(ruleIds(trace.assumptions), "mindspore-cpu-2.parts-fit");
    }

    void anUnknownDTypeFitsAnyPortAsAnAssumption() {
        const Trace trace = traceOfN(graphWith("unknown").node("n", "ReLU", "x", "unknown"));
        QCOMPARE(trace.verdict.status, Status::Exact);
        QCOMPARE(ruleIds(trace.assumptions), "mindspore-cpu.unknown-dtype");
    }
};

KERNELSCOPE_SUITE(MindSporeCpu2Test)
#include "mindspore_cpu_2_test.moc"
