#include "engine/selection/traffic.h"

namespace kernelscope {

std::optional<std::int64_t> deviceBytes(const Shape& shape, Port port, const Policy& policy) {
    const auto plain = bytesOf(port.dtype, shape);
    if (!plain || port.format == kDefaultFormat) return plain;
    const auto padded = policy.deviceShape(shape, port);
    return padded ? bytesOf(port.dtype, *padded) : std::nullopt;
}

std::optional<std::int64_t> bytesMovedBy(const ConversionStep& step, const Shape& shape, const Policy& policy) {
    if (step.kind == ConversionKind::Helper) return 0;
    const auto read = deviceBytes(shape, step.from, policy), written = deviceBytes(shape, step.to, policy);
    return read && written ? std::optional(*read + *written) : std::nullopt;
}

}  // namespace kernelscope
