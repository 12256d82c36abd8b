#include <cmath>
#include <type_traits>

#include "kernels/cast/cast.h"
#include "kernels/elementwise/elementwise.h"
#include "kernels/execution/strided_loop.h"

namespace kernelscope::kernels {
namespace {

/// A step is 0 or 1, and at most one of the two is 0.
template <typename T>
struct Row {
    const T* x;
    const T* y;
    void* result;
    std::int64_t xStep;
    std::int64_t yStep;
    std::int64_t count;

    /// A loop for each pair of steps, which the compiler can vectorise.
    template <typename Function>
    void map(Function function) const {
        T* __restrict out = static_cast<T*>(result);
        if (xStep == yStep) {
            for (std::int64_t i = 0; i < count; ++i) out[i] = function(x[i], y[i]);
        } else if (yStep == 0) {
            for (std::int64_t i = 0; i < count; ++i) out[i] = function(x[i], *y);
        } else {
            for (std::int64_t i = 0; i < count; ++i) out[i] = function(*x, y[i]);
        }
    }

    /// One loop for all the functions that are rare or slow in any case.
    template <typename Result = T>
    [[gnu::noinline]] void call(std::type_identity_t<Result> (*function)(T, T)) const {
        for (std::int64_t i = 0; i < count; ++i) static_cast<Result*>(result)[i] = function(x[i * xStep], y[i * yStep]);
    }
};

template <typename T>
T divided(T x, T y) {
    if (y == 0) throw KernelError("an integer is divided by zero");
    // The smallest integer over -1 would trap.
    return std::is_signed_v<T> && y == T(-1) ? -std::make_unsigned_t<T>(x) : x / y;
}

template <typename T>
T truncMod(T x, T y) {
    if constexpr (std::is_integral_v<T>) {
        return x - std::make_unsigned_t<T>(divided(x, y)) * y;
    } else {
        return std::fmod(x, y);
    }
}

template <typename T>
T floorMod(T x, T y) {
    const T rest = truncMod(x, y);
    return rest != 0 && (rest > 0) != (y > 0) ? rest + y : rest;
}

template <typename T>
T integerPower(T base, T exponent) {
    if (exponent <= 0 && base != 1 && base != T(-1)) return exponent == 0;
    std::uint64_t power = 1;
    for (std::uint64_t factor = base, rest = exponent; rest != 0; rest >>= 1, factor *= factor) {
        if (rest & 1) power *= factor;
    }
    return power;
}

template <typename T>
void integerRow(Binary op, const Row<T>& row) {
    using Bits = std::uint64_t;
    switch (op) {
        case Binary::Add: return row.call([](T x, T y) -> T { return Bits(x) + y; });
        case Binary::Sub: return row.call([](T x, T y) -> T { return Bits(x) - y; });
        case Binary::Mul: return row.call([](T x, T y) -> T { return Bits(x) * y; });
        case Binary::Div: return row.call(divided<T>);
        case Binary::Pow: return row.call(integerPower<T>);
        case Binary::Max: return row.call([](T x, T y) { return x > y ? x : y; });
        case Binary::Min: return row.call([](T x, T y) { return x < y ? x : y; });
        case Binary::PRelu: return row.call([](T x, T y) -> T { return x > 0 ? x : Bits(x) * y; });
        case Binary::BitAnd: return row.call([](T x, T y) { return x & y; });
        case Binary::BitOr: return row.call([](T x, T y) { return x | y; });
        case Binary::BitXor: return row.call([](T x, T y) { return x ^ y; });
        case Binary::ShiftLeft: return row.call([](T x, T y) -> T { return Bits(y) < 64 ? Bits(x) << y : 0; });
        default: return row.call([](T x, T y) -> T { return Bits(y) < 64 ? x >> y : 0; });
    }
}

template <typename T>
void floatRow(Binary op, const Row<T>& row) {
    switch (op) {
        case Binary::Add: return row.map([](T x, T y) { return x + y; });
        case Binary::Sub: return row.map([](T x, T y) { return x - y; });
        case Binary::Mul: return row.map([](T x, T y) { return x * y; });
        case Binary::Div: return row.map([](T x, T y) { return x / y; });
        case Binary::Pow: return row.call(std::pow);
        case Binary::Max: return row.map([](T x, T y) { return x > y || std::isnan(x) ? x : y; });
        case Binary::Min: return row.map([](T x, T y) { return x < y || std::isnan(x) ? x : y; });
        case Binary::PRelu: return row.call([](T x, T y) { return x < 0 ? x * y : x; });
        default: throw KernelError("a bitwise or logical op takes no floats");
    }
}

template <typename T>
void anyRow(Binary op, const Row<T>& row) {
    switch (op) {
        case Binary::Less: return row.template call<bool>([](T x, T y) { return x < y; });
        case Binary::LessOrEqual: return row.template call<bool>([](T x, T y) { return x <= y; });
        case Binary::FloorMod: return row.call(floorMod<T>);
        case Binary::TruncMod: return row.call(truncMod<T>);
        default: break;
    }
    if constexpr (std::is_integral_v<T>) {
        integerRow(op, row);
    } else {
        floatRow(op, row);
    }
}

Tensor compute(Binary op, const Tensor& x, const Tensor& y) {
    Tensor result(op >= Binary::Less ? DType::Bool : x.dtype(), broadcastOrRefuse(x.shape(), y.shape()));
    const Shape& shape = result.shape();
    const StridedLoop loop(shape, {&x.shape(), &y.shape()});
    loop.forEachRow(3 * x.elementBytes(), [&](std::int64_t at, const StridedLoop::Offsets& from, std::int64_t count) {
        withArithmeticType(x.dtype(), [&]<typename T>(T) {
            anyRow<T>(op, {x.data<T>() + from[0], y.data<T>() + from[1],
                           result.mutableData() + at * result.elementBytes(), loop.step(0), loop.step(1), count});
        });
    });
    return result;
}

Tensor power(const Tensor& x, const Tensor& y) {
    if (y.size() == 1 && y.rank() <= x.rank() && y.number() == 2) return unary(Unary::Square, x);
    const DType dtype = isFloat(y.dtype()) && !isFloat(x.dtype()) ? DType::Float64 : arithmeticDType(x.dtype());
    return cast(compute(Binary::Pow, cast(x, dtype), cast(y, dtype)), x.dtype());
}

}  // namespace

Tensor binary(Binary op, const Tensor& x, const Tensor& y) {
    if (op == Binary::Pow) return power(x, y);
    requireSameDType(x, y);
    const Tensor result = compute(op, widened(x), widened(y));
    return op >= Binary::Less ? result : cast(result, x.dtype());
}

Tensor binary(Binary op, const Tensor& x, double y) { return binary(op, x, Tensor::scalar(x.dtype(), y)); }

}  // namespace kernelscope::kernels
