#pragma once

#include <optional>
#include <span>

#include "engine/graph/port.h"

namespace kernelscope::cann {

inline const Symbol kAiCore{"AICORE"}, kAiCpu{"AICPU"};
inline const Symbol kNd{"ND"}, kNchw{"NCHW"}, kNhwc{"NHWC"}, kHwcn{"HWCN"}, kNcdhw{"NCDHW"};
inline const Symbol kNc1hwc0{"NC1HWC0"}, kC1hwncoc0{"C1HWNCoC0"}, kFractalZ{"FRACTAL_Z"}, kFractalNz{"FRACTAL_NZ"};
inline const Symbol kNdc1hwc0{"NDC1HWC0"}, kFractalZ3d{"FRACTAL_Z_3D"};
inline constexpr Dim kBlock = 16;

/// The tiled formats, in the order in which CANN lists them.
std::span<const Symbol> heavyFormats();
/// Those that only order a shape's axes.
std::span<const Symbol> plainFormats();
bool isHeavy(Symbol format);
bool isPlain(Symbol format);
/// 4 or 5; 0 for a format that suits any rank.
int axesOf(Symbol format);
/// `ND` for a blank format and the default one; without the `FORMAT_` that some files put first.
Symbol formatNamed(std::string_view name);
/// Reads `DT_FLOAT`, `float` and `float32` alike. A name that we do not know stays that name.
DType dtypeNamed(std::string_view name);

/// The number of channels in a block.
Dim c0Of(DType dtype);
bool isHalf(DType dtype);
/// The floats between which the precision modes convert.
bool isConvertible(DType dtype);
/// With the padding of a tiled format, for a tensor whose channels come second.
std::optional<Shape> paddedShape(const Shape& shape, Port port);

}  // namespace kernelscope::cann
