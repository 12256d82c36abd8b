#pragma once

#include <string_view>

#include "kernels/tensor/tensor.h"

namespace kernelscope::kernels {

/// An Ascend format, spelled as MindSpore spells it.
struct DeviceFormat {
    std::string_view name;
    /// The block of C (of K in FRACTAL_NZ). MindSpore 1.10 takes 32 for `int8` and `uint8`.
    std::int64_t channelBlock = 16;
    /// The attributes that FRACTAL_ZN_RNN and ND_RNN_BIAS need.
    std::int64_t inputSize = 0, hiddenSize = 0;
};

/// Lays out a tensor of the default format, filling the blocks up with zeros. A rank below the format's is first
/// padded, as `[a, b]` to `[1, a, b, 1]`. A pair of format and shape that has no device shape is refused.
Tensor toDeviceFormat(const Tensor& x, const DeviceFormat& format);
/// The way back to a tensor of that shape.
Tensor fromDeviceFormat(const Tensor& x, const DeviceFormat& format, const Shape& shape);

}  // namespace kernelscope::kernels
