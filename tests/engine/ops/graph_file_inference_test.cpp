#include <QTest>

#include "engine/base/json_parser.h"
#include "engine/base/text.h"
#include "engine/ops/inference.h"
#include "tests/engine/onnx/onnx_text.h"
#include "tests/support/suites.h"

#undef slots  // Qt's keyword hides Node::slots

using namespace kernelscope;
using namespace kernelscope::testing;

namespace {

TensorType f32(Shape shape) { return {DType::Float32, std::move(shape)}; }
TensorType i32(Shape shape) { return {DType::Int32, std::move(shape)}; }

/// Attributes are JSON members in single quotes.
std::string inferred(std::string_view dialect, std::string_view op, const std::vector<TensorType>& inputs,
                     std::string attributes = {}, const std::vector<const char*>& slotNames = {}) {
    std::ranges::replace(attributes, '\'', '"');
    Graph graph;
    Node node{.op = Symbol(op), .attributes = parseJson("{" + attributes + "}", "test"), .outputsDeclared = false};
    for (const TensorType& type : inputs)
        node.inputs.push_back({graph.add({.kind = NodeKind::Input, .outputs = {type}})});
    for (const char* slot : slotNames) node.slots.emplace_back(slot);
    node.outputs = inferOutputs(graph, node, {dialect}).types;
    std::vector<Value> values;
    for (std::uint32_t output = 0; output < node.outputs.size(); ++output)
        values.push_back({NodeId(inputs.size()), output});
    graph.add(node);
    return typesOf(graph, values);
}

constexpr std::string_view kHandWritten = R"({"kernelscope_graph": 1, "target": {"policy": "ascend", "dims": {"n": 4}},
  "sources": [{"name": "x", "kind": "input", "dtype": "fp16", "shape": ["n", 6]}],
  "nodes": [
    {"name": "sum", "op": "TensorAdd", "inputs": ["halves:0", "halves:1"]},
    {"name": "halves", "op": "Split", "inputs": ["x"], "attrs": {"axis": 1, "output_num": 2}},
    {"name": "stated", "op": "ReLU", "inputs": ["sum"], "outputs": [{"dtype": "unknown"}]},
    {"name": "odd", "op": "Mystery", "inputs": ["sum"]}],
  "outputs": ["sum", "stated", "odd"]})";

}  // namespace

class GraphFileInferenceTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void mindSporeWindowsFollowThePadMode() {
        const std::vector inputs{f32({1, 3, 224, 224}), f32({64, 3, 7, 7})};
        QCOMPARE(inferred("mindspore", "Conv2D", inputs), "float32 [1, 64, 218, 218]");
        QCOMPARE(inferred("mindspore", "Conv2D", inputs, "'stride': [1, 1, 2, 2], 'pad_mode': 'SAME'"),
                 "float32 [1, 64, 112, 112]");
        QCOMPARE(inferred("mindspore", "Conv2D", inputs, "'pad_mode': 'pad', 'pad_list': [3, 3, 0, 0]"),
                 "float32 [1, 64, 224, 218]");
        QCOMPARE(inferred("mindspore", "MaxPool", {f32({1, 6, 28, 28})}, "'ksize': [1, 2, 2, 1], 'strides': 2"),
                 "float32 [1, 6, 14, 14]");
    }

    void mindSporeOpsGiveAllTheirOutputs() {
        QCOMPARE(inferred("mindspore", "LayerNorm", {f32({2, 5, 8}), f32({8}), f32({8})}, "'begin_norm_axis': -1"),
                 "float32 [2, 5, 8]; float32 [2, 5, 1]; float32 [2, 5, 1]");
        QCOMPARE(inferred("mindspore", "ArgMaxWithValue", {f32({2, 5})}, "'axis': 1"), "int32 [2]; float32 [2]");
    }

    void mindSporeOperandsAreAttributes() {
        QCOMPARE(inferred("mindspore", "MatMul", {f32({2, 3}), f32({5, 3})}, "'transpose_b': true"), "float32 [2, 5]");
        QCOMPARE(inferred("mindspore", "ReduceMean", {f32({2, 3, 4})}, "'axis': -1, 'keep_dims': true"),
                 "float32 [2, 3, 1]");
        QCOMPARE(inferred("mindspore", "Reshape", {f32({2, 3, 4})}, "'shape': [-1, 4]"), "float32 [6, 4]");
        QCOMPARE(inferred("mindspore", "GatherV2", {f32({9, 4}), i32({2, 3})}), "float32 [2, 3, 4]");
        QCOMPARE(inferred("mindspore", "Cast", {f32({2})}, "'dst_type': 'fp16'"), "float16 [2]");
        QCOMPARE(inferred("mindspore", "Cast", {f32({2})}), "unknown [2]");
        QCOMPARE(inferred("mindspore", "StridedSlice", {f32({8, 6})},
                          "'begin': [1, 0], 'end': [2, 6], 'strides': [1, 4], 'shrink_axis_mask': 1"),
                 "float32 [2]");
    }

    void paddleOpsFindTheirInputsBySlot() {
        QCOMPARE(inferred("paddle", "conv2d", {f32({8, 3, 3, 3}), f32({1, 3, 9, 9})}, "'paddings': [1, 0]",
                          {"Filter", "Input"}),
                 "float32 [1, 8, 9, 7]");
        QCOMPARE(inferred("paddle", "lookup_table_v2", {i32({2}), f32({9, 4})}), "float32 [2, 4]");
        QCOMPARE(inferred("paddle", "reduce_sum_grad", {f32({2}), f32({2, 3})}, "", {"Out@GRAD", "X"}),
                 "float32 [2, 3]");
    }

    void paddleAttributesKeepTheirMeaning() {
        QCOMPARE(inferred("paddle", "reduce_sum", {f32({2, 3})}, "'dim': [1], 'out_dtype': 6"), "float64 [2]");
        QCOMPARE(inferred("paddle", "reduce_sum", {f32({2, 3})}, "'dim': [1], 'reduce_all': true, 'keep_dim': true"),
                 "float32 [1, 1]");
        QCOMPARE(inferred("paddle", "reduce_sum", {f32({2, 3})}), "float32 [...]");
        QCOMPARE(inferred("paddle", "elementwise_add", {f32({2, 3, 4}), f32({3})}, "'axis': 1"), "float32 [2, 3, 4]");
        QCOMPARE(inferred("paddle", "pool2d", {f32({1, 3, 9, 9})}, "'ksize': [2, 2], 'adaptive': true"),
                 "float32 [1, 3, 2, 2]");
    }

    void aHandWrittenFileGetsOnlyWhatItLeavesOut() {
        const auto analysis = analysed(readBytes(std::string(kHandWritten)));
        QCOMPARE(outputTypesOf(*analysis), "float16 [4, 3]; unknown [4, 3]; unknown [...]");
        QVERIFY(warningsOf(analysis->warnings).find("the outputs of Mystery cannot be inferred") != std::string::npos);
    }

    void aLongChainNeedsNoDeepStack() {
        Graph graph;
        Value value{graph.add({.kind = NodeKind::Input, .outputs = {f32({2})}})};
        for (int link = 0; link < 100'000; ++link) {
            value = {graph.add({.op = Symbol("ReLU"), .inputs = {value}, .outputsDeclared = false})};
        }
        Progress progress;
        QCOMPARE(typesOf(inferTypes(graph, {"mindspore"}, progress).graph, {value}), "float32 [2]");
    }
};

KERNELSCOPE_SUITE(GraphFileInferenceTest)
#include "graph_file_inference_test.moc"
