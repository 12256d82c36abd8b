#pragma once

#include <cstdint>
#include <vector>

#include "kernels/tensor/tensor.h"

// Kernels that move elements of any dtype and compute nothing.
namespace kernelscope::kernels {

using Integers = std::vector<std::int64_t>;

Tensor transpose(const Tensor& x, const Integers& permutation);
Tensor broadcastTo(const Tensor& x, const Shape& shape);
Tensor tile(const Tensor& x, const Integers& repeats);
Tensor concat(const std::vector<Tensor>& parts, std::int64_t axis);
std::vector<Tensor> split(const Tensor& x, std::int64_t axis, const Integers& lengths);

/// As Python's `begin:end:step`: negative bounds count from the end, and all are clamped.
struct AxisSlice {
    std::int64_t axis;
    std::int64_t begin;
    std::int64_t end;
    std::int64_t step = 1;
};
Tensor slice(const Tensor& x, const std::vector<AxisSlice>& slices);

enum class PadMode { Constant, Edge, Reflect, Wrap };
/// Negative amounts cut. An absent `fill` is zero.
Tensor pad(const Tensor& x, const Integers& before, const Integers& after, PadMode mode = PadMode::Constant,
           const Tensor& fill = {});
/// Puts `steps[axis] - 1` zeros between neighbours.
Tensor dilate(const Tensor& x, const Integers& steps);

/// Takes `x` where the condition holds, else `y`. All three broadcast.
Tensor where(const Tensor& condition, const Tensor& x, const Tensor& y);

// A negative index counts from the end; one out of range is refused.
Tensor gather(const Tensor& x, const Tensor& indices, std::int64_t axis);
Tensor gatherElements(const Tensor& x, const Tensor& indices, std::int64_t axis);
Tensor gatherNd(const Tensor& x, const Tensor& indices, std::int64_t batchAxes);
Tensor scatterElements(const Tensor& x, const Tensor& indices, const Tensor& updates, std::int64_t axis);
Tensor scatterNd(const Tensor& x, const Tensor& indices, const Tensor& updates);

/// 0, 1, 2, ... as `int64`, along one axis of a shape whose other sizes are 1.
Tensor positions(std::int64_t count, std::size_t axis = 0, std::size_t rank = 1);

}  // namespace kernelscope::kernels
