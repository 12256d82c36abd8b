#include <algorithm>
#include <cmath>
#include <numbers>
#include <type_traits>

#include "kernels/cast/cast.h"
#include "kernels/elementwise/elementwise.h"
#include "kernels/elementwise/vector_math.h"
#include "kernels/execution/threads.h"

namespace kernelscope::kernels {
namespace {

// A call into the maths library takes about as long as moving this many bytes.
constexpr std::int64_t kLibraryCallCost = 64;

template <typename T>
struct Row {
    const T* x;
    T* result;
    std::int64_t count;

    template <typename Function>
    void map(Function function) const {
        for (std::int64_t i = 0; i < count; ++i) result[i] = function(x[i]);
    }
    /// One loop for all the functions whose cost is the call.
    [[gnu::noinline]] void call(T (*function)(T)) const { map(function); }
};

template <typename T>
void integerRow(Unary op, const Row<T>& row) {
    using Wrapping = std::make_unsigned_t<T>;
    switch (op) {
        case Unary::Abs: return row.call([](T x) -> T { return x > 0 ? x : -Wrapping(x); });
        case Unary::Neg: return row.call([](T x) -> T { return -Wrapping(x); });
        case Unary::Sign: return row.call([](T x) -> T { return x > 0 ? 1 : -T(x != 0); });
        case Unary::Square: return row.call([](T x) -> T { return Wrapping(x) * Wrapping(x); });
        case Unary::Relu: return row.call([](T x) -> T { return x > 0 ? x : 0; });
        default: return row.call([](T x) { return x; });
    }
}

/// x times the normal distribution's integral up to x, which is exact or approximated by tanh.
template <typename T>
void geluRow(const Row<T>& row, bool byTanh) {
    constexpr T kScale = std::numbers::sqrt2_v<T> * std::numbers::inv_sqrtpi_v<T>;
    if (byTanh) {
        row.map([](T x) { return kScale * (x + T(0.044715) * x * x * x); });
        tanhRow(row.result, row.result, row.count);
    } else {
        row.map([](T x) { return x / std::numbers::sqrt2_v<T>; });
        erfRow(row.result, row.result, row.count);
    }
    for (std::int64_t i = 0; i < row.count; ++i) row.result[i] = row.x[i] / 2 * (1 + row.result[i]);
}

template <typename T>
void floatRow(Unary op, const Row<T>& row, T alpha, T beta) {
    switch (op) {
        case Unary::Abs: return row.map([](T x) { return std::abs(x); });
        case Unary::Neg: return row.map([](T x) { return -x; });
        case Unary::Sign: return row.call([](T x) -> T { return x > 0 ? 1 : x < 0 ? -1 : x; });
        case Unary::Square: return row.map([](T x) { return x * x; });
        case Unary::Relu: return row.map([](T x) { return x < 0 ? 0 : x; });
        case Unary::Floor: return row.call(std::floor);
        case Unary::Ceil: return row.call(std::ceil);
        case Unary::Round: return row.call(std::nearbyint);
        case Unary::Reciprocal: return row.map([](T x) { return 1 / x; });
        case Unary::Sqrt: return row.map([](T x) { return std::sqrt(x); });
        case Unary::Rsqrt: return row.map([](T x) { return 1 / std::sqrt(x); });
        case Unary::Exp: return row.call(std::exp);
        case Unary::Log: return row.call(std::log);
        case Unary::Log1p: return row.call(std::log1p);
        case Unary::Erf: return erfRow(row.x, row.result, row.count);
        case Unary::Sin: return row.call(std::sin);
        case Unary::Cos: return row.call(std::cos);
        case Unary::Tan: return row.call(std::tan);
        case Unary::Asin: return row.call(std::asin);
        case Unary::Acos: return row.call(std::acos);
        case Unary::Atan: return row.call(std::atan);
        case Unary::Sinh: return row.call(std::sinh);
        case Unary::Cosh: return row.call(std::cosh);
        case Unary::Tanh: return tanhRow(row.x, row.result, row.count);
        case Unary::Asinh: return row.call(std::asinh);
        case Unary::Acosh: return row.call(std::acosh);
        case Unary::Atanh: return row.call(std::atanh);
        case Unary::Sigmoid: return row.call([](T x) { return 1 / (1 + std::exp(-x)); });
        case Unary::Softplus:
            return row.call([](T x) { return std::max<T>(x, 0) + std::log1p(std::exp(-std::abs(x))); });
        case Unary::Softsign: return row.call([](T x) { return x / (1 + std::abs(x)); });
        case Unary::Gelu: return geluRow(row, false);
        case Unary::GeluTanh: return geluRow(row, true);
        case Unary::LeakyRelu: return row.map([=](T x) { return x < 0 ? alpha * x : x; });
        case Unary::Elu: return row.map([=](T x) { return beta * (x < 0 ? alpha * std::expm1(x) : x); });
        case Unary::Celu: return row.map([=](T x) { return x < 0 ? alpha * std::expm1(x / alpha) : x; });
        case Unary::HardSigmoid: return row.map([=](T x) { return std::clamp<T>(alpha * x + beta, 0, 1); });
        case Unary::HardSwish: return row.call([](T x) { return x * std::clamp<T>(x / 6 + T(0.5), 0, 1); });
        case Unary::ThresholdedRelu: return row.map([=](T x) { return x > alpha ? x : 0; });
        case Unary::Affine: return row.map([=](T x) { return alpha * x + beta; });
    }
}

}  // namespace

Tensor unary(Unary op, const Tensor& x, double alpha, double beta) {
    const Tensor wide = op <= Unary::Round ? widened(x) : widenedFloat(x);
    Tensor result(wide.dtype(), wide.shape());
    const std::int64_t cost = op >= Unary::Exp && op <= Unary::GeluTanh ? kLibraryCallCost : 2 * wide.elementBytes();
    parallelFor(wide.size(), cost, [&](std::int64_t begin, std::int64_t end) {
        withArithmeticType(wide.dtype(), [&]<typename T>(T) {
            const Row<T> row{wide.data<T>() + begin, result.mutableData<T>() + begin, end - begin};
            if constexpr (std::is_integral_v<T>) {
                integerRow(op, row);
            } else {
                floatRow<T>(op, row, alpha, beta);
            }
        });
    });
    return cast(result, x.dtype());
}

Tensor logicalNot(const Tensor& x) { return binary(Binary::BitXor, cast(x, DType::Bool), 1); }

}  // namespace kernelscope::kernels
