#include "engine/frameworks/onnx/session/quantised.h"

#include <map>
#include <set>

#include "engine/base/text.h"
#include "engine/frameworks/onnx/ops/types.h"
#include "engine/frameworks/onnx/policy/providers.h"
#include "engine/frameworks/onnx/session/graph_queries.h"

namespace kernelscope::onnxruntime {
namespace {

constexpr std::string_view kSelectors = "qdq_selector_action_transformer.cc";
constexpr std::string_view kTitle = "{ops} quantised, but run in floats";

constexpr Rule kSigned{"onnxruntime.quantised.signed",
                       "on x86-64 ONNX Runtime runs such ops on integers only if their activations are uint8. It turns "
                       "int8 ones into uint8 "
                       "itself, but not a value that has several readers. So the ops around those values dequantise, "
                       "compute in floats and "
                       "quantise again",
                       "qdq_s8_to_u8.cc: QDQS8ToU8Transformer", Rule::Role::Plain, kTitle};
constexpr Rule kUseUnsigned{
    "onnxruntime.quantised.use-unsigned",
    "make the activations uint8, which changes no scale (or quantise again with activation_type=QuantType.QUInt8). The "
    "session option session.qdqisint8allowed=1 also puts these ops on integers, but its kernels can be slower than the "
    "floats",
    "", Rule::Role::Cure};
constexpr Rule kLevel{"onnxruntime.quantised.level",
                      "integer kernels are put in only from the level extended on, and this session is at {level}",
                      kSelectors, Rule::Role::Plain, kTitle};
constexpr Rule kSavedEarly{"onnxruntime.quantised.saved-early",
                           "no op of the saved graph runs on integers. It was probably saved below the level extended, "
                           "where ONNX Runtime puts in no integer kernels",
                           kSelectors, Rule::Role::Plain, kTitle};
constexpr Rule kOtherScale{"onnxruntime.quantised.other-scale",
                           "such an op works on quantised values as they are only if its input and its result have one "
                           "scale and one zero point, and these differ",
                           "qdq_util.cc: IsQDQPairSupported", Rule::Role::Plain, kTitle};
constexpr Rule kNoIntegerForm{"onnxruntime.quantised.no-integer-form",
                              "the CPU provider has no integer form of such ops, so quantising them only adds "
                              "conversions and rounding. Leave them out with op_types_to_quantize",
                              kSelectors, Rule::Role::Plain, kTitle};
constexpr Rule kWide{"onnxruntime.quantised.not-eight-bits",
                     "the CPU provider's integer kernels take activations of 8 bits, and these are {dtype}", kSelectors,
                     Rule::Role::Plain, kTitle};
constexpr Rule kFloatResult{
    "onnxruntime.quantised.float-result",
    "an integer kernel gives a quantised result, so it is used only where a QuantizeLinear alone reads that. Here the "
    "result is also wanted in floats, by another op or as an output",
    "qdq_selectors.cc: NodeGroupSelector::CheckQDQNodes", Rule::Role::Plain, kTitle};
constexpr Rule kKeptActivation{"onnxruntime.quantised.kept-activation",
                               "a {activation} stands between the op and its QuantizeLinear. ONNX Runtime drops it "
                               "only if the quantised range does the same job; for a Relu, the zero point must be the "
                               "dtype's lowest value. Quantise again without symmetric activations",
                               "relu_quantizelinear.cc: ReluQuantFusion", Rule::Role::Plain, kTitle};
constexpr Rule kUnexplained{"onnxruntime.quantised.unexplained",
                            "these ops read quantised values, but the session runs them in floats on {backend}. ONNX "
                            "Runtime does not say why, and {guess}",
                            kSelectors, Rule::Role::Plain, kTitle};

bool hasIntegerKernel(Symbol op) {
    return isOneOf(op, {"Conv", "MatMul", "Gemm", "Add", "Mul", "Concat", "AveragePool", "GlobalAveragePool",
                        "LeakyRelu", "Sigmoid", "Softmax", "Where"});
}

/// These work on the quantised values as they are, if both sides have one scale.
bool onlyMovesValues(Symbol op) {
    return isOneOf(
        op, {"MaxPool", "Resize", "Gather", "GatherElements", "Reshape", "Transpose", "Squeeze", "Unsqueeze", "Flatten",
             "Split", "Slice", "Expand", "Tile", "DepthToSpace", "ReduceMax", "ReduceMin", "Relu", "Clip", "Identity"});
}

bool isConstant(const Graph& graph, Value value) {
    return graph[value.node].isSource() && graph[value.node].kind != NodeKind::Input;
}

/// A written op with the quantised values around it.
struct Unit {
    std::vector<Value> activations;  ///< that it reads, and the one that it gives
    bool resultIsQuantised = false;
    bool someReaderQuantises = false;
};

std::optional<Unit> unitOf(const Wiring& written, NodeId op) {
    const Graph& graph = written.graph;
    if (graph[op].op.view().ends_with("uantizeLinear") || !isFloat(graph.typeOf({op}).dtype)) return std::nullopt;
    Unit unit;
    for (const Value input : graph[op].inputs) {
        if (!input.present() || !isFloat(graph.typeOf(input).dtype)) continue;
        const Value quantised = written.inputOf(written.producerOf(input, "DequantizeLinear"), 0);
        // A Resize's scales and a Clip's bounds are no operands.
        if (!quantised.present() && !(isConstant(graph, input) && onlyMovesValues(graph[op].op))) return std::nullopt;
        if (quantised.present() && !isConstant(graph, quantised)) unit.activations.push_back(quantised);
    }
    if (unit.activations.empty()) return std::nullopt;
    Value result{op};
    if (const NodeId next = written.soleReaderOf(result);
        next != NodeId::None && isOneOf(graph[next].op, {"Relu", "Clip"}))
        result = {next};
    const std::vector<NodeId> readers = written.readersOf(result);
    const auto quantises = [&graph](NodeId reader) { return graph[reader].op == "QuantizeLinear"; };
    const auto first = std::ranges::find_if(readers, quantises);
    unit.someReaderQuantises = first != readers.end();
    unit.resultIsQuantised = unit.someReaderQuantises && readers.size() == 1 && !written.isOutput(result);
    if (unit.someReaderQuantises) unit.activations.push_back({*first});
    return unit;
}

/// The launch that computes the op in floats, if none of its launches reads integers.
NodeId floatLaunchOf(const Session& session, NodeId op) {
    NodeId found = NodeId::None;
    for (const NodeId id : session.lineage.fateOf(op).launches) {
        const Node& node = session.graph[id];
        if (node.op.view().ends_with("uantizeLinear") || node.inputs.empty()) continue;
        const auto isOfIntegers = [&](Value input) { return isQuantised(session.graph.typeOf(input).dtype); };
        // What a provider does inside a partition that it compiles cannot be seen.
        if (std::ranges::any_of(node.inputs, isOfIntegers) || session[id].partition > 0) return NodeId::None;
        if (isFloat(session.graph.typeOf({id}).dtype) && session.lineage.of(id).chief == op) found = id;
    }
    return found;
}

bool hasSeveralReaders(const Wiring& written, Value quantised) {
    const NodeId dequantise = written.soleReaderOf(quantised);
    return dequantise == NodeId::None || written.readersOf({dequantise}).size() + written.isOutput({dequantise}) > 1;
}

/// Of the DequantizeLinear before the op and the QuantizeLinear after it, where both are stored in the model.
bool scalesDiffer(const Wiring& written, NodeId op) {
    const NodeId before = written.producerOf(written.inputOf(op, 0), "DequantizeLinear"),
                 after = written.soleReaderOf({op});
    if (before == NodeId::None || after == NodeId::None || written.graph[after].op != "QuantizeLinear") return false;
    return std::ranges::any_of(std::array{1, 2}, [&](std::size_t index) {
        const Value left = written.inputOf(before, index), right = written.inputOf(after, index);
        if (!left.present() || !right.present()) return false;
        const auto &leftData = written.graph[left.node].data, &rightData = written.graph[right.node].data;
        return leftData && rightData && leftData->bytes != rightData->bytes;
    });
}

bool hasLowestZeroPoint(const Wiring& written, NodeId quantise) {
    const Value zero = written.inputOf(quantise, 2);
    if (!zero.present() || !written.graph[zero.node].data) return true;
    const char lowest = written.graph.typeOf(zero).dtype == DType::Int8 ? '\x80' : '\0';
    return written.graph[zero.node].data->bytes.find_first_not_of(lowest) == std::string::npos;
}

struct Cause {
    Reason why;
    std::vector<Reason> cures;
};

std::optional<Cause> causeOf(const Session& session, const Wiring& written, NodeId op, const Unit& unit, Symbol backend,
                             std::string_view level) {
    const Symbol type = written.graph[op].op;
    if (!unit.resultIsQuantised &&
        !(hasIntegerKernel(type) && (unit.someReaderQuantises || isOneOf(type, {"Conv", "MatMul", "Gemm"}))))
        return std::nullopt;
    Cause unexplained{{&kUnexplained, {}, {{"backend", backend}, {"guess", session.guessAtCause}}}};
    if (backend != kCpu) return unexplained;
    if (level == "disabled" || level == "basic") return Cause{{&kLevel, {}, {{"level", std::string(level)}}}};
    if (!hasIntegerKernel(type) && !onlyMovesValues(type)) return Cause{{&kNoIntegerForm}};
    for (const Value activation : unit.activations) {
        const DType dtype = written.graph.typeOf(activation).dtype;
        if (bitsOf(dtype) != 8 && isQuantised(dtype)) return Cause{{&kWide, {}, {{"dtype", dtype}}}};
    }
    if (!unit.resultIsQuantised && (unit.someReaderQuantises || type == "Conv")) return Cause{{&kFloatResult}};
    if (onlyMovesValues(type) && scalesDiffer(written, op)) return Cause{{&kOtherScale}};
    const auto staysSigned = [&](Value activation) {
        return written.graph.typeOf(activation).dtype == DType::Int8 && hasSeveralReaders(written, activation);
    };
    if (std::ranges::any_of(unit.activations, staysSigned)) return Cause{{&kSigned}, {{&kUseUnsigned}}};
    if (const NodeId next = written.soleReaderOf({op}); next != NodeId::None &&
                                                        isOneOf(written.graph[next].op, {"Relu", "Clip"}) &&
                                                        session.lineage.fateOf(next).kind == Fate::Kind::Runs &&
                                                        !hasLowestZeroPoint(written, written.soleReaderOf({next})))
        return Cause{{&kKeptActivation, {}, {{"activation", written.graph[next].op}}}};
    return unexplained;
}

/// The QuantizeLinear nodes to int8 that only DequantizeLinear nodes read, all with stored zero points, and those.
std::vector<NodeId> signedPairsIn(const Graph& graph) {
    const Wiring wiring(graph);
    const auto hasSignedZero = [&](NodeId op) {
        const Value zero = wiring.inputOf(op, 2);
        return zero.present() && graph[zero.node].kind == NodeKind::Weight && graph.typeOf(zero).dtype == DType::Int8 &&
               graph[zero.node].data && graph[zero.node].data->file.empty() && graph[op].subgraph == 0;
    };
    const auto isItsReverse = [&](NodeId op) { return graph[op].op == "DequantizeLinear" && hasSignedZero(op); };
    std::vector<NodeId> nodes;
    for (const NodeId op : graph.ops()) {
        if (graph[op].op != "QuantizeLinear" || !hasSignedZero(op) || wiring.isOutput({op}) ||
            isConstant(graph, graph[op].inputs[0]))
            continue;
        const std::vector<NodeId> readers = wiring.readersOf({op});
        if (!std::ranges::all_of(readers, isItsReverse)) continue;
        nodes.push_back(op);
        nodes.insert(nodes.end(), readers.begin(), readers.end());
    }
    return nodes;
}

Node shiftedToUnsigned(Node zero) {
    std::string bytes = zero.data->bytes;
    for (char& byte : bytes) byte = static_cast<char>(static_cast<unsigned char>(byte) ^ 0x80U);
    return {.kind = NodeKind::Weight,
            .name = zero.name + "_uint8",
            .outputs = {{DType::UInt8, zero.outputs.front().shape}},
            .data = std::make_shared<const TensorData>(TensorData{std::move(bytes)})};
}

constexpr std::string_view kUnsignedLines = R"(import numpy as np
from onnx import TensorProto, numpy_helper
graph = model.graph
stored = {t.name: t for t in graph.initializer}
signed = lambda n: len(n.input) > 2 and n.input[2] in stored and stored[n.input[2]].data_type == TensorProto.INT8
readers, shifted = {v.name: [None] for v in graph.output}, {}
for n in graph.node:
    for name in n.input: readers.setdefault(name, []).append(n)
for q in [n for n in graph.node if n.op_type == "QuantizeLinear" and signed(n) and n.input[0] not in stored]:
    after = readers.get(q.output[0], [])
    if not all(n and n.op_type == "DequantizeLinear" and signed(n) for n in after): continue
    for n in [q, *after]:
        zero = numpy_helper.to_array(stored[n.input[2]]).astype(np.int16) + 128
        n.input[2] += "_uint8"
        shifted[n.input[2]] = numpy_helper.from_array(zero.astype(np.uint8), n.input[2])
    for a in q.attribute:
        if a.name == "output_dtype": a.i = TensorProto.UINT8
graph.initializer.extend(shifted.values())
del graph.value_info[:])";

}  // namespace

void findOpsLeftInFloat(Session& session, const Graph& written, std::string_view level) {
    const Wiring wiring(written);
    std::vector<Session::Remark> remarks;
    bool someRunsOnIntegers = false;
    for (const NodeId op : written.ops()) {
        const std::optional<Unit> unit = unitOf(wiring, op);
        const NodeId launch = unit ? floatLaunchOf(session, op) : NodeId::None;
        someRunsOnIntegers |= unit && launch == NodeId::None && hasIntegerKernel(written[op].op);
        if (launch == NodeId::None) continue;
        if (std::optional<Cause> cause = causeOf(session, wiring, op, *unit, session[launch].backend, level))
            remarks.push_back({op, std::move(cause->why), std::move(cause->cures), Status::Raised});
    }
    const auto isUnexplained = [](const Session::Remark& remark) { return remark.why.rule == &kUnexplained; };
    if (level.empty() && session.firstBackend == kCpu && !someRunsOnIntegers &&
        std::ranges::any_of(remarks, isUnexplained)) {
        for (Session::Remark& remark : remarks) remark = {remark.node, {&kSavedEarly}, {}, Status::Raised};
    }
    std::ranges::move(remarks, std::back_inserter(session.remarks));
}

std::optional<fixes::Proposal> proposeUnsignedActivations(const Analysis& analysis, const Problem& problem) {
    if (problem.reasons.empty() || problem.reasons.front().rule != &kSigned) return std::nullopt;
    const Graph& graph = analysis.document->graph;
    const Readers readers(graph);
    const std::vector<NodeId> nodes = signedPairsIn(graph);
    if (nodes.empty()) return std::nullopt;

    edit::Paste zeros;
    std::map<NodeId, NodeId> shifted;
    std::vector<Edit> rewiring;
    for (const NodeId op : nodes) {
        const NodeId zero = graph[op].inputs[2].node;
        const auto [entry, isNew] = shifted.try_emplace(zero, static_cast<NodeId>(graph.idLimit() + shifted.size()));
        if (isNew) zeros.fragment.add(shiftedToUnsigned(graph[zero]));
        rewiring.emplace_back(edit::Connect{{op, 2}, {entry->second}});
        if (graph[op].op == "QuantizeLinear" && graph[op].attributes.find("output_dtype"))
            rewiring.emplace_back(edit::SetAttribute{op, "output_dtype", onnxCodeOf(DType::UInt8)});
    }
    const std::set<NodeId> changed(nodes.begin(), nodes.end());
    edit::Remove unread;
    for (const auto& [zero, replacement] : shifted) {
        if (std::ranges::all_of(readers.of(zero),
                                [&](Use use) { return changed.contains(use.node) && use.index == 2; }))
            unread.nodes.push_back(zero);
    }
    fixes::Proposal proposal{
        .title = "Make the activations uint8",
        .edits = {std::move(zeros)},
        .risk =
            "Each zero point moves by 128, so the quantised values mean the same. Integer kernels round a little "
            "differently from float ones, and on a processor without VNNI they can saturate unless the weights were "
            "quantised with reduce_range.",
        .whereRun =
            "These lines work on model = onnx.load(...). They were run on a ResNet-50, whose convolutions ONNX "
            "Runtime 1.32 then all ran on integers."};
    std::ranges::move(rewiring, std::back_inserter(proposal.edits));
    proposal.edits.emplace_back(std::move(unread));
    for (const std::string_view line : split(kUnsignedLines, '\n')) proposal.code.emplace_back(line);
    return proposal;
}

}  // namespace kernelscope::onnxruntime
