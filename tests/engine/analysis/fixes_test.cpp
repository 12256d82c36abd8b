#include <QTest>

#include "engine/analysis/fixes.h"
#include "engine/analysis/optimum.h"
#include "engine/reports/change_reports.h"
#include "tests/engine/onnx/onnx_text.h"
#include "tests/engine/small_graphs.h"
#include "tests/support/suites.h"
#include "tests/support/text_checks.h"

using namespace kernelscope;
using namespace kernelscope::testing;

class FixesTest : public QObject {
    Q_OBJECT

    static std::vector<Fix> planFor(const Document& document) {
        Progress progress;
        return planFixes(*analysed(document), progress);
    }

    static std::int64_t costOf(const Analysis& analysis) {
        return analysis.summary.convertedBytes + analysis.summary.unsizedConversions;
    }

    // Tries every pin on every op in turn, through the real policy.
    static std::int64_t bruteForce(const Analysis& baseline, const Analysis& current, std::size_t position) {
        if (position == baseline.order.size()) return costOf(current);
        const NodeId op = baseline.order[position];
        const Trace& trace = current.trace(op);
        std::int64_t best = bruteForce(baseline, current, position + 1);
        if (trace.verdict.selected &&
            !isNoLessPrecise(trace.query, *trace.selectedKernel(), *baseline.trace(op).selectedKernel()))
            best = INT64_MAX;
        for (const std::size_t candidate : current.policy->alternatives(trace)) {
            if (candidate == trace.verdict.selected ||
                !isNoLessPrecise(trace.query, trace.candidates[candidate].kernel, *baseline.trace(op).selectedKernel()))
                continue;
            Progress progress;
            best = std::min(
                best, bruteForce(baseline, *whatIf(current, std::vector<Edit>{edit::SetPin{op, candidate}}, progress),
                                 position + 1));
        }
        return best;
    }

private slots:
    void aFloat64InputIsMendedAtItsSource() {
        const std::vector<Fix> plan = planFor(readSample("no-kernel"));
        QCOMPARE(plan.size(), 1U);
        COMPARE_TEXT(plan[0].title, "Make the input x and the constant two float32");
        COMPARE_TEXT(plan[0].code[0], "x = mindspore.Tensor(x.asnumpy(), mindspore.float32)");
        VERIFY_HOLDS(plan[0].whereRun, "nor on Ascend");
        VERIFY_HOLDS(plan[0].risk, "float64 to float32 rounds");
        QVERIFY(!plan[0].result->summary.fails());
    }

    void anEqualAfterArgmaxComparesInInt32() {
        const std::vector<Fix> plan = planFor(readSample("argmax-equal"));
        QCOMPARE(plan.size(), 1U);
        const Analysis& fixed = *plan[0].result;
        QCOMPARE(fixed.graph.ops().size(), 2U);
        QCOMPARE(fixed.summary.fellBack, 0U);
        COMPARE_TEXT(signatureOf(*traceOf(fixed, "equal").selectedKernel()), "i32, i32 -> bool");
    }

    void aSymptomGetsCastsWhereTheCauseIsNeededElsewhere() {
        const auto text = GraphText()
                              .source("x", "input", "int64")
                              .node("needs", "Needs", "x", "int64")
                              .node("lacks", "Lacks", "x", "int64")
                              .kernels("Needs", {"TBE int64 -> int64"})
                              .kernels("Lacks", {"TBE int16 -> int16"})
                              .kernels("Cast", {"TBE int64 -> int32", "TBE int32 -> int16", "TBE int16 -> int64"});
        const std::vector<Fix> plan = planFor(text.document());
        COMPARE_TEXT(plan.at(0).title, "Run lacks in int16, between Casts");
        VERIFY_HOLDS(plan[0].risk, "int64 to int16 can overflow");
        const Analysis& fixed = *plan[0].result;
        QCOMPARE(fixed.graph.ops().size(), 5U);
        QCOMPARE(fixed.graph.typeOf(fixed.graph.outputs.back()).dtype, DType::Int64);
    }

    void noFixSqueezesWideIntegersIntoAByte() {
        const auto text = GraphText()
                              .source("x", "input", "int32")
                              .node("lacks", "Lacks", "x", "int32")
                              .kernels("Lacks", {"TBE int8 -> int8", "TBE uint8 -> uint8"});
        QVERIFY(planFor(text.document()).empty());
    }

    void noCastIsOfferedForText() {
        const std::vector<Fix> plan =
            planFor(readBytes(onnxBytes("g (string[2] x) => (bool[2] y) { y = Equal(x, x) }")));
        QCOMPARE(plan.size(), 1U);
        COMPARE_TEXT(plan[0].title, "Export or convert the model at opset 19");
        QVERIFY(plan[0].isAlternative && plan[0].optional);
    }

    void aResultIsCastToWhatTheModelDeclares() {
        const std::vector<Fix> plan = planFor(readBytes(onnxBytes("g (float[2] x) => (float16[2] y) { y = Relu(x) }")));
        QCOMPARE(plan.size(), 1U);
        QVERIFY(!plan[0].result->summary.fails());
        COMPARE_TEXT(outputTypesOf(*plan[0].result), "float16 [2]");
    }

    void aLoopsParameterChangesWithWhatFeedsIt() {
        const Document model = readBytes(onnxBytes(R"(g (int64 n, bool c, float16[4] x) => (float16[4] y) {
            y = Loop <body = b (int64 i, bool go, float16[4] v) => (bool on, float16[4] w) {
                on = Identity(go)
                w = Tanh(v)
            }> (n, c, x)
        })"));
        QCOMPARE(analysed(model)->summary.casts, 2U);
        const Fix fix = planFor(model).at(0);
        COMPARE_TEXT(fix.title, "Make the input x and the input v float32");
        QVERIFY(fix.optional && fix.marks.valid.passed());
    }

    void givingUpPrecisionForSpeedIsOnlyOffered() {
        const auto analysis = analysed(readSample("reduction"));
        const std::vector<Fix> plan = planFor(*analysis->document);
        QVERIFY(plan.at(0).optional);
        QCOMPARE(plan[0].effect.after.casts, 0U);
        QCOMPARE(&afterFixes(*analysis, plan), analysis.get());
    }

    void everyStatedEffectIsAFreshSelections() {
        std::mt19937 random(4);
        std::size_t fixes = 0;
        for (int round = 0; round < 60; ++round) {
            for (const Fix& fix : planFor(randomGraph(random, 6))) {
                QCOMPARE(analysed(readGraph(graphFileText(*fix.result->document)))->summary, fix.effect.after);
                QVERIFY(fix.effect.after.count(Status::Unmatched) <= fix.effect.before.count(Status::Unmatched));
                ++fixes;
            }
        }
        QVERIFY(fixes > 20);
    }

    void theSearchEqualsBruteForce() {
        std::mt19937 random(5);
        std::size_t improved = 0;
        for (std::size_t round = 0; round < 150; ++round) {
            const auto analysis =
                analysed(randomGraph(random, 1 + round % 10, round % 3 ? "ascend" : "ascend-1.10", false));
            Progress progress;
            const Optimum optimum = findOptimum(*analysis, progress);
            QVERIFY(optimum.proven);
            QCOMPARE(costOf(optimum.result ? *optimum.result : *analysis), bruteForce(*analysis, *analysis, 0));
            improved += !optimum.pins.empty();
        }
        QVERIFY(improved > 30);
    }

    void theSearchFollowsOpsThatTakeTheirInputsFormat() {
        const auto analysis = GraphText()
                                  .source("x", "input", "float16")
                                  .node("a", "A", "x", "float16")
                                  .node("relu", "ReLU", "a", "float16")
                                  .node("pool", "MaxPool", "relu", "float16")
                                  .kernels("A", {"TBE float16 -> float16:FRACTAL_NZ", "TBE float16 -> float16:NC1HWC0"})
                                  .analysis();
        Progress progress;
        const Optimum optimum = findOptimum(*analysis, progress);
        QCOMPARE(optimum.pins.size(), 1U);
        QCOMPARE(optimum.bestBytes, bruteForce(*analysis, *analysis, 0));
    }

    void theSearchIsNeverWorseThanTheFramework() {
        std::mt19937 random(6);
        for (int round = 0; round < 60; ++round) {
            const auto analysis = analysed(randomGraph(random, 14));
            Progress progress;
            const Optimum optimum = findOptimum(*analysis, progress);
            QVERIFY(costOf(optimum.result ? *optimum.result : *analysis) <= costOf(*analysis));
        }
    }
};

KERNELSCOPE_SUITE(FixesTest)
#include "fixes_test.moc"
