#include <algorithm>
#include <cmath>

#include "kernels/cast/half_rows.h"
#include "kernels/equal/equal_rows.h"

namespace kernelscope::kernels {
namespace {

template <typename T>
struct Complex {
    T real;
    T imaginary;
    bool operator==(const Complex&) const = default;
};

template <typename T>
bool same(T a, T b) {
    return a == b;
}

bool sameFloat16(std::uint16_t a, std::uint16_t b) { return floatOfHalf(a) == floatOfHalf(b); }

bool closeFloat16(std::uint16_t aBits, std::uint16_t bBits) {
    const float a = floatOfHalf(aBits);
    const float b = floatOfHalf(bBits);
    return std::abs(floatOfHalf(halfOfFloat(a - b))) <= kFloat16Tolerance * std::max(std::abs(a), std::abs(b));
}

bool closeFloat32(float a, float b) {
    return std::abs(a - b) <= kFloat32Tolerance * std::max(std::abs(a), std::abs(b));
}

bool closeFloat64(double a, double b) {
    return std::abs(a - b) <= kFloat64Tolerance * std::max(std::abs(a), std::abs(b));
}

template <typename T, bool (*Holds)(T, T), int YStep>
void row(const EqualBlock& block) {
    const auto* x = reinterpret_cast<const T*>(block.x);
    const auto* y = reinterpret_cast<const T*>(block.y);
    std::uint8_t* result = block.result;
    for (std::int64_t line = 0; line < block.rows; ++line) {
        for (std::int64_t i = 0, count = block.columns; i < count; ++i) *result++ = Holds(*x++, y[i * YStep]);
    }
}

template <typename T, bool (*Holds)(T, T) = same<T>>
constexpr EqualRows kRows{row<T, Holds, 1>, row<T, Holds, 0>};

}  // namespace

const EqualTable kScalarEqualTable{
    kRows<std::uint8_t>,
    kRows<std::uint16_t>,
    kRows<std::uint32_t>,
    kRows<std::uint64_t>,
    kRows<std::uint16_t, sameFloat16>,
    kRows<float>,
    kRows<double>,
    kRows<Complex<float>>,
    kRows<Complex<double>>,
    kRows<std::uint16_t, closeFloat16>,
    kRows<float, closeFloat32>,
    kRows<double, closeFloat64>,
};

}  // namespace kernelscope::kernels
