#pragma once

#include <functional>
#include <string_view>

#include "engine/base/json.h"

namespace kernelscope {

/// Offered each element of every list that is a member of the top object, as soon as it is read. An element for which
/// it returns true is left out of the result, so that a large file never becomes one tree.
using JsonElementSink = std::function<bool(std::string_view listKey, Json& element)>;

/// Comments and trailing commas are allowed. Throws `Error` with the line and column in `file`.
/// `start` is where the value begins, for a file of one value a line; offsets count from the start of `text`.
Json parseJson(std::string_view text, std::string_view file, const JsonElementSink& sink = {}, std::size_t start = 0);

}  // namespace kernelscope
