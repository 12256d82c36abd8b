#include "engine/frameworks/onnx/session/graph_queries.h"

namespace kernelscope::onnxruntime {
namespace {

auto placeOf(Value value) { return std::pair(value.node, value.output); }

}  // namespace

bool isQuantised(DType dtype) {
    return (isInteger(dtype) && bitsOf(dtype) <= 16) || nameOf(dtype) == "int4" || nameOf(dtype) == "uint4";
}

Wiring::Wiring(const Graph& wired) : graph(wired), m_readers(wired), m_outputs(wired.outputs) {
    for (const Subgraph& subgraph : graph.subgraphs) std::ranges::copy(subgraph.outputs, std::back_inserter(m_outputs));
    std::ranges::sort(m_outputs, {}, placeOf);
}

std::vector<NodeId> Wiring::readersOf(Value value) const {
    std::vector<NodeId> readers;
    for (const Use use : value.present() ? m_readers.of(value.node) : std::span<const Use>()) {
        if (use.node != NodeId::None && valueAt(graph, use) == value) readers.push_back(use.node);
    }
    return readers;
}

bool Wiring::isOutput(Value value) const { return std::ranges::binary_search(m_outputs, placeOf(value), {}, placeOf); }

NodeId Wiring::soleReaderOf(Value value) const {
    const std::vector<NodeId> readers = readersOf(value);
    return readers.size() == 1 && !isOutput(value) ? readers.front() : NodeId::None;
}

NodeId Wiring::producerOf(Value value, std::string_view op) const {
    return value.present() && graph[value.node].op == op ? value.node : NodeId::None;
}

Value Wiring::inputOf(NodeId op, std::size_t index) const {
    return op != NodeId::None && index < graph[op].inputs.size() ? graph[op].inputs[index] : Value();
}

}  // namespace kernelscope::onnxruntime
