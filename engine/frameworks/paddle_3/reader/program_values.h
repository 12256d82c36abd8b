#pragma once

#include <vector>

#include "engine/base/json_field.h"
#include "engine/graph/port.h"

namespace kernelscope::paddle3 {

/// A `TT`: one type, or one for each tensor of a vector. Nothing for a value that has none.
std::vector<TensorType> typesOf(const JsonField& type);
/// An op's `A`, as plain values by name.
Json attributesOf(const Json& list);

}  // namespace kernelscope::paddle3
