#pragma once

#include <string>

#include "engine/graph/graph.h"

/// Each framework's own Cast op.
namespace kernelscope {

bool isCast(const Node& node);
/// Without a name.
Node makeCast(std::string_view dialect, Value input, const TensorType& from, DType to);
void setCastTarget(Node& cast, std::string_view dialect, DType to);

/// Has the attributes of a Cast, or of another op that states its dtype, agree with its first output.
void restateOutput(Node& node, std::string_view dialect);

/// The source's elements in another dtype; null where they lie in a file or cannot be converted.
std::shared_ptr<const TensorData> convertedData(const Node& source, const TensorType& type);

}  // namespace kernelscope
