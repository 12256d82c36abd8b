#pragma once

#include <unordered_map>

#include "engine/frameworks/onnx/writer/graph_writer.h"

namespace kernelscope::onnx_writer {

/// Writes a graph's `input`, `output` and `value_info`. What the file declared stays, in its order, while it holds.
class Declarations {
public:
    Declarations(const Graph& graph, const Original& original);

    /// `listsWeights`: old models must list their initializers among the inputs.
    void writeInputs(std::span<const NodeId> sources, bool listsWeights, const onnx::GraphProto& base,
                     onnx::GraphProto& graph) const;
    void writeOutputs(std::uint32_t subgraph, const onnx::GraphProto& base, onnx::GraphProto& graph) const;
    void writeValueInfo(std::uint32_t subgraph, const onnx::GraphProto& base, onnx::GraphProto& graph) const;

private:
    /// A graph's values by name. A subgraph also sees those around it.
    class Scopes {
    public:
        explicit Scopes(const Graph& graph);
        Value find(std::uint32_t subgraph, const std::string& name) const;

    private:
        const Graph& m_graph;
        std::vector<std::unordered_map<std::string, Value>> m_values;
    };

    onnx::ValueInfoProto declare(Value value, const onnx::ValueInfoProto* before, Value was) const;
    std::vector<Value> outputsOf(std::uint32_t subgraph) const;

    const Graph& m_graph;
    const Original& m_original;
    Scopes m_now, m_before;
};

}  // namespace kernelscope::onnx_writer
