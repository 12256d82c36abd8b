#include <QTest>

#include "engine/analysis/explanation.h"
#include "tests/engine/small_graphs.h"
#include "tests/support/suites.h"
#include "tests/support/text_checks.h"

using namespace kernelscope;
using namespace kernelscope::testing;

class AscendChoiceTest : public QObject {
    Q_OBJECT

    static Trace selectOne(std::string_view in, std::string_view out, const std::vector<std::string>& kernels,
                           std::string_view options = "") {
        return traceOf(*GraphText("ascend", options)
                            .source("x", "input", in)
                            .node("n", "Op", "x", out)
                            .kernels("Op", kernels)
                            .analysis(),
                       "n");
    }

private slots:
    void equalScoresKeepTheEarlierKernel() {
        const Trace trace =
            selectOne("float32", "float32", {"TBE float32:NHWC -> float32:NHWC", "TBE float32:HWCN -> float32:HWCN"});
        QCOMPARE(trace.counts(0), trace.counts(1));
        QCOMPARE(trace.verdict.selected, 0U);
        COMPARE_TEXT(trace.verdict.decidedBy->rule->id, "tie-keeps-first");
        COMPARE_TEXT(whyNot(findPolicy("ascend"), trace, 1), "It ties with kernel 0, which is listed first.");
    }

    void aReducedKernelBeatsAnExactFallback() {
        const Trace trace = selectOne("float32", "float32", {"AICPU float32 -> float32", "TBE float16 -> float16"});
        QCOMPARE(trace.verdict.status, Status::Reduced);
        QCOMPARE(trace.candidates.size(), 1U);
        QVERIFY(mentions(trace.notes, "ascend.beats-exact-fallback"));
        VERIFY_HOLDS(describe(trace.verdict.why), "float32 was reduced to float16, because no TBE kernel");
    }

    void withoutReductionTheFallbackIsAsked() {
        const Trace trace = selectOne("float32", "float32", {"TBE float16 -> float16", "AICPU float32 -> float32"},
                                      "'reduce_precision': false");
        QCOMPARE(trace.verdict.selected, 1U);
        QVERIFY(trace.verdict.fellBack);
        QVERIFY(mentions(trace.notes, "ascend.reduce-is-off"));
        COMPARE_TEXT(trace.droppedAt(0)->rule->id, "ascend.stage.raise");
    }

    void raisingComesBeforeReducing() {
        const Trace trace = selectOne("float16", "float32", {"TBE float16 -> float16", "TBE float32 -> float32"});
        QCOMPARE(trace.verdict.status, Status::Raised);
        QCOMPARE(trace.verdict.selected, 1U);
        QCOMPARE(trace.refusalOf(0)->at, outputPort(0));
    }

    void onePortRaisedAndAnotherReducedFitsNoStage() {
        const Trace trace = selectOne("float16", "float32", {"TBE float32 -> float16"});
        QCOMPARE(trace.verdict.status, Status::Unmatched);
        COMPARE_TEXT(trace.verdict.why.rule->id, "ascend.none-takes-combination");
        QVERIFY(mentions(trace.notes, "ascend.raise-and-reduce"));
    }

    void anUnmatchedNodeNamesThePortAtFault() {
        const Trace trace = selectOne("float32", "int64", {"TBE float16 -> int32"});
        COMPARE_TEXT(trace.verdict.why.rule->id, "ascend.none-takes-dtype");
        QCOMPARE(trace.verdict.why.at, outputPort(0));
        QVERIFY(!trace.facts.find("priority_format"));
    }

    void aFloatOfNoWidthCountsAsRaised() {
        const Trace trace = selectOne("float", "float", {"TBE float32 -> float32"});
        QCOMPARE(trace.verdict.status, Status::Raised);
        COMPARE_TEXT(trace.verdict.why.rule->id, "ascend.raised-in-name");
    }

    void allZeroCountsStillSelect() {
        const Trace trace = selectOne("float32", "float32", {"TBE float16:NHWC -> float16"});
        QCOMPARE(trace.counts(0), std::vector({0, 0, 0, 0, 0}));
        QVERIFY(mentions(trace.notes, "ascend.all-zero"));
    }

    void aConvolutionBlockGetsItsCountsAndConversions() {
        const char* image = "[1, 64, 112, 112]";
        const auto analysis = GraphText()
                                  .source("x", "input", "float32", "[1, 3, 224, 224]")
                                  .source("w", "weight", "float32", "[64, 3, 7, 7]")
                                  .source("b", "weight", "float32", image)
                                  .node("conv", "Conv2D", "x w", "float32", image)
                                  .node("relu", "ReLU", "conv", "float32", image)
                                  .node("sub", "Sub", "relu b", "float32", image)
                                  .node("pool", "MaxPool", "sub", "float32", image)
                                  .analysis();
        const auto winnerOf = [&](const char* name) {
            return *traceOf(*analysis, name).counts(*traceOf(*analysis, name).verdict.selected);
        };
        QCOMPARE(winnerOf("conv"), std::vector({0, 0, 10, 0, 0}));
        QCOMPARE(winnerOf("relu"), std::vector({0, 10, 10, 0, 1}));
        QCOMPARE(winnerOf("sub"), std::vector({10, 10, 11, 0, 1}));
        QCOMPARE(winnerOf("pool"), std::vector({0, 10, 10, 0, 0}));
        COMPARE_TEXT(stateOf(*analysis, "w"), "float16:FracZ");
        COMPARE_TEXT(stateOf(*analysis, "b"), "float32:NC1HWC0");
        QCOMPARE(analysis->summary.casts, 4U);
        QCOMPARE(analysis->summary.transData, 2U);
        QVERIFY(mentions(traceOf(*analysis, "relu").notes, "ascend.filter-reads-inferred"));
        COMPARE_TEXT(traceOf(*analysis, "sub").verdict.decidedBy->rule->id, "ascend.won-on-format");

        QVERIFY(mentions(traceOf(*analysis, "conv").assumptions, "ascend.run-time-formats"));
        QCOMPARE(analysis->decision(analysis->graph.find("sub")).assumedFrom, analysis->graph.find("conv"));
        QVERIFY(!analysis->decision(analysis->graph.find("pool")).assumed());  // it has one kernel, whatever arrives
    }

    void elevenWeightsOutvoteAFeatureMap() {
        GraphText text;
        text.source("x", "input", "float32", "[2, 16, 8, 8]", "'device': 'float32:NC1HWC0'")
            .source("w", "weight", "float32");
        std::string inputs = "x", special = "TBE", plain = "TBE";
        for (int index = 0; index < 12; ++index) {
            inputs += index > 0 ? " w" : "";
            special += " float32:NC1HWC0";
            plain += " float32";
        }
        const Trace trace = traceOf(*text.node("n", "Op", inputs, "float32")
                                         .kernels("Op", {special + " -> float32", plain + " -> float32"})
                                         .analysis(),
                                    "n");
        QCOMPARE(trace.verdict.selected, 1U);
        QCOMPARE(trace.decidingPosition(0), 1U);
        QVERIFY(mentions(trace.notes, "ascend.weights-outvote"));
        QVERIFY(mentions(trace.notes, "ascend.fresh-source-scores"));
    }

    void theOrderOfInputsDecidesThePriorityFormat() {
        const auto analysis =
            GraphText()
                .source("x", "input", "float16", "[2, 16, 8, 8]", "'device': 'float16:NC1HWC0'")
                .source("w", "weight", "float16", "[2, 16, 8, 8]", "'device': 'float16:FracZ'")
                .node("a", "Op", "x w", "float16")
                .node("b", "Op", "w x", "float16")
                .kernels("Op", {"TBE float16:NHWC float16:NHWC -> float16", "TBE float16 float16 -> float16"})
                .analysis();
        COMPARE_TEXT(traceOf(*analysis, "a").facts["priority_format"].text(), "DefaultFormat");
        COMPARE_TEXT(traceOf(*analysis, "b").facts["priority_format"].text(), "NC1HWC0");
        QVERIFY(mentions(traceOf(*analysis, "a").notes, "ascend.priority-dropped"));
    }

    void aRefOpOverwritesAWeightOnlyInGraphMode() {
        for (const auto& [mode, state] :
             {std::pair("'mode': 'graph'", "float32:DefaultFormat"), {"'mode': 'PyNative'", "float16:FracZ"}}) {
            const auto analysis = GraphText("ascend", mode)
                                      .source("w", "weight", "float32")
                                      .node("use", "Use", "w", "float32")
                                      .node("update", "Update", "w", "float32")
                                      .kernels("Use", {"TBE float16:FracZ -> float16"})
                                      .kernels("Update", {"TBE float32 -> float32 ref"})
                                      .analysis();
            COMPARE_TEXT(stateOf(*analysis, "w"), state);
        }
    }

    void aLabelSwitchIsForced() {
        const Trace trace =
            traceOf(*GraphText().source("c", "input", "bool", "[1]").node("n", "LabelSwitch", "c", "").analysis(), "n");
        QCOMPARE(trace.verdict.status, Status::Exact);
        COMPARE_TEXT(trace.verdict.why.rule->id, "ascend.label-switch-forced");
        COMPARE_TEXT(trace.selectedKernel()->backend.view(), "RT");
    }

    void outputPrecisionStandsInForTheDeviceDType() {
        GraphText text;
        text.source("x", "input", "float16")
            .node("a", "One", "x", "float16", "[4]", "'attrs': {'output_precision': 'float32'}")
            .node("b", "Up", "a", "float16");
        const Trace trace = traceOf(*text.kernels("One", {"TBE float16 -> float16"})
                                         .kernels("Up", {"TBE float16 -> float32", "TBE float32 -> float32"})
                                         .analysis(),
                                    "b");
        QCOMPARE(trace.verdict.selected, 1U);
        QVERIFY(mentions(trace.notes, "ascend.output-precision"));
        text.node("c", "One", "x", "float16", "[4]", "'attrs': {'fix_precision': 'int8'}");
        VERIFY_HOLDS(errorOf([&] { text.analysis(); }), "attrs.fix_precision");
    }

    void aMisspeltOpGetsItsNeighbour() {
        const Trace trace =
            traceOf(*GraphText().source("x", "input", "float32").node("n", "Sigmiod", "x", "float32").analysis(), "n");
        COMPARE_TEXT(trace.verdict.why.rule->id, "ascend.no-such-op");
        VERIFY_HOLDS(describe(trace.notes.at(0)), "Sigmoid");
    }
};

KERNELSCOPE_SUITE(AscendChoiceTest)
#include "ascend_choice_test.moc"
