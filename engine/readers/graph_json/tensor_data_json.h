#pragma once

#include <filesystem>

#include "engine/base/json_field.h"
#include "engine/graph/graph.h"

/// A source's elements in a graph file: `value` holds numbers, `data` hexadecimal bytes or a part of a file beside it.
namespace kernelscope {

/// Null, with a warning, where the elements cannot be had. `folder` is the graph file's.
std::shared_ptr<const TensorData> readTensorData(const JsonField& source, const TensorType& type,
                                                 const std::filesystem::path& folder,
                                                 std::vector<Diagnostic>& warnings);
void writeTensorData(Json& source, const TensorData& data, DType dtype);

}  // namespace kernelscope
