#pragma once

#include <cstdint>

#include "kernels/execution/instruction_set.h"
#include "kernels/tensor/tensor.h"

namespace kernelscope::kernels {

/// Floats round to the nearest, ties to even, and overflow to infinity. A float loses its fraction on the way to an
/// integer, and NaN gives 0. Integers wrap. A complex number gives its real part. The same dtype shares the bytes.
Tensor cast(const Tensor& tensor, DType dtype, InstructionSet set = bestInstructionSet());

/// What arithmetic on that dtype is done in: `float32`, `float64`, `int64` or `uint64`. Refuses complex dtypes.
DType arithmeticDType(DType dtype);
/// The tensor in its arithmetic dtype.
Tensor widened(const Tensor& tensor);
/// The same, refusing integers.
Tensor widenedFloat(const Tensor& tensor);
/// Refuses two different dtypes, naming both.
void requireSameDType(const Tensor& left, const Tensor& right);

/// Calls `visit` with a value of the C++ type of an arithmetic dtype.
template <typename Visitor>
void withArithmeticType(DType dtype, Visitor&& visit) {
    switch (dtype) {
        case DType::Float32: return visit(float{});
        case DType::Float64: return visit(double{});
        case DType::UInt64: return visit(std::uint64_t{});
        default: return visit(std::int64_t{});
    }
}

template <typename Visitor>
void withFloatType(DType dtype, Visitor&& visit) {
    return dtype == DType::Float32 ? visit(float{}) : visit(double{});
}

}  // namespace kernelscope::kernels
