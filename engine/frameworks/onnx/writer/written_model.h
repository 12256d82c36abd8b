#pragma once

#include "engine/frameworks/onnx/writer/tensor_store.h"
#include "engine/graph/document.h"

namespace kernelscope::onnx_writer {

/// A document as ONNX's messages.
struct WrittenModel {
    std::unique_ptr<onnx::ModelProto> proto;
    TensorStore tensors;
    /// The document's, with every type inferred and each value under the name that it has in `proto`.
    Graph graph;
    /// By `Node::subgraph`: the id of each node message. Empty where the file's graph was not rewritten.
    std::vector<std::vector<NodeId>> nodeIds;
    int ownFunctions = 0;                    ///< the first of `proto`, which the file had
    std::optional<std::int64_t> otherOpset;  ///< the target's, where that is not the file's
};

enum class Rewriting : std::uint8_t { IfEdited, Always };

/// What was not edited stays as the model's file has it. A graph that came from no model is written from its nodes
/// alone. Throws `Error`.
WrittenModel writeModel(const Document& document, Progress& progress, Rewriting rewriting = Rewriting::IfEdited);

}  // namespace kernelscope::onnx_writer
