#pragma once

#include "kernels/movement/movement.h"
#include "kernels/tensor/tensor.h"

// A 16-bit float is computed in float32 and rounded once. Images are [N, C, spatial axes...].
namespace kernelscope::kernels {

/// NumPy's matmul, with each operand's last two axes swapped first if so marked.
Tensor matMul(const Tensor& a, const Tensor& b, bool transposeA = false, bool transposeB = false);

/// How a window slides. Each list has an entry for each spatial axis, or is empty for ones (zeros, for the pads).
struct Window {
    Integers size;
    Integers strides;
    Integers dilations;
    Integers padsBefore;
    Integers padsAfter;
    bool roundUp = false;  ///< a last window may hang over the padded end
};

/// Fills in the empty lists, and refuses a window that does not suit the image's shape.
Window completed(Window window, const Shape& image);
/// Pads so that an axis gives its length over the stride, rounded up. An odd total's extra goes after, or before.
Window withSamePads(Window window, const Shape& image, bool extraAfter);
/// The number of windows along each spatial axis. The window must be completed.
Shape windowCounts(const Window& window, const Shape& image);

/// `weights` is [M, C / groups, window size...]; `bias` may be absent.
Tensor conv(const Tensor& x, const Tensor& weights, const Tensor& bias, Window window, std::int64_t groups);
/// `weights` is [C, M / groups, window size...]. The pads cut the result; negative ones lengthen it.
Tensor convTranspose(const Tensor& x, const Tensor& weights, const Tensor& bias, Window window, std::int64_t groups);

/// `positions`, if given, gets each maximum's row-major position in `x`.
Tensor maxPool(const Tensor& x, const Window& window, Tensor* positions = nullptr);
Tensor averagePool(const Tensor& x, const Window& window, bool countPads);

Tensor softmax(const Tensor& x, std::int64_t axis, bool logarithm = false);

/// With the given statistics, one for each index of axis 1.
Tensor batchNorm(const Tensor& x, const Tensor& scale, const Tensor& bias, const Tensor& mean, const Tensor& variance,
                 double epsilon);

/// In the arithmetic dtype, so that a scale and a bias can follow before rounding.
struct Standardized {
    Tensor values;
    Tensor mean;  ///< with a 1 for each standardized axis, as `variance`
    Tensor variance;
};
/// (x - mean) / sqrt(variance + epsilon) over the axes from `firstAxis` on: layer, instance and group normalisation.
Standardized standardize(const Tensor& x, std::int64_t firstAxis, double epsilon);

}  // namespace kernelscope::kernels
