#pragma once

#include <cstdint>
#include <string_view>

#include "kernels/execution/instruction_set.h"
#include "kernels/tensor/tensor.h"

namespace kernelscope::kernels {

enum class EqualVariant {
    Exact,  ///< IEEE comparison, on every dtype
    Aicpu,  ///< CANN's AICPU kernel: 11 dtypes, and real floats compare as |a - b| <= eps * max(|a|, |b|)
};

enum class EqualPath { SameShape, XIsOneElement, YIsOneElement, Broadcast };

EqualPath equalPath(const Tensor& x, const Tensor& y);
std::string_view nameOf(EqualPath path);
/// The number of output elements from which CANN's kernel uses threads. Ours start where they pay.
std::int64_t originalThreadThreshold(EqualPath path);
/// The AICPU variant's eps, or 0 for a dtype that it compares exactly.
double aicpuTolerance(DType dtype);

Tensor equal(const Tensor& x, const Tensor& y, EqualVariant variant, InstructionSet set = bestInstructionSet());
/// Writes to a `bool` tensor of the broadcast shape, and allocates nothing; so it takes no `bfloat16`.
void equalInto(const Tensor& x, const Tensor& y, Tensor& result, EqualVariant variant,
               InstructionSet set = bestInstructionSet());

}  // namespace kernelscope::kernels
