#pragma once

#include "engine/frameworks/onnx/reader/parsed_model.h"
#include "engine/graph/document.h"

namespace kernelscope::onnx_writer {

/// The elements of the large tensors, which stay out of the messages until those are saved.
class TensorStore {
public:
    struct Entry {
        TensorType type;
        std::shared_ptr<const TensorData> data;  ///< null where they cannot be had
    };

    /// Empties the message, and leaves in it a mark that survives copying.
    void keep(onnx::TensorProto& tensor, Entry entry);
    /// Null for a tensor that holds its elements itself.
    const Entry* find(const onnx::TensorProto& tensor) const;

private:
    std::vector<Entry> m_entries;
};

/// A document as ONNX's messages.
struct WrittenModel {
    std::unique_ptr<onnx::ModelProto> proto;
    TensorStore tensors;
    /// The document's, with every type inferred and each value under the name that it has in `proto`.
    Graph graph;
};

/// What was not edited stays as the model's file has it. A graph that came from no model is written from its nodes
/// alone. Throws `Error`.
WrittenModel writeModel(const Document& document, Progress& progress);

/// Where a tensor stands: only a weight's elements may lie in another file.
enum class TensorRole : std::uint8_t { Weight, Other };
/// In subgraphs and functions too.
void forEachTensor(onnx::ModelProto& model, const std::function<void(onnx::TensorProto&, TensorRole)>& visit);

}  // namespace kernelscope::onnx_writer
