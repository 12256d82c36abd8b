#pragma once

#include <functional>

#include "engine/frameworks/onnx/reader/parsed_model.h"
#include "engine/graph/graph.h"

namespace kernelscope::onnx_writer {

/// The elements of the large tensors, which stay out of the messages until those are saved.
class TensorStore {
public:
    struct Entry {
        TensorType type;
        std::shared_ptr<const TensorData> data;  ///< null where they cannot be had
        /// Where the model's file places them, if that is in another file.
        std::vector<onnx::StringStringEntryProto> references;

        std::uint64_t size() const;
        /// Inference reads such a tensor, and cannot do so from another file.
        bool mayBeAShape() const;
        /// In the entry's dtype, a few megabytes at a time. Zeros stand in for what cannot be had. Throws `Error`.
        void forEachBlock(const std::string& name, const std::function<void(std::string_view)>& visit) const;
        std::string elements(const std::string& name) const;
    };

    /// Empties the message, and leaves in it a mark that survives copying.
    void keep(onnx::TensorProto& tensor, Entry entry);
    /// Null for a tensor that holds its elements itself.
    const Entry* find(const onnx::TensorProto& tensor) const;

private:
    std::vector<Entry> m_entries;
};

// Each takes the place of the store's mark.
void setElements(onnx::TensorProto& tensor, std::string bytes);
void pointAt(onnx::TensorProto& tensor, const std::string& location, std::uint64_t offset, std::uint64_t size);

/// Where a tensor stands: only a weight's elements may lie in another file.
enum class TensorRole : std::uint8_t { Weight, Other };
/// In subgraphs and functions too.
void forEachTensor(onnx::ModelProto& model, const std::function<void(onnx::TensorProto&, TensorRole)>& visit);

}  // namespace kernelscope::onnx_writer
