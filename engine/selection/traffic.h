#pragma once

#include "engine/selection/policy.h"

namespace kernelscope {

/// The bytes that a tensor takes on the device, padding included; nothing where that is not known.
std::optional<std::int64_t> deviceBytes(const Shape& shape, Port port, const Policy& policy);
/// An estimate: the bytes read plus the bytes written. A helper step counts as none.
std::optional<std::int64_t> bytesMovedBy(const ConversionStep& step, const Shape& shape, const Policy& policy);

}  // namespace kernelscope
