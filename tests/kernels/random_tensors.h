#pragma once

#include <functional>
#include <random>
#include <string>

#include "kernels/tensor/tensor.h"

namespace kernelscope::testing {

/// Any bits at all, with many zeros of both signs, infinities, NaNs and small whole numbers among them.
Tensor awkwardTensor(DType dtype, const Shape& shape, std::mt19937_64& random);
/// A copy in which some elements differ in their lowest bits, by about a tolerance, in one byte, or in their sign.
Tensor perturbed(const Tensor& tensor, std::mt19937_64& random);
/// Whole numbers from -4 to 4, whose sums and products are exact in any order.
Tensor smallIntegers(DType dtype, const Shape& shape, std::mt19937_64& random);

/// The elements' texts, with spaces between.
std::string textOf(const Tensor& tensor);
/// The message of the `KernelError` that `call` throws.
std::string refusalOf(const std::function<void()>& call);

}  // namespace kernelscope::testing
