#pragma once

#include <variant>

#include "engine/frameworks/onnx/reader/tensors.h"
#include "engine/graph/graph.h"

namespace kernelscope::onnx_reader {

/// The model's graph, with its subgraphs flattened into it and each call of a local function given its body. Outputs
/// have the types that the model declares, and are unknown otherwise. Throws `Error`.
Graph buildGraph(const Input& input, const onnx::ModelProto& model, TensorReader& tensors, Progress& progress);

/// The messages that a graph was built from.
struct Origins {
    using Message = std::variant<std::monostate, const onnx::NodeProto*, const onnx::ValueInfoProto*,
                                 const onnx::TensorProto*, const onnx::SparseTensorProto*>;

    std::vector<Message> nodes;                   ///< by node id
    std::vector<const onnx::GraphProto*> graphs;  ///< by `Node::subgraph`

    /// Null for a node that the model lacks, or that came from another kind of message.
    template <typename Proto>
    const Proto* of(NodeId id) const {
        const auto* found = indexOf(id) < nodes.size() ? std::get_if<const Proto*>(&nodes[indexOf(id)]) : nullptr;
        return found ? *found : nullptr;
    }
};
Graph buildGraphWithOrigins(const Input& input, const onnx::ModelProto& model, TensorReader& tensors, Origins& origins,
                            Progress& progress);

/// Whether the op's outputs tell more than inference assumes, which is one output of an unknown type.
bool statesOutputs(const Node& op);

}  // namespace kernelscope::onnx_reader
