#include "engine/run/executor.h"

#include <fmt/format.h>

#include <QTemporaryDir>
#include <QTest>
#include <cmath>
#include <sstream>

#include "engine/base/json_parser.h"
#include "engine/catalog.h"
#include "engine/editing/edit.h"
#include "engine/run/run_report.h"
#include "tests/engine/readers/opened_text.h"
#include "tests/engine/small_graphs.h"
#include "tests/support/suites.h"

using namespace kernelscope;

namespace {

std::shared_ptr<const Analysis> sampleNamed(std::string_view name) {
    return testing::analysed(testing::readSample(name));
}

std::shared_ptr<const Analysis> graphOf(const std::string& members) {
    return testing::analysed(testing::readGraph("{'kernelscope_graph': 1, " + members + "}"));
}

RunResult ran(const std::shared_ptr<const Analysis>& analysis, const RunRequest& request = {}) {
    Progress progress;
    return runGraph(analysis, request, progress);
}

std::string refusalOf(const std::shared_ptr<const Analysis>& analysis, const RunRequest& request = {}) {
    try {
        ran(analysis, request);
    } catch (const Error& error) {
        return error.diagnostic().place + "|" + error.diagnostic().cause;
    }
    return "not refused";
}

const NodeRun& nodeOf(const RunResult& result, std::string_view name) {
    return *result.find(result.analysis->graph.find(name));
}

std::vector<double> selectedOutput(const RunResult& result, std::size_t index = 0) {
    return result.outputs.at(index).value.selected.numbers();
}

std::shared_ptr<const Analysis> selectGraph(std::string_view source, std::string_view mask,
                                            std::string_view inputs = "'x', 'fill'") {
    return graphOf(
        fmt::format("'sources': [{{'name': 'x', 'kind': 'input', 'dtype': 'float32', 'shape': {}}},"
                    "{{'name': 'fill', 'kind': 'scalar', 'dtype': 'float32', 'shape': [], 'value': -1}},"
                    "{{'name': 'mask', 'kind': 'input', 'dtype': 'uint8', 'shape': {}}}],"
                    "'nodes': [{{'name': 's', 'op': 'SelectWithBytesMask', 'inputs': [{}, 'mask']}}], 'outputs': ['s']",
                    source, mask, inputs));
}

}  // namespace

class ExecutorTest : public QObject {
    Q_OBJECT
private slots:
    void theCulpritIsTheNodeThatCostsTheOutputMostNotTheOneThatRoundsMost() {
        // Both branches round, but `damped` is scaled down to nothing.
        const auto analysis = graphOf(
            "'kernels': {'Neg': [{'backend': 'TBE', 'inputs': ['float16'], 'outputs': ['float16']}]},"
            "'sources': [{'name': 'a', 'kind': 'input', 'dtype': 'float32', 'shape': [1], 'value': 1.0004},"
            "{'name': 'b', 'kind': 'input', 'dtype': 'float32', 'shape': [1], 'value': 1.0001},"
            "{'name': 'tiny', 'kind': 'input', 'dtype': 'float32', 'shape': [1], 'value': 0.01}],"
            "'nodes': [{'name': 'damped', 'op': 'Neg', 'inputs': ['a']}, {'name': 'kept', 'op': 'Neg', 'inputs': "
            "['b']},"
            "{'name': 'scaled', 'op': 'Mul', 'inputs': ['damped', 'tiny']},"
            "{'name': 'sum', 'op': 'TensorAdd', 'inputs': ['scaled', 'kept']}]");
        const RunResult unranked = ran(analysis), ranked = ran(analysis, {.rankingSeconds = 1e6});
        QCOMPARE(culpritOf(unranked), &nodeOf(unranked, "damped"));
        QCOMPARE(culpritOf(ranked), &nodeOf(ranked, "kept"));
        QVERIFY(std::abs(nodeOf(ranked, "kept").effect.value() - 1e-4 / 1.0101) < 5e-7);
        QVERIFY(std::abs(nodeOf(ranked, "damped").effect.value() - 4e-6 / 1.0101) < 5e-7);
    }

    void aWeightThatStaysInItsFileKeepsItsValuesUnderAnotherDType() {
        const QTemporaryDir folder;
        const std::filesystem::path path = folder.filePath("g.json").toStdString();
        const std::array<double, 2> stored{1.5, -2};
        writeFileAtomically(path.parent_path() / "w.bin",
                            {reinterpret_cast<const char*>(stored.data()), sizeof stored});
        Document document = testing::readGraph(
            "{'kernelscope_graph': 1, 'sources': [{'name': 'w', 'kind': 'weight', 'dtype': 'float64', 'shape': [2],"
            "'data': {'file': 'w.bin', 'offset': 0, 'size': 16}}], 'nodes': [{'name': 'n', 'op': 'Neg', 'inputs': "
            "['w']}]}");
        const std::vector<Edit> edits{edit::SetType{{document.graph.find("w")}, {DType::Float32, {2}}}};
        writeFileAtomically(path, graphFileText(applyEdits(document, edits, "mindspore")));
        Progress progress;
        const RunResult result = ran(testing::analysed(readDocument(Input::open(path), progress)));
        QCOMPARE(result.randomWeights, 0U);
        QCOMPARE(selectedOutput(result), (std::vector{-1.5, 2.0}));
    }

    void anAllClearNamesTheOpWithoutAKernel() {
        QVERIFY(headlineOf(ran(sampleNamed("no-kernel"))).find("no kernel was selected for square and 2 others") !=
                std::string::npos);
    }

    void anOverflowIsTracedToTheNodeWhereItBegins() {
        const RunResult result = ran(sampleNamed("overflow"));
        const NodeRun& blur = nodeOf(result, "blur");
        QCOMPARE(culpritOf(result), &blur);
        QVERIFY(!nodeOf(result, "level").total.any());
        QVERIFY(blur.own.overflows > 0);
        QVERIFY(!blur.inherited.any());
        const NodeRun& scale = nodeOf(result, "scale");
        QCOMPARE(scale.brokenFrom, blur.op);
        QVERIFY(!scale.own.any());
        QCOMPARE(scale.inherited.overflows, blur.total.overflows);
        QVERIFY(std::isinf(selectedOutput(result)[0]));
        QVERIFY(std::isfinite(result.outputs[0].value.declared.number()));
        QVERIFY(headlineOf(result).starts_with("blur overflows in float16"));
    }

    void theTruthOfANarrowModelIsTheSameModelWidened() {
        const auto ranOn = [](std::string_view provider) {
            return ran(graphOf(fmt::format(
                "'target': {{'policy': 'onnxruntime', 'providers': ['{}']}},"
                "'sources': [{{'name': 'x', 'kind': 'input', 'dtype': 'float16', 'shape': [1], 'value': 800}}],"
                "'nodes': [{{'name': 'square', 'op': 'Mul', 'inputs': ['x', 'x']}},"
                "{{'name': 'root', 'op': 'Sqrt', 'inputs': ['square']}}]",
                provider)));
        };
        const RunResult onDevice = ranOn("cuda"), onCpu = ranOn("cpu");
        QCOMPARE(onDevice.outputs[0].value.declared.number(), 800.0);
        QVERIFY(headlineOf(onDevice).starts_with("square overflows in float16"));
        QCOMPARE(selectedOutput(onCpu), std::vector{800.0});
        QVERIFY(headlineOf(onCpu).find("square gives values past float16's 65504") != std::string::npos);
        QVERIFY(headlineOf(onCpu).find("Nothing overflows") == std::string::npos);
    }

    void notEqualHasTheToleranceOfEqual() {
        Document document = testing::readSample("equal-on-aicpu");
        const std::string text = graphFileText(document);
        document = testing::documentOf(testing::pasted(testing::replacedAll(text, "\"Equal\"", "\"NotEqual\"")));
        const RunResult result = ran(testing::analysed(document), {.keptBytes = 1 << 20});
        QCOMPARE(nodeOf(result, "is_equal").outputs[0].selected.numbers(),
                 (std::vector<double>{0, 0, 0, 1, 1, 0, 1, 0}));
        QVERIFY(headlineOf(result).find("whether an earlier one has it is unknown") != std::string::npos);
    }

    void aSparseWeightRunsWithItsOwnValues() {
        const RunResult result =
            ran(testing::analysed(testing::documentOf(testing::pasted(testing::dataFile("onnx/sparse.onnx")))));
        QCOMPARE(result.randomWeights, 0U);
        QCOMPARE(selectedOutput(result), (std::vector<double>{0, 12, 0, 23}));
    }

    void equalChangesItsAnswerOnAicpu() {
        const RunResult result = ran(sampleNamed("equal-on-aicpu"), {.keptBytes = 1 << 20});
        const NodeRun& same = nodeOf(result, "is_equal");
        QCOMPARE(same.outputs[0].declared.numbers(), (std::vector<double>{1, 0, 0, 0, 1, 0, 0, 1}));
        QCOMPARE(same.outputs[0].selected.numbers(), (std::vector<double>{1, 1, 1, 0, 0, 1, 0, 1}));
        QCOMPARE(same.own.flipped, 4);
        QVERIFY(same.path.starts_with("same shape, tolerance 1e-09"));
        QVERIFY(headlineOf(result).starts_with("is_equal answers differently on AICPU: 4 of 8"));
    }

    void ownErrorIsToldFromInheritedError() {
        // 2049 rounds to 2048 in the first float16 kernel; its square then overflows in the second on either input.
        const auto analysis = graphOf(
            "'sources': [{'name': 'x', 'kind': 'input', 'dtype': 'float32', 'shape': [1], 'value': [2049]}],"
            "'nodes': [{'name': 'a', 'op': 'Abs', 'inputs': ['x']}, {'name': 'b', 'op': 'Neg', 'inputs': ['a']},"
            "          {'name': 'c', 'op': 'Square', 'inputs': ['b']}], 'outputs': ['c'],"
            "'kernels': {'Abs': [{'backend': 'TBE', 'inputs': ['float16'], 'outputs': ['float16']}],"
            "            'Square': [{'backend': 'TBE', 'inputs': ['float16'], 'outputs': ['float16']}]}");
        const RunResult result = ran(analysis);
        QCOMPARE(nodeOf(result, "a").own.absolute, 1);
        QCOMPARE(nodeOf(result, "b").own.absolute, 0);
        QCOMPARE(nodeOf(result, "b").inherited.absolute, 1);
        QCOMPARE(nodeOf(result, "c").own.overflows, 1);
        QCOMPARE(nodeOf(result, "c").inherited.absolute, 2049 * 2049 - 2048 * 2048);

        const RunResult alone =
            ran(analysis, {.ops = opsNamed(*analysis, "b"), .recipes = {{"a", parseRecipe("values:7")}}});
        QCOMPARE(alone.nodes.size(), 1U);
        QCOMPARE(selectedOutput(alone), std::vector<double>{-7});
        QCOMPARE(withProducers(*analysis, opsNamed(*analysis, "b")).size(), 2U);
    }

    void anIntegerThatIsNarrowedOverflowsOnItsWayIn() {
        const RunResult result = ran(graphOf(
            "'target': {'policy': 'ascend-1.10'},"
            "'sources': [{'name': 'x', 'kind': 'input', 'dtype': 'int64', 'shape': [2], 'value': [3, 4294967301]}],"
            "'nodes': [{'name': 'a', 'op': 'Abs', 'inputs': ['x']}], 'outputs': ['a'],"
            "'kernels': {'Abs': [{'backend': 'TBE', 'inputs': ['int32'], 'outputs': ['int32']}]}"));
        QCOMPARE(selectedOutput(result), (std::vector<double>{3, 5}));
        QCOMPARE(result.nodes[0].overflowingInput, std::optional<std::size_t>(0));
        QCOMPARE(result.nodes[0].total.overflows, 1);
    }

    void aFusedKernelRunsItsBody() {
        const RunResult result = ran(graphOf(
            "'sources': [{'name': 'x', 'kind': 'input', 'dtype': 'float32', 'shape': [2], 'value': [3, 300]}],"
            "'nodes': [{'name': 'f', 'op': 'GraphKernel', 'inputs': ['x'], 'body': {'params': ['p'], 'outputs': ['m'],"
            "  'nodes': [{'name': 'm', 'op': 'Mul', 'inputs': ['p', 'p'], 'attrs': {'fix_precision': 'float16'}}]}}], "
            "'outputs': ['f']"));
        QCOMPARE(result.outputs[0].value.declared.numbers(), (std::vector<double>{9, 90000}));
        QCOMPARE(selectedOutput(result), (std::vector<double>{9, INFINITY}));
    }

    void paddlesReductionsAndGradientsRun() {
        const RunResult result = ran(graphOf(
            "'target': {'policy': 'paddle'},"
            "'sources': [{'name': 'x', 'kind': 'input', 'dtype': 'float32', 'shape': [2, 2], 'value': [1, 3, 4, 4]}],"
            "'nodes': [{'name': 'm', 'op': 'reduce_max', 'inputs': ['x'], 'attrs': {'dim': [1], 'reduce_all': false}},"
            "  {'name': 'g', 'op': 'reduce_max_grad', 'inputs': ['x', 'm', 'm'], 'attrs': {'dim': [1]}},"
            "  {'name': 'h', 'op': 'reduce_amax_grad', 'inputs': ['x', 'm', 'm'], 'attrs': {'dim': [1]}}], 'outputs': "
            "['m', 'g', 'h']"));
        QCOMPARE(selectedOutput(result, 0), (std::vector<double>{3, 4}));
        QCOMPARE(selectedOutput(result, 1), (std::vector<double>{0, 3, 4, 4}));
        QCOMPARE(selectedOutput(result, 2), (std::vector<double>{0, 3, 2, 2}));
    }

    void selectWithBytesMaskHas28CandidatesAndRuns() {
        const auto analysis = selectGraph("[1, 8]", "[1, 32]", "'fill', 'x'");
        const Trace& trace = analysis->trace(analysis->graph.find("s"));
        QCOMPARE(trace.candidates.size(), 28U);
        QCOMPARE(trace.selectedKernel()->details["form"].text(), "scalar, tensor");
        const RunResult result =
            ran(analysis, {.recipes = {{"x", parseRecipe("ramp")}, {"mask", parseRecipe("values:0,9")}}});
        QCOMPARE(selectedOutput(result), (std::vector<double>{-1, 1, -1, 3, -1, 5, -1, 7}));
    }

    void selectWithBytesMaskSaysWhichPaddingWouldPass() {
        const auto analysis = selectGraph("[2, 10]", "[2, 10]");
        const Trace& trace = analysis->trace(analysis->graph.find("s"));
        QCOMPARE(trace.verdict.status, Status::Unmatched);
        QCOMPARE(describe(trace.verdict.why),
                 "a source row has 40 bytes, which is no multiple of 32; a last axis of 16 would pass");
        QCOMPARE(trace.notes.at(0).rule->id, "bytes-mask.mask-row");
        QCOMPARE(trace.notes.at(1).rule->id, "bytes-mask.mask-last-axis");
        QCOMPARE(describe(trace.notes.at(2)),
                 "with last axes of 16 for the source and 32 for the mask, the rows would be aligned");
        const auto ruleFor = [](const std::shared_ptr<const Analysis>& other) {
            return other->trace(other->graph.find("s")).verdict.why.rule->id;
        };
        QCOMPARE(ruleFor(selectGraph("[2, 40]", "[2, 32]")), "bytes-mask.mask-too-short");
        QCOMPARE(ruleFor(selectGraph("[2, 8]", "[3, 32]")), "bytes-mask.mask-size");
        QCOMPARE(ruleFor(selectGraph("[2, 8]", "[2, 32]", "'x', 'x'")), "bytes-mask.neither-scalar");
        QCOMPARE(ruleFor(selectGraph("[2, 8]", "[2, 32]", "'mask', 'fill'")), "bytes-mask.no-dtypes");
    }

    void whatCannotRunIsRefusedByName() {
        const auto one = [](std::string_view shape, std::string_view node) {
            return graphOf(
                fmt::format("'sources': [{{'name': 'x', 'kind': 'input', 'dtype': 'float32', 'shape': {}}}],"
                            "'nodes': [{{'name': 'n', 'inputs': ['x'], {}}}], 'outputs': ['n']",
                            shape, node));
        };
        QCOMPARE(refusalOf(one("[2]", "'op': 'Mystery'")), "|there is no reference kernel for Mystery (node n)");
        QCOMPARE(refusalOf(one("[2]", "'op': 'Transpose'")), "node n (Transpose)|the attribute perm is missing");
        for (const char* shape : {"[4000000, 4000000]", "['batch', 4000000, 4000000]"})
            QVERIFY(refusalOf(one(shape, "'op': 'Neg'")).starts_with("|the run needs about"));
        QCOMPARE(refusalOf(one("[2]", "'op': 'Neg'"), {.recipes = {{"y", {}}}}), "|the run has no input called \"y\"");
    }

    void aSeedRepeatsItsValues() {
        const auto analysis = sampleNamed("reduction");
        const std::vector<double> first = selectedOutput(ran(analysis, {.seed = 5}));
        QCOMPARE(selectedOutput(ran(analysis, {.seed = 5, .threads = 1})), first);
        QVERIFY(selectedOutput(ran(analysis, {.seed = 6})) != first);
    }

    void aRunCanBeCancelled() {
        Progress progress([&](std::string_view, std::size_t done, std::size_t) {
            if (done == 1) progress.cancel();
        });
        QVERIFY_THROWS_EXCEPTION(Cancelled, runGraph(sampleNamed("overflow"), {}, progress));
    }

    void theJsonReportNamesWhereAnOverflowBegan() {
        std::ostringstream out;
        writeRunJson(out, ran(sampleNamed("overflow")));
        const Json report = parseJson(out.str(), "report");
        QCOMPARE(report["nodes"].items().back()["broken_from"].text(), "blur");
        QCOMPARE(report["outputs"].items().front()["total"]["overflows"].asInt(), 1);
    }
};

KERNELSCOPE_SUITE(ExecutorTest)
#include "executor_test.moc"
