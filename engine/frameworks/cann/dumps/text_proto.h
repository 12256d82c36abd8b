#pragma once

#include <span>

#include "engine/base/json.h"
#include "engine/base/progress.h"

namespace kernelscope::cann {

/// Protobuf's text format without a schema: a message is an object, and a field that repeats a list. Tensors' contents
/// are left out. Throws `Error`.
Json parseTextProto(std::string_view text, std::string_view file, Progress& progress);

/// A repeated field's values, however many there are.
inline std::span<const Json> each(const Json& field) {
    return field.isArray() || field.isNull() ? std::span(field.items()) : std::span(&field, 1);
}

}  // namespace kernelscope::cann
