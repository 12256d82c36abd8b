#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "kernels/tensor/dtype.h"
#include "kernels/tensor/shape.h"
#include "kernels/tensor/symbol.h"

namespace kernelscope {

inline const Symbol kDefaultFormat{"DefaultFormat"};

/// What the graph says of a tensor. Selection never changes it.
struct TensorType {
    DType dtype = DType::Unknown;
    Shape shape = Shape::unranked();
    friend bool operator==(const TensorType&, const TensorType&) = default;
};

/// How a tensor lies on the device, or how a kernel wants it.
struct Port {
    DType dtype = DType::Unknown;
    Symbol format = kDefaultFormat;
    friend bool operator==(const Port&, const Port&) = default;
};

/// `float16:NC1HWC0`.
std::string toText(Port port);
/// `f16 NC1HWC0`, or `f16` in the default format.
std::string toShortText(Port port);
/// Reads `dtype` or `dtype:format`; `dtype:` leaves the format blank.
std::optional<Port> parsePort(std::string_view text);
/// Nothing where the shape or the dtype's width is not known.
std::optional<std::int64_t> bytesOf(DType dtype, const Shape& shape);

enum class Side : std::uint8_t { Input, Output };

/// One of a node's or a kernel's ports.
struct PortRef {
    Side side = Side::Input;
    std::uint32_t index = 0;
    friend bool operator==(const PortRef&, const PortRef&) = default;
};

inline PortRef inputPort(std::size_t index) { return {Side::Input, static_cast<std::uint32_t>(index)}; }
inline PortRef outputPort(std::size_t index) { return {Side::Output, static_cast<std::uint32_t>(index)}; }
/// `input 0`.
std::string toText(PortRef port);

}  // namespace kernelscope
