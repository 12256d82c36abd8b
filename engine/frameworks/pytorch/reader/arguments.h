#pragma once

#include <string>
#include <vector>

#include "engine/base/json_field.h"
#include "engine/graph/port.h"

namespace kernelscope::pytorch {

/// By its number in an export.
DType dtypeOfCode(std::int64_t code);

/// A size or a stride, with the example's value for one that is symbolic.
struct Size {
    std::optional<std::int64_t> value;
    std::string symbol;  ///< `s27`, or `Mul(32, s27)`; empty for a plain number
};
Size sizeOf(const Json& size);

/// The names of the tensors in an argument. An absent one in a list has an empty name.
std::vector<std::string_view> tensorsIn(const Json& argument);
/// An argument that holds no tensor, as an attribute; null for None.
Json attributeOf(const Json& argument);

/// The dotted path of the module that made a node, with slashes.
std::string scopeOf(const Json& metadata);
/// The innermost frame outside PyTorch itself.
std::string sourceLineOf(const Json& metadata);

}  // namespace kernelscope::pytorch
