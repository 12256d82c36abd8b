#include <QTest>

#include "tests/engine/policies/framework_graphs.h"
#include "tests/support/suites.h"

using namespace kernelscope;
using namespace kernelscope::testing;

namespace {

FrameworkGraph graphOf2020() { return FrameworkGraph("mindspore-cpu"); }

}  // namespace

class MindSporeCpuTest : public QObject {
    Q_OBJECT
private slots:
    void theFirstSignatureThatFitsWinsAndSourcesTakeItsDTypes() {
        const auto analysis = graphOf2020()
                                  .source("x", "input", "float32")
                                  .source("w", "weight", "float16")
                                  .source("i", "input", "int32")
                                  .source("h", "input", "float16")
                                  .node("a", "ReLU", "x", "float32")
                                  .node("b", "MatMul", "a w", "float32")
                                  .node("c", "Reshape", "i", "int32")
                                  .node("d", "AddN", "a b h", "float32")
                                  .node("e", "Sub", "a b", "float32")
                                  .analysed();
        QCOMPARE(traceOf(*analysis, "a").verdict.selected, 0U);
        QCOMPARE(traceOf(*analysis, "b").verdict.selected, 0U);
        QCOMPARE(ruleIds(traceOf(*analysis, "b").warnings), "mindspore-cpu.source-converted");
        QCOMPARE(stateOf(*analysis, "w"), "float32:DefaultFormat");

        const Trace& reshape = traceOf(*analysis, "c");
        QCOMPARE(reshape.verdict.selected, 1U);
        QCOMPARE(describe(*reshape.refusalOf(0)), "input 0 is int32, but this kernel has float32");

        QCOMPARE(signatureOf(*traceOf(*analysis, "d").selectedKernel()), "f32, f32, f32 -> f32");
        QCOMPARE(stateOf(*analysis, "h"), "float32:DefaultFormat");

        const Trace& sub = traceOf(*analysis, "e");
        QCOMPARE(sub.verdict.status, Status::Unmatched);
        QCOMPARE(describe(sub.verdict.why), "no CPU kernel of Sub takes float32 at input 0, only int32");
        QCOMPARE(ruleIds(sub.notes), "mindspore-cpu.fails-later");
        QCOMPARE(analysis->summary.conversions(), 0U);
    }

    void sourcesAreCheckedOnlyWhereNoInputIsComputed() {
        const auto analysis = graphOf2020()
                                  .source("x", "input", "float16")
                                  .source("y", "input", "float16")
                                  .source("z", "input", "float32")
                                  .node("free", "Mul", "x y", "float16")
                                  .node("relu", "ReLU", "z", "float32")
                                  .node("mixed", "Mul", "relu y", "float32")
                                  .analysed();
        QCOMPARE(traceOf(*analysis, "free").verdict.status, Status::Unmatched);
        QCOMPARE(traceOf(*analysis, "mixed").verdict.status, Status::Exact);
        QCOMPARE(stateOf(*analysis, "x"), "float16:DefaultFormat");
        QCOMPARE(stateOf(*analysis, "y"), "float32:DefaultFormat");
    }

    void theLastConsumerWinsAndAnIntegerSourceIsMisread() {
        const auto analysis = graphOf2020()
                                  .source("x", "input", "float32")
                                  .source("w", "weight", "int32")
                                  .source("unused", "weight", "float32")
                                  .node("first", "Reshape", "w", "int32")
                                  .node("relu", "ReLU", "x", "float32")
                                  .node("last", "Mul", "relu w", "float32")
                                  .analysed();
        QCOMPARE(stateOf(*analysis, "w"), "float32:DefaultFormat");
        QCOMPARE(ruleIds(traceOf(*analysis, "last").warnings), "mindspore-cpu.source-misread");
        QCOMPARE(stateOf(*analysis, "unused"), "unknown:DefaultFormat");
    }

    void aComputedInputHasItsProducersDTypeNotTheInferredOne() {
        const auto analysis = graphOf2020()
                                  .source("x", "input", "float32")
                                  .node("argmax", "Argmax", "x", "int64")
                                  .node("reshape", "Reshape", "argmax", "int64")
                                  .analysed();
        QCOMPARE(ruleIds(traceOf(*analysis, "argmax").warnings), "mindspore-cpu.output-differs");
        QCOMPARE(traceOf(*analysis, "reshape").verdict.selected, 1U);
    }

    void theNumberOfOutputsTellsSignaturesApart() {
        const auto analysis = graphOf2020()
                                  .source("x", "weight", "float32")
                                  .node("one", "ApplyMomentum", "x x x x x", "float32")
                                  .node("two", "ApplyMomentum", "x x x x x", "float32 float32")
                                  .node("three", "ApplyMomentum", "x x x x x", "float32 float32 float32")
                                  .analysed();
        QCOMPARE(traceOf(*analysis, "one").candidates.size(), 1U);
        QCOMPARE(traceOf(*analysis, "two").verdict.selected, 1U);
        QCOMPARE(traceOf(*analysis, "two").refusalOf(0)->rule->id, "mindspore-cpu.other-output-count");
        QCOMPARE(traceOf(*analysis, "three").verdict.why.rule->id, "mindspore-cpu.none-has-ports");
    }

    void allSameAppendsSoATwoInputSignatureComesOutTooLong() {
        const auto analysis = graphOf2020()
                                  .source("x", "input", "float32")
                                  .node("n", "Pair", "x x", "float32")
                                  .kernel("Pair", "CPU float32 float32 -> float32", R"("all_same": true)")
                                  .analysed();
        QCOMPARE(describe(*traceOf(*analysis, "n").refusalOf(0)),
                 "the node has 2 inputs, but this kernel has 3 inputs");
    }

    void aCheckedPortMustBeInTheDefaultFormat() {
        const auto analysis = graphOf2020()
                                  .source("x", "input", "float32")
                                  .node("n", "Blocked", "x", "float32")
                                  .kernel("Blocked", "CPU float32:NCHW -> float32")
                                  .analysed();
        QCOMPARE(traceOf(*analysis, "n").refusalOf(0)->rule->id, "mindspore-cpu.other-format");
        QCOMPARE(traceOf(*analysis, "n").verdict.why.rule->id, "mindspore-cpu.none-takes-format");
    }

    void theRegistryHasThatCommitsOps() {
        const auto registry = loadRegistry("mindspore-cpu-2020");
        std::size_t signatures = 0;
        for (const Symbol op : registry->ops()) signatures += registry->entriesOf(op).front().kernels.size();
        QCOMPARE(registry->ops().size(), 44U);
        QCOMPARE(signatures, 48U);

        const auto analysis = graphOf2020()
                                  .source("x", "input", "float32")
                                  .node("norm", "BatchNorm", "x", "float32")
                                  .node("gather", "_HostAllGather", "x", "float32")
                                  .analysed();
        QCOMPARE(traceOf(*analysis, "norm").verdict.why.rule->id, "mindspore-cpu.unknown-op");
        QCOMPARE(ruleIds(traceOf(*analysis, "gather").assumptions), "mindspore-cpu.needs-mpi");
    }
};

KERNELSCOPE_SUITE(MindSporeCpuTest)
#include "mindspore_cpu_test.moc"
