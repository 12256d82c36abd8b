#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/tensor/tensor.h"

namespace kernelscope {

/// How a tensor differs from the one that it should be.
struct Deviation {
    std::int64_t elements = 0;
    std::int64_t differing = 0;
    std::int64_t overflows = 0;  ///< infinite where the reference is finite, or an integer that did not fit
    std::int64_t nans = 0;       ///< NaN where the reference is not
    std::int64_t flipped = 0;    ///< `bool` elements with the other answer
    double absolute = 0;         ///< the largest error among the elements that are finite in both
    double relative = 0;         ///< `absolute` over the reference's largest finite magnitude
    bool shapesDiffer = false;

    /// Row-major positions in output `output`. The worst is the first that overflowed or became NaN, else the farthest.
    std::size_t output = 0;
    std::optional<std::int64_t> first, worst;

    bool any() const { return differing > 0 || shapesDiffer; }
    /// Values were lost, not merely rounded.
    bool breaks() const { return overflows + nans > 0 || shapesDiffer; }
};

Deviation compare(const Tensor& reference, const Tensor& actual);
/// Over a node's outputs: counts add up, and the positions are those of the worst output.
Deviation compare(const std::vector<Tensor>& reference, const std::vector<Tensor>& actual);

/// `actual - reference` in float64, and 0 wherever they agree, even on NaN. The shapes must be equal.
Tensor differenceTensor(const Tensor& reference, const Tensor& actual);

struct Histogram {
    double least = 0, greatest = 0;  ///< of the finite elements
    std::vector<std::int64_t> bins;  ///< of equal width between those two
    std::int64_t nans = 0, infinities = 0;
};
Histogram histogramOf(const Tensor& tensor, std::size_t binCount);

}  // namespace kernelscope
