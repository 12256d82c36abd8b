#include <onnx/onnx_pb.h>

#include <fmt/format.h>
#include <QTemporaryDir>
#include <QTest>

#include "engine/analysis/fixes.h"
#include "engine/catalog.h"
#include "tests/engine/onnx/onnx_text.h"
#include "tests/support/suites.h"
#include "tests/support/test_files.h"
#include "tests/support/text_checks.h"

using namespace kernelscope;
using namespace kernelscope::testing;
namespace fs = std::filesystem;

namespace {

constexpr std::string_view kBranches = R"(g (bool c, float16[n, 4] x) => (any y) {
    r = Relu(x)
    y = If(c) <then_branch = a () => (any t) { t = Neg(r) }, else_branch = b () => (any e) { e = Add(r, x) }>
})";

constexpr std::string_view kLoopInFunction = R"(g (float[3] x, int64 n) => (any y, any z) {
    y, z = local.Repeat <to = 10> (x, n)
}
<domain: "local", opset_import: ["" : 17]>
Repeat <to> (a, count) => (last, all) {
    h = Cast <to: int = @to> (a)
    last, all = Loop(count, , h) <body = b (any i, any c, any v) => (any c2, any v2, any s) {
        c2 = Identity(c)
        v2 = Add(v, h)
        s = Neg(h)
    }>
})";

onnx::ModelProto modelOf(std::string_view graph) {
    onnx::ModelProto model;
    model.ParseFromString(onnxBytes(graph));
    return model;
}

onnx::ModelProto modelWithWeight(const std::string& bytes) {
    onnx::ModelProto model = modelOf("g (float[1, 1024] x) => (any y) { y = Add(x, w) }");
    onnx::TensorProto& weight = *model.mutable_graph()->add_initializer();
    weight.set_name("w");
    weight.set_data_type(onnx::TensorProto::FLOAT);
    weight.add_dims(1024);
    weight.set_raw_data(bytes);
    return model;
}

onnx::ModelProto modelWithExternalWeight(const std::string& location) {
    onnx::ModelProto model = modelWithWeight("");
    onnx::TensorProto& weight = *model.mutable_graph()->mutable_initializer(0);
    weight.clear_raw_data();
    weight.set_data_location(onnx::TensorProto::EXTERNAL);
    for (const auto& [key, value] : {std::pair("location", location), std::pair("offset", std::string("16"))}) {
        onnx::StringStringEntryProto& entry = *weight.add_external_data();
        entry.set_key(key);
        entry.set_value(value);
    }
    return model;
}

Document readSaved(const onnx::ModelProto& model, const fs::path& path) {
    writeBytes(path, model.SerializeAsString());
    Progress progress;
    return readDocument(Input::open(path), progress);
}

const Node& nodeNamed(const Graph& graph, std::string_view name) {
    if (graph.find(name) == NodeId::None) throw std::invalid_argument("no node " + std::string(name));
    return graph[graph.find(name)];
}

std::string namesOf(const Graph& graph, const std::vector<NodeId>& ids) {
    std::string names;
    for (const NodeId id : ids) names += (names.empty() ? "" : " ") + graph[id].name;
    return names;
}

bool says(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

}  // namespace

class OnnxReaderTest : public QObject {
    Q_OBJECT
private slots:
    void aFixAndASavedGraphUseTheModelsOwnNames() {
        Progress progress;
        const auto analysis =
            analysed(readBytes(onnxBytes("g (double[2] x) => (double[2] logits) { logits = Erf(x) }")));
        const Fix fix = planFixes(*analysis, progress).at(0);
        VERIFY_HOLDS(fix.code.back(), R"(["logits_f32"], ["logits"])");
        const Graph saved = readBytes(graphFileText(*analysis->document)).graph;
        COMPARE_TEXT(saved.nameInModel(saved.outputs.at(0)), "logits");
    }

    void inputsInitializersAndConstantsBecomeSources() {
        const Document document = readBytes(onnxBytes(R"(g (float[2] x, float[2] w = {1.0, 2.0}) => (any y) {
            c = Constant <value_float = 0.5> ()
            a = Add(x, w)
            y = Mul(a, c)
        })"));
        QCOMPARE(document.target.policy, "onnxruntime");
        QCOMPARE(document.target.options["opsets"][""].asInt(), 17);
        QCOMPARE(nodeNamed(document.graph, "x").kind, NodeKind::Input);
        QCOMPARE(nodeNamed(document.graph, "w").kind, NodeKind::Weight);
        QCOMPARE(nodeNamed(document.graph, "w").data->bytes, std::string("\0\0\x80\x3F\0\0\0\x40", 8));
        QCOMPARE(nodeNamed(document.graph, "c").kind, NodeKind::Constant);
        QCOMPARE(namesOf(document.graph, document.graph.ops()), "Add_1 Mul_2");
    }

    void namesAreMadeUniqueAndValid() {
        onnx::ModelProto model = modelOf("g (float[2] x) => (any d) { a = Neg(x) b = Neg(a) c = Neg(b) d = Neg(c) }");
        auto& nodes = *model.mutable_graph()->mutable_node();
        nodes[1].set_name("Neg_0");
        nodes[2].set_name("Neg_0");
        nodes[3].set_name("bad\xFF");
        const Document document = readBytes(model.SerializeAsString());
        QCOMPARE(namesOf(document.graph, document.graph.ops()), "Neg_0#3 Neg_0 Neg_0#2 bad\uFFFD");
        QVERIFY(says(warningsOf(document.warnings), "share a name"));
    }

    void nodesNeedNotBeSorted() {
        const auto analysis = analysed(readBytes(onnxBytes("g (double[2] x) => (any y) { y = Neg(a) a = Abs(x) }")));
        QCOMPARE(outputTypesOf(*analysis), "float64 [2]");
    }

    void optionalArgumentsStayAbsent() {
        const Document document = readBytes(onnxBytes(R"(g (float[2, 4] x, float[4] s, float top) => (any y, any d) {
            c = Clip(x, , top)
            y, , d = LayerNormalization(c, s)
        })"));
        QVERIFY(!nodeNamed(document.graph, "Clip_0").inputs[1].present());
        QCOMPARE(nodeNamed(document.graph, "LayerNormalization_1").absentOutputs, std::vector<std::uint32_t>{1});
        QCOMPARE(outputTypesOf(*analysed(document)), "float32 [2, 4]; float32 [2, 1]");
    }

    void subgraphsAreFlattenedAndReadOuterValues() {
        const Document document = readBytes(onnxBytes(kBranches));
        const Graph& graph = document.graph;
        QCOMPARE(namesOf(graph, graph.ops()), "Relu_0 If_1/then_branch/Neg_0 If_1/else_branch/Add_0 If_1");
        QCOMPARE(nodeNamed(graph, "If_1/else_branch/Add_0").subgraph, 2U);
        QCOMPARE(nodeNamed(graph, "If_1/else_branch/Add_0").inputs[0].node, graph.find("Relu_0"));
        QCOMPARE(graph.subgraphs.at(1).owner, graph.find("If_1"));
        QCOMPARE(outputTypesOf(*analysed(document)), "float16 [n, 4]");
    }

    void aFunctionCallGetsABodyWithItsAttributes() {
        const Document document = readBytes(onnxBytes(kLoopInFunction));
        const Graph& body = *nodeNamed(document.graph, "Repeat_0").body;
        QCOMPARE(nodeNamed(body, "Cast_0").attributes["to"].asInt(), 10);
        QCOMPARE(outputTypesOf(*analysed(document)), "float16 [...]; float16 [?, 3]");
    }

    void aFunctionThatCallsItselfStillOpens() {
        const Document document = readBytes(onnxBytes(R"(g (float[3] x) => (any y) { y = local.F(x) }
            <domain: "local", opset_import: ["" : 17]> F (a) => (b) { b = local.F(a) })"));
        QVERIFY(says(warningsOf(document.warnings), "the function F calls itself"));
        QCOMPARE(outputTypesOf(*analysed(document)), "unknown [...]");
    }

    void functionsThatDoubleAtEachLevelAreRefused() {
        std::string text = R"(g (float[2] x) => (any y) { y = local.F30(x) }
            <domain: "local", opset_import: ["" : 17]> F0 (a) => (c) { c = Relu(a) })";
        for (int level = 1; level <= 30; ++level) {
            text += fmt::format(
                R"( <domain: "local", opset_import: ["local" : 1]> F{0} (a) => (c) {{ b = local.F{1}(a) c = local.F{1}(b) }})",
                level, level - 1);
        }
        QVERIFY(says(refusalOf(onnxBytes(text)), "limit"));
    }

    void aGraphFileOfTheModelSelectsAlike() {
        for (const std::string_view graph : {kBranches, kLoopInFunction}) {
            const Document model = readBytes(onnxBytes(graph));
            const auto first = analysed(model), second = analysed(readBytes(graphFileText(model)));
            QCOMPARE(outputTypesOf(*second), outputTypesOf(*first));
            QCOMPARE(namesOf(second->graph, second->order), namesOf(first->graph, first->order));
            QVERIFY(second->summary == first->summary);
        }
    }

    void anUnknownOpLeavesTypesUnknownUntilTheModelStatesOne() {
        const auto analysis = analysed(readBytes(onnxBytes(R"(g (float[2] x) => (any b, int32[5] c, any d) {
            a = local.Mystery(x)
            b = Relu(a)
            c = local.Mystery(x)
            d = Neg(c)
        })")));
        QCOMPARE(outputTypesOf(*analysis), "unknown [...]; int32 [5]; int32 [5]");
        QVERIFY(says(warningsOf(analysis->warnings), "the outputs of Mystery cannot be inferred"));
    }

    void aDeclaredDTypeThatCannotBeIsKeptWithAWarning() {
        const Document document = readBytes(onnxBytes("g (float[2] x) => (float16[2] y) { y = Relu(x) }"));
        QVERIFY(says(warningsOf(document.warnings), "declares float16 for an output of Relu that has to be float32"));
        QCOMPARE(outputTypesOf(*analysed(document)), "float16 [2]");
    }

    void declaredTypesFollowAnEditedInput() {
        Document document = readBytes(onnxBytes("g (float[2] x) => (float[2] y) { y = Relu(x) }"));
        Node input = nodeNamed(document.graph, "x");
        input.outputs = {{DType::Float16, {7}}};
        document.graph.replace(document.graph.find("x"), input);
        QCOMPARE(outputTypesOf(*analysed(document)), "float16 [7]");
    }

    void pinnedDimensionsFlowThroughTheGraph() {
        Document document = readBytes(onnxBytes("g (float[batch, len] x) => (any y) { y = Concat <axis = 1> (x, x) }"));
        QCOMPARE(outputTypesOf(*analysed(document)), "float32 [batch, ?]");
        document.target.options.set("dims", Json().set("len", 8).set("bacth", 2));
        const auto analysis = analysed(document);
        QCOMPARE(outputTypesOf(*analysis), "float32 [batch, 16]");
        QVERIFY(says(warningsOf(analysis->warnings), "Did you mean \"batch\"?"));
        document.target.options.set("dims", Json().set("len", "many"));
        QVERIFY_THROWS_EXCEPTION(Error, analysed(document));
    }

    void largeWeightsStayInTheFile() {
        const QTemporaryDir folder;
        const fs::path path = fs::path(folder.path().toStdString()) / "weights.bin";
        const std::string bytes(4096, 'w');
        const Document document = readSaved(modelWithWeight(bytes), path);
        const TensorData& data = *nodeNamed(document.graph, "w").data;
        QVERIFY(data.bytes.empty());
        QCOMPARE(data.file, path);
        QCOMPARE(fileBytes(path).substr(data.offset, data.size), bytes);
    }

    void dataOfTheWrongSizeIsIgnored() {
        const Document document = readBytes(modelWithWeight("abcd").SerializeAsString());
        QVERIFY(!nodeNamed(document.graph, "w").data);
        QVERIFY(says(warningsOf(document.warnings), "does not fit its dtype and shape"));
    }

    void externalWeightsAreFoundOnlyInTheModelsFolder() {
        const QTemporaryDir temporary;
        const fs::path outer = temporary.path().toStdString(), folder = outer / "model";
        fs::create_directory(folder);
        for (const fs::path& file : {outer / "other", folder / "w.data"}) writeBytes(file, std::string(16 + 4096, 'w'));
        writeBytes(folder / "short.data", "w");
        fs::create_symlink(outer / "other", folder / "link");

        const Document beside = readSaved(modelWithExternalWeight("w.data"), folder / "m.onnx");
        QCOMPARE(nodeNamed(beside.graph, "w").data->file, folder / "w.data");
        QCOMPARE(nodeNamed(beside.graph, "w").data->offset, 16U);
        const std::vector<std::pair<std::string, std::string>> refused{{"../other", "outside the model's folder"},
                                                                       {outer / "other", "outside the model's folder"},
                                                                       {"link", "outside the model's folder"},
                                                                       {"gone.data", "not beside the model"},
                                                                       {"short.data", "does not hold all the weights"}};
        for (const auto& [location, cause] : refused) {
            const Document document = readSaved(modelWithExternalWeight(location), folder / "m.onnx");
            QVERIFY(!nodeNamed(document.graph, "w").data);
            QVERIFY2(says(warningsOf(document.warnings), cause), location.c_str());
            QCOMPARE(analysed(document)->summary.count(Status::Exact), 1U);
        }
    }

    void brokenWiringIsRefusedByName() {
        QVERIFY(says(refusalOf(onnxBytes("g (float x) => (any y) { y = Add(x, ghost) }")),
                     "node Add_0: no node, input or initializer gives the value \"ghost\""));
        QVERIFY(says(refusalOf(onnxBytes("g (float x) => (any y) { y = Neg(x) y = Abs(x) }")), "\"y\" is made twice"));
        QVERIFY(
            says(refusalOf(onnxBytes("g (float x) => (any y) { y = Add(x, z) z = Neg(y) }")), "a cycle of 2 nodes"));
    }

    void aCutOffModelIsRefused() {
        onnx::ModelProto model = modelWithWeight(std::string(4096, 'w'));
        model.mutable_opset_import()->DeleteSubrange(1, 2);
        const std::string bytes = model.SerializeAsString();
        for (std::size_t size = 0; size < bytes.size(); ++size) QVERIFY(!refusalOf(bytes.substr(0, size)).empty());
        QVERIFY(says(refusalOf(bytes.substr(0, 2000)), "byte 2: the model is cut off"));
    }

    void deepNestingIsRefused() {
        onnx::ModelProto model = modelOf("g (bool c) => () { }");
        onnx::GraphProto* graph = model.mutable_graph();
        for (int depth = 0; depth < 500; ++depth) {
            onnx::NodeProto* node = graph->add_node();
            node->set_op_type("If");
            graph = node->add_attribute()->mutable_g();
        }
        QVERIFY(says(refusalOf(model.SerializeAsString()), "nest deeper than 64"));
    }

    void readingCanBeCancelled() {
        Progress progress;
        progress.cancel();
        QVERIFY_THROWS_EXCEPTION(Cancelled, readDocument(Input::fromBytes("m", onnxBytes(kBranches)), progress));
    }
};

KERNELSCOPE_SUITE(OnnxReaderTest)
#include "onnx_reader_test.moc"
