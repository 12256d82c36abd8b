#include <QTemporaryDir>
#include <QTest>

#include "engine/analysis/explanation.h"
#include "engine/analysis/problems.h"
#include "engine/base/text.h"
#include "engine/readers/protobuf_wire.h"
#include "tests/engine/readers/opened_text.h"
#include "tests/support/suites.h"

using namespace kernelscope;
using namespace kernelscope::testing;

namespace {

const std::string kConv = "Default/conv-Conv2d/Conv2D-op1";

std::string oldDump() { return dataFile("mindspore/ascend-1.3.ir"); }
const Node& nodeNamed(const Document& document, std::string_view name) {
    return document.graph[document.graph.find(name)];
}

std::string opsOf(const Graph& graph) {
    std::vector<Symbol> ops;
    ops.reserve(graph.ops().size());
    for (const NodeId id : graph.ops()) ops.push_back(graph[id].op);
    return fmt::format("{}", fmt::join(ops, " "));
}

}  // namespace

class MindSporeDumpTest : public QObject {
    Q_OBJECT
private slots:
    void structureAndInsertedNodesAreFoldedAway() {
        const Document document = documentOf(pasted(oldDump()));
        const Graph& graph = document.graph;
        QCOMPARE(opsOf(graph), "Conv2D Mul");
        QVERIFY(document.warnings.empty());
        const Node& conv = nodeNamed(document, kConv);
        QCOMPARE(graph.referenceTo(conv.inputs[0]), "x");
        QCOMPARE(graph[conv.inputs[1].node].kind, NodeKind::Weight);
        QVERIFY(!graph[conv.inputs[1].node].device);
        QCOMPARE(conv.attributes.dump(), Json().set("stride", Json::Array{1, 1, 1, 1}).set("pad_mode", "same").dump());
        QCOMPARE(conv.recorded->inserted->front(), (std::vector{Symbol("TransData"), Symbol("Cast")}));
        QCOMPARE(graph.referenceTo(graph.outputs.at(0)), "Default/Mul-op2");
        QCOMPARE(graph[nodeNamed(document, "Default/Mul-op2").inputs[1].node].kind, NodeKind::Constant);
        QVERIFY(hasNotice(document, "7 nodes: 2 with a kernel to choose, 3 for tuples"));
    }

    void theSourceLineIsTheInnermostOfTheUsersOwn() {
        QCOMPARE(nodeNamed(documentOf(pasted(oldDump())), kConv).sourceLine,
                 "/project/net.py:12: y = self.conv(x / 2)");
        QCOMPARE(nodeNamed(documentOf(pasted(dataFile("mindspore/ascend-2.5.ir"))), "Default/Split-op0").sourceLine,
                 "net.py:6: a, b = ops.split(x, 16, 1)");
    }

    void agreementAndDifferenceAreBothTold() {
        const auto analysis = analysed(documentOf(pasted(oldDump())));
        QCOMPARE(analysis->policy->info().name, "ascend-1.10");
        const NodeId conv = analysis->graph.find(kConv), mul = analysis->graph.find("Default/Mul-op2");
        QCOMPARE(analysis->agreesWithRecord(conv), true);
        QCOMPARE(analysis->statusOf(conv), Status::Reduced);
        QVERIFY(
            mentions(explain(*analysis, conv).recorded, "Before input 1 it inserted nothing, where we predict Cast"));
        QCOMPARE(analysis->agreesWithRecord(mul), false);
        QVERIFY(mentions(explain(*analysis, mul).recorded, "the device works out"));
    }

    void aRecordIsSetAsideUnderAnotherDeviceOrAfterAnEdit() {
        Document document = documentOf(pasted(oldDump()));
        const NodeId conv = document.graph.find(kConv), input = document.graph.find("x");
        Document onCpu = document;
        onCpu.target.policy = "mindspore-cpu-2";
        QCOMPARE(analysed(onCpu)->agreesWithRecord(conv), std::nullopt);
        QCOMPARE(analysed(onCpu)->statusOf(conv), Status::Exact);

        Node edited = document.graph[input];
        edited.outputs[0].dtype = DType::Float64;
        document.graph.replace(input, edited);
        QCOMPARE(analysed(document)->statusOf(conv), Status::Unmatched);
    }

    void recordsSurviveSavingAsAGraphFile() {
        const Document dump = documentOf(pasted(oldDump()));
        QVERIFY(*nodeNamed(documentOf(pasted(graphFileText(dump))), kConv).recorded ==
                *nodeNamed(dump, kConv).recorded);
    }

    void aDumpOfTwoPointThreeShowsOnlyWhatItRecorded() {
        const auto analysis = analysed(documentOf(pasted(dataFile("mindspore/ascend-2.5.ir"))));
        const NodeId split = analysis->graph.ops().at(0);
        QCOMPARE(analysis->graph[split].outputs.at(1), (TensorType{DType::Float16, {kUnknownDim, 16}}));
        QCOMPARE(analysis->graph[split].attributes["name"].text(), "a, (b");
        QCOMPARE(analysis->graph.outputs.at(0), (Value{split, 1}));
        QCOMPARE(analysis->trace(split).verdict.why.rule->id, "as-recorded");
        QCOMPARE(toText(analysis->trace(split).selectedKernel()->outputs[0]), "float16:FRACTAL_NZ");
        QCOMPARE(analysis->agreesWithRecord(split), std::nullopt);
        QCOMPARE(analysis->summary.conversions(), 0U);
        QVERIFY(hasNotice(*analysis->document, "From 2.3 on"));
    }

    void anExcerptMayHaveLineNumbersGapsAndWrappedLines() {
        const Document document =
            documentOf(pasted("...\n12:  %7(a) = ReLU(%3) {pri_format:\n13: NC1HWC0}\n14:      : "
                              "(<Tensor[Float16]x[const vector][2, 4]>) ->\n"
                              "15: (<Tensor[Float16]x[const vector][2, 4]>)\n...\n"));
        QCOMPARE(document.target.policy, "ascend");
        const Node& relu = document.graph[document.graph.ops().at(0)];
        QCOMPARE(document.graph[relu.inputs.at(0).node].kind, NodeKind::Input);
        QCOMPARE(relu.outputs.at(0), (TensorType{DType::Float16, {2, 4}}));
        QVERIFY(hasNotice(document, "excerpt"));
    }

    void theOldestSpellingNamesParametersApartAndConstantOperandsBecomeAttributes() {
        const Document document = documentOf(
            pasted("#IR entry      : @net\n%para1 = x : <Tensor[Float32]x[const vector][2, 3]>\nsubgraph @net() {\n"
                   "  %0(y) = Reshape(%para1, (3, 2)) {input_names: [tensor, shape]}\n"
                   "      : (<Tensor[Float32]x[const vector][2, 3]>, <Tuple[Int32*2]>) -> (<Tensor[Float32]x[const "
                   "vector][3, 2]>)\n"
                   "  what is this\n  return(%0)\n}\n"));
        const Node& reshape = nodeNamed(document, "Reshape-0");
        QCOMPARE(reshape.inputs, (std::vector<Value>{{document.graph.find("x")}}));
        QCOMPARE(reshape.attributes["shape"].asInts(), (std::vector<std::int64_t>{3, 2}));
        QCOMPARE(document.warnings.at(0).line, 6);
    }

    void aStateUpdateIsNoInputEvenWithoutAType() {
        const Document document = documentOf(
            pasted("%0(a) = UpdateState(U, %para1_x)\n%1(b) = Assign(%para1_x, %para2_y, %0)\n"
                   ": (<Ref[Tensor(F32)], (2)>, <Tensor[Float32], (2)>, <null>) -> (<Tensor[Float32], (2)>)\n"));
        QCOMPARE(nodeNamed(document, "Assign-1").inputs.size(), 2U);
    }

    void aFolderOpensTheGraphWhoseSelectionFailedElseTheLargest() {
        const QTemporaryDir scratch;
        const std::filesystem::path folder = scratch.path().toStdString();
        std::filesystem::create_directory(folder / "rank_0");
        const auto write = [&](std::string_view name, std::size_t padding) {
            writeBytes(folder / "rank_0" / name, oldDump() + std::string(padding, '\n'));
        };
        write("13_validate_0081.ir", 900);
        write("select_kernel_after_graph_0_0101.ir", 0);
        write("select_kernel_before_graph_1_0102.ir", 100);
        write("select_kernel_after_graph_1_0103.ir", 200);
        write("hwopt_d_some_pass_graph_1_0104.ir", 999);
        const Document whole = documentOf(Input::open(folder));
        QCOMPARE(whole.path.filename().string(), "select_kernel_after_graph_1_0103.ir");
        QCOMPARE(whole.alternatives.size(), 3U);

        write("select_kernel_before_graph_2_0110.ir", 0);
        QCOMPARE(documentOf(Input::open(folder)).path.filename().string(), "select_kernel_before_graph_2_0110.ir");
    }

    void anInferenceFailureIsNamedForWhatItIs() {
        const Document document =
            documentOf(pasted("# The following shows the last analyze fail log message.\n-----\n- Caught "
                              "exception:\n-----\nShapes differ.\n"
                              "# IR entry: @f\nsubgraph @f() {\n  %0(a) = Add(%para1_x, %para2_y)\n}\n"));
        QVERIFY(document.graph.ops().empty());
        QVERIFY(hasNotice(document, "nothing to select among its 1 node"));
        QVERIFY(hasNotice(document, "Shapes differ.") && document.failedInLog);
    }

    void anInferenceFailureOpensOnTheLastMarkedOp() {
        const auto analysis = analysed(documentOf(pasted(
            "# The following shows the last analyze fail log message.\n-----\nShapes differ.\n# IR entry: @f\nsubgraph "
            "@f() {\n#------------------------> 0\n  %0(a) = %para3_g(%para1_x)\n#------------------------> 1\n  %1(b) "
            "= S_Prim_Add(%para1_x, %para2_y)\n      : (<Tensor[Float32], (2, 3)>, <Tensor[Float32], (4)>) -> "
            "(<null>)\n      # In file net.py:12, 4~9/  x + y/\n}\n")));
        const NodeId op = analysis->graph.ops().at(0);
        const Node& node = analysis->graph[op];
        QVERIFY(node.op == "Add" && node.sourceLine == "net.py:12" && analysis->isRefused(op));
        QCOMPARE(analysis->graph.typeOf(node.inputs.at(1)).shape, Shape{4});
        const Problem problem = findProblems(*analysis).at(0);
        QVERIFY(mentions(problem.cause, "Shapes differ.") &&
                problem.title == "Add is refused before a kernel is chosen");
    }

    void mindIrAndTheBinaryGraphGiveTheSameVerdicts() {
        for (const char* file : {"mindspore/net.mindir", "mindspore/net.pb"}) {
            const auto analysis = analysed(documentOf(pasted(dataFile(file))));
            const Graph& graph = analysis->graph;
            QCOMPARE(analysis->policy->info().name, "mindspore-cpu-2");
            QCOMPARE(opsOf(graph), "Conv2D Concat Split Add Softplus");
            QCOMPARE(graph[graph.find("conv.weight")].kind, NodeKind::Weight);
            QCOMPARE(graph[graph.find("x")].kind, NodeKind::Input);
            QCOMPARE(graph[graph.ops()[3]].inputs[1], (Value{graph.ops()[2], 1}));
            QCOMPARE(graph[graph.ops()[2]].outputs[1].shape, (Shape{1, 2, 4, 4}));
            QCOMPARE(analysis->statusOf(graph.ops()[4]), Status::Reduced);
            QCOMPARE(analysis->summary.count(Status::Exact), 4U);
        }
    }

    void aBinaryGraphThatWindowsWroteAsTextStillOpens() {
        const std::string bytes = replacedAll(dataFile("mindspore/net.pb"), "\n", "\r\n");
        QCOMPARE(opsOf(documentOf(pasted(bytes)).graph), "Conv2D Concat Split Add Softplus");
    }

    void cutOffFilesOpenOrAreRefused() {
        QVERIFY(beginningsThatOpen(oldDump(), 7) > 300);
        QVERIFY(beginningsThatOpen(dataFile("mindspore/ascend-2.5.ir"), 3) > 300);
        QVERIFY(beginningsThatOpen(dataFile("mindspore/net.mindir"), 1) < 4);
        QCOMPARE(beginningsThatOpen(dataFile("mindspore/net.pb"), 1), 0U);
    }

    void tuplesThatDoubleAreBounded() {
        std::string text =
            "# IR entry: @f\n%para1_x : <Tensor[Float32], (1)>\nsubgraph @f() {\n%0(a) = MakeTuple(%para1_x)\n";
        for (int node = 1; node < 60; ++node)
            text += fmt::format("%{}(a) = MakeTuple(%{}, %{})\n", node, node - 1, node - 1);
        QVERIFY_THROWS_EXCEPTION(Error, documentOf(pasted(text + "Return(%59)\n}\n")));
    }

    void damagedProtobufNamesTheByte() {
        WireMessage message("m.pb",
                            "\x08\x01\x12\x05"
                            "ab");
        QCOMPARE(message.next()->integer(), 1);
        try {
            message.next();
            QFAIL("a field longer than its message was read");
        } catch (const Error& error) {
            QCOMPARE(error.diagnostic().place, "byte 4");
        }
    }
};

KERNELSCOPE_SUITE(MindSporeDumpTest)
#include "mindspore_dump_test.moc"
