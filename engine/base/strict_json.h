#pragma once

#include <optional>

#include "engine/base/json_parser.h"

namespace kernelscope {

/// The quick way through `parseJson`, for strict JSON within the limits. It gives nothing for any other text, and no
/// cause; `sink` may by then have been offered the elements before the fault.
std::optional<Json> parseStrictJson(std::string_view text, const JsonElementSink& sink);

}  // namespace kernelscope
