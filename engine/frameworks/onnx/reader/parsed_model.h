#pragma once

// The one header that needs the ONNX protos; only this folder includes it.
#include <onnx/onnx_pb.h>

#include <string_view>
#include <unordered_map>

#include "engine/base/diagnostic.h"
#include "engine/base/files.h"
#include "engine/base/progress.h"

namespace kernelscope::onnx_reader {

/// Tensors up to this size are kept in memory, since they may hold shapes.
inline constexpr std::size_t kSmallTensorBytes = 1024;

/// A model without its large tensors' elements.
struct ParsedModel {
    std::unique_ptr<onnx::ModelProto> proto = std::make_unique<onnx::ModelProto>();
    /// Where those elements lie in the input, packed and little-endian; empty if they are in another encoding.
    std::unordered_map<const onnx::TensorProto*, std::string_view> skipped;
    /// The whole message of each tensor that is large, for writing it again.
    std::unordered_map<const onnx::TensorProto*, std::string_view> messages;
};

/// Whether the top-level fields are a `ModelProto`'s, even if the bytes are cut off.
bool looksLikeModel(std::string_view bytes, bool namedOnnx);
/// Never touches the bytes of large tensors. Throws `Error`.
ParsedModel parseModel(const Input& input, Progress& progress);

/// The values of a string or message field that is newer than the library, which keeps it unparsed.
std::vector<std::string_view> newerFields(const google::protobuf::UnknownFieldSet& fields, int number);
/// Names are bytes to protobuf; this makes valid UTF-8 of them.
std::string cleanText(std::string_view bytes);

}  // namespace kernelscope::onnx_reader
