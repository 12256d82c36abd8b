#pragma once

#include <algorithm>

#include "engine/graph/order.h"

/// Small questions that the files of this folder ask of a graph.
namespace kernelscope::onnxruntime {

inline bool isOneOf(Symbol op, std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, op.view()) > 0;
}

inline bool isRandom(const Node& node) {
    return node.op.view().starts_with("Random") || isOneOf(node.op, {"Multinomial", "Bernoulli"});
}

/// int4 to uint16: what QuantizeLinear gives.
bool isQuantised(DType dtype);

/// A graph, with who reads each value.
class Wiring {
public:
    explicit Wiring(const Graph& wired);

    /// The ops, each once for every input at which it reads the value.
    std::vector<NodeId> readersOf(Value value) const;
    /// Of the graph, or of a subgraph.
    bool isOutput(Value value) const;
    /// None unless just one op reads it, and nothing else.
    NodeId soleReaderOf(Value value) const;
    /// None unless an op of that type gives the value.
    NodeId producerOf(Value value, std::string_view op) const;
    /// Absent where the op has fewer.
    Value inputOf(NodeId op, std::size_t index) const;

    const Graph& graph;

private:
    Readers m_readers;
    std::vector<Value> m_outputs;
};

}  // namespace kernelscope::onnxruntime
