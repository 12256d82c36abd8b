#include "kernels/cast/cast.h"

#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

#include "kernels/cast/half_rows.h"
#include "kernels/execution/threads.h"

namespace kernelscope::kernels {
namespace {

bool isHalf(DType dtype) { return dtype == DType::Float16 || dtype == DType::BFloat16; }

DType partDType(DType complex) { return complex == DType::Complex64 ? DType::Float32 : DType::Float64; }

template <typename Visitor>
void withPlainType(DType dtype, Visitor&& visit) {
    switch (dtype) {
        case DType::Bool: return visit(bool{});
        case DType::Int8: return visit(std::int8_t{});
        case DType::Int16: return visit(std::int16_t{});
        case DType::Int32: return visit(std::int32_t{});
        case DType::UInt8: return visit(std::uint8_t{});
        case DType::UInt16: return visit(std::uint16_t{});
        case DType::UInt32: return visit(std::uint32_t{});
        default: return withArithmeticType(dtype, visit);
    }
}

template <typename To, typename From>
To converted(From value) {
    if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To> && !std::is_same_v<To, bool>) {
        // C++ leaves these cases undefined.
        constexpr From kLimit = 0x1p63;
        if (std::isnan(value)) return 0;
        if (std::is_same_v<To, std::uint64_t> && value >= kLimit && value < 2 * kLimit) return static_cast<To>(value);
        if (value >= kLimit) return std::numeric_limits<To>::max();
        if (value < -kLimit) return std::numeric_limits<To>::min();
        return static_cast<To>(static_cast<std::int64_t>(value));
    } else {
        return static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse): int8 holds numbers, not characters
    }
}

template <typename From, typename To>
void convertRow(const void* from, void* to, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) static_cast<To*>(to)[i] = converted<To>(static_cast<const From*>(from)[i]);
}

/// Rounds to odd, so that a second rounding to a 16-bit float gives what a single one would.
void roundToOddRow(const void* from, void* to, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) {
        const double exact = static_cast<const double*>(from)[i];
        const auto nearest = static_cast<float>(exact);
        auto bits = std::bit_cast<std::uint32_t>(nearest);
        if (std::isfinite(nearest) && nearest != exact) bits = (bits - (std::abs(nearest) > std::abs(exact))) | 1U;
        static_cast<float*>(to)[i] = std::bit_cast<float>(bits);
    }
}

using Row = std::function<void(const void*, void*, std::int64_t)>;

Tensor convertWith(const Tensor& tensor, DType dtype, const Row& row) {
    Tensor result(dtype, tensor.shape());
    parallelFor(tensor.size(), tensor.elementBytes() + result.elementBytes(),
                [&](std::int64_t begin, std::int64_t end) {
                    row(tensor.data() + begin * tensor.elementBytes(),
                        result.mutableData() + begin * result.elementBytes(), end - begin);
                });
    return result;
}

HalfRows halfRows(DType dtype, InstructionSet set) {
    return dtype == DType::Float16 ? float16Rows(set) : scalarBFloat16Rows();
}

Tensor realPart(const Tensor& tensor) {
    Tensor result(partDType(tensor.dtype()), tensor.shape());
    withFloatType(result.dtype(), [&]<typename T>(T) {
        for (std::int64_t i = 0; i < tensor.size(); ++i) result.mutableData<T>()[i] = tensor.data<T>()[2 * i];
    });
    return result;
}

Tensor toComplex(const Tensor& tensor, DType dtype) {
    Tensor result = Tensor::zeros(dtype, tensor.shape());
    if (isComplex(tensor.dtype())) {
        const auto row = dtype == DType::Complex64 ? convertRow<double, float> : convertRow<float, double>;
        row(tensor.data(), result.mutableData(), 2 * tensor.size());
        return result;
    }
    const Tensor real = cast(tensor, partDType(dtype));
    withFloatType(real.dtype(), [&]<typename T>(T) {
        for (std::int64_t i = 0; i < real.size(); ++i) result.mutableData<T>()[2 * i] = real.data<T>()[i];
    });
    return result;
}

/// Loses nothing: every real dtype fits its arithmetic dtype.
Tensor widen(const Tensor& tensor, InstructionSet set) {
    const DType dtype = arithmeticDType(tensor.dtype());
    if (dtype == tensor.dtype()) return tensor;
    if (isHalf(tensor.dtype())) {
        return convertWith(tensor, dtype,
                           [rows = halfRows(tensor.dtype(), set)](const void* from, void* to, auto count) {
                               rows.widen(static_cast<const std::uint16_t*>(from), static_cast<float*>(to), count);
                           });
    }
    void (*row)(const void*, void*, std::int64_t) = nullptr;
    withPlainType(tensor.dtype(), [&]<typename From>(From) { row = convertRow<From, std::int64_t>; });
    return convertWith(tensor, dtype, row);
}

Tensor narrow(const Tensor& wide, DType dtype, InstructionSet set) {
    if (dtype == wide.dtype()) return wide;
    if (isHalf(dtype)) {
        const Tensor single = wide.dtype() == DType::Float32
                                  ? wide
                                  : convertWith(narrow(wide, DType::Float64, set), DType::Float32, roundToOddRow);
        return convertWith(single, dtype, [rows = halfRows(dtype, set)](const void* from, void* to, auto count) {
            rows.narrow(static_cast<const float*>(from), static_cast<std::uint16_t*>(to), count);
        });
    }
    void (*row)(const void*, void*, std::int64_t) = nullptr;
    withArithmeticType(wide.dtype(), [&]<typename From>(From) {
        withPlainType(dtype, [&]<typename To>(To) { row = convertRow<From, To>; });
    });
    return convertWith(wide, dtype, row);
}

}  // namespace

Tensor cast(const Tensor& tensor, DType dtype, InstructionSet set) {
    if (!tensor || tensor.dtype() == dtype) return tensor;
    if (isComplex(dtype)) return toComplex(tensor, dtype);
    return narrow(isComplex(tensor.dtype()) ? realPart(tensor) : widen(tensor, set), dtype, set);
}

DType arithmeticDType(DType dtype) {
    if (isComplex(dtype) || !Tensor::canHold(dtype)) {
        throw KernelError("the reference kernel does no arithmetic on " + std::string(nameOf(dtype)));
    }
    if (dtype == DType::Float64 || dtype == DType::UInt64) return dtype;
    return isFloat(dtype) ? DType::Float32 : DType::Int64;
}

Tensor widened(const Tensor& tensor) { return widen(tensor, bestInstructionSet()); }

Tensor widenedFloat(const Tensor& tensor) {
    if (!isFloat(tensor.dtype())) {
        throw KernelError("the reference kernel takes floats, not " + std::string(nameOf(tensor.dtype())));
    }
    return widened(tensor);
}

void requireSameDType(const Tensor& left, const Tensor& right) {
    if (left.dtype() == right.dtype()) return;
    throw KernelError("the operands are " + std::string(nameOf(left.dtype())) + " and " +
                      std::string(nameOf(right.dtype())) + ", but must have one dtype");
}

}  // namespace kernelscope::kernels
