#pragma once

#include "kernels/movement/movement.h"
#include "kernels/tensor/tensor.h"

namespace kernelscope::kernels {

enum class Reduction { Sum, Mean, Max, Min, Prod };

Integers allAxes(const Tensor& x);

/// Floats are accumulated in float64 and rounded once. NaN wins in Max and Min. No axes reduces nothing.
Tensor reduce(Reduction op, const Tensor& x, const Integers& axes, bool keepAxes);

/// The gradient for `x` as Paddle computes it, from that of the reduction's result, with or without its kept axes.
/// Every element that ties for Max or Min gets the whole gradient. Prod divides by `x`, so a zero gives NaN.
Tensor reduceGradient(Reduction op, const Tensor& x, const Tensor& resultGradient, const Integers& axes);

/// The `int64` positions of the `count` largest or smallest elements along an axis, the most extreme first.
/// NaN counts as the largest. Among equals the earlier comes first.
Tensor extremePositions(const Tensor& x, std::int64_t axis, std::int64_t count, bool largest);

Tensor cumulativeSum(const Tensor& x, std::int64_t axis, bool exclusive, bool reverse);

}  // namespace kernelscope::kernels
