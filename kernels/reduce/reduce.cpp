#include "kernels/reduce/reduce.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <type_traits>
#include <utility>

#include "kernels/cast/cast.h"
#include "kernels/elementwise/elementwise.h"
#include "kernels/equal/equal.h"
#include "kernels/execution/threads.h"

namespace kernelscope::kernels {
namespace {

/// Integers accumulate without a sign, so that they wrap.
template <typename T>
using Accumulator = std::conditional_t<std::is_integral_v<T>, std::uint64_t, double>;

struct Plan {
    Integers reducedLast;  ///< a permutation
    Shape kept;            ///< with a 1 for each reduced axis
    Shape dropped;
    std::int64_t length = 1;
};

Plan planFor(const Shape& shape, const Integers& axes) {
    std::vector<bool> reduced(shape.rank());
    for (const std::int64_t axis : axes) {
        // A scalar takes the axes 0 and -1, as in Paddle.
        const std::size_t checked = checkedAxis(axis, std::max<std::size_t>(shape.rank(), 1));
        if (shape.rank() > 0) reduced[checked] = true;
    }
    Plan plan{.reducedLast = Integers(shape.rank()), .kept = shape};
    std::iota(plan.reducedLast.begin(), plan.reducedLast.end(), 0);
    std::ranges::stable_partition(plan.reducedLast, [&](std::int64_t axis) { return !reduced[axis]; });
    for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
        if (reduced[axis]) {
            plan.length *= std::exchange(plan.kept.dims[axis], 1);
        } else {
            plan.dropped.dims.push_back(shape[axis]);
        }
    }
    return plan;
}

template <typename T>
Accumulator<T> sumOf(const T* row, std::int64_t length) {
    // Four chains keep the adder busy.
    std::array<Accumulator<T>, 4> sums{};
    std::int64_t i = 0;
    for (; i + 4 <= length; i += 4) {
        sums = {sums[0] + row[i], sums[1] + row[i + 1], sums[2] + row[i + 2], sums[3] + row[i + 3]};
    }
    for (; i < length; ++i) sums[0] += row[i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

template <typename T>
T reduceRow(Reduction op, const T* row, std::int64_t length) {
    using Limits = std::numeric_limits<T>;
    if (op == Reduction::Sum) return sumOf(row, length);
    if (op == Reduction::Prod) return std::accumulate(row, row + length, Accumulator<T>(1), std::multiplies<>());
    if (op == Reduction::Mean) {
        if constexpr (std::is_integral_v<T>) return static_cast<T>(sumOf(row, length)) / static_cast<T>(length);
        return sumOf(row, length) / length;
    }
    T extreme = length > 0 ? row[0] : op == Reduction::Max ? -Limits::infinity() : Limits::infinity();
    for (const T value : std::span(row, length)) {
        if (std::isnan(value) || (op == Reduction::Max ? value > extreme : value < extreme)) extreme = value;
    }
    return extreme;
}

/// Swaps the axis with the last, which is its own inverse.
Tensor swappedWithLast(const Tensor& x, std::int64_t axis) {
    Integers permutation = allAxes(x);
    const std::size_t checked = checkedAxis(axis, x.rank());
    std::swap(permutation[checked], permutation.back());
    return transpose(x, permutation);
}

}  // namespace

Integers allAxes(const Tensor& x) {
    Integers axes(x.rank());
    std::iota(axes.begin(), axes.end(), 0);
    return axes;
}

Tensor reduce(Reduction op, const Tensor& x, const Integers& axes, bool keepAxes) {
    const Plan plan = planFor(x.shape(), axes);
    if (plan.length == 0 && !isFloat(x.dtype()) && op != Reduction::Sum && op != Reduction::Prod) {
        throw KernelError(fmt::format("an empty axis of {} has no mean, largest or smallest", nameOf(x.dtype())));
    }
    const Tensor rows = transpose(widened(x), plan.reducedLast);
    Tensor result(rows.dtype(), keepAxes ? plan.kept : plan.dropped);
    parallelFor(result.size(), plan.length * 16, [&](std::int64_t begin, std::int64_t end) {
        withArithmeticType(rows.dtype(), [&]<typename T>(T) {
            for (std::int64_t i = begin; i < end; ++i) {
                result.mutableData<T>()[i] = reduceRow(op, rows.data<T>() + i * plan.length, plan.length);
            }
        });
    });
    return cast(result, x.dtype());
}

Tensor reduceGradient(Reduction op, const Tensor& x, const Tensor& resultGradient, const Integers& axes) {
    const Plan plan = planFor(x.shape(), axes);
    const Tensor wide = widened(x);
    Tensor gradient = cast(resultGradient, wide.dtype()).reshaped(plan.kept);
    if (op == Reduction::Mean) gradient = binary(Binary::Div, gradient, plan.length);
    if (op == Reduction::Prod) {
        gradient = binary(Binary::Div, binary(Binary::Mul, gradient, reduce(op, wide, axes, true)), wide);
    }
    if (op == Reduction::Max || op == Reduction::Min) {
        const Tensor isExtreme = equal(wide, reduce(op, wide, axes, true), EqualVariant::Exact);
        gradient = binary(Binary::Mul, gradient, cast(isExtreme, wide.dtype()));
    }
    return cast(broadcastTo(gradient, x.shape()), x.dtype());
}

Tensor extremePositions(const Tensor& x, std::int64_t axis, std::int64_t count, bool largest) {
    const Tensor rows = swappedWithLast(widened(x), axis);
    Shape shape = rows.shape();
    const std::int64_t length = std::exchange(shape.dims.back(), count);
    if (count < 0 || count > length) throw KernelError(fmt::format("an axis of {} has no {} elements", length, count));
    Tensor result(DType::Int64, shape);
    Integers order(length);
    for (std::int64_t row = 0; row * count < result.size(); ++row) {
        std::function<bool(std::int64_t, std::int64_t)> isAbove;
        withArithmeticType(rows.dtype(), [&]<typename T>(T) {
            isAbove = [values = rows.data<T>() + row * length](std::int64_t a, std::int64_t b) {
                return values[a] > values[b] || (std::isnan(values[a]) && !std::isnan(values[b]));
            };
        });
        std::iota(order.begin(), order.end(), 0);
        std::partial_sort(order.begin(), order.begin() + count, order.end(), [&](std::int64_t a, std::int64_t b) {
            return isAbove(a, b) ? largest : isAbove(b, a) ? !largest : a < b;
        });
        std::copy_n(order.begin(), count, result.mutableData<std::int64_t>() + row * count);
    }
    return swappedWithLast(result, axis);
}

Tensor cumulativeSum(const Tensor& x, std::int64_t axis, bool exclusive, bool reverse) {
    const Tensor rows = swappedWithLast(widened(x), axis);
    const std::int64_t length = rows.shape().dims.back();
    Tensor result(rows.dtype(), rows.shape());
    withArithmeticType(rows.dtype(), [&]<typename T>(T) {
        for (std::int64_t start = 0; start < rows.size(); start += length) {
            Accumulator<T> sum = 0;
            for (std::int64_t i = 0; i < length; ++i) {
                const std::int64_t at = start + (reverse ? length - 1 - i : i);
                const Accumulator<T> before = std::exchange(sum, sum + rows.data<T>()[at]);
                result.mutableData<T>()[at] = exclusive ? before : sum;
            }
        }
    });
    return cast(swappedWithLast(result, axis), x.dtype());
}

}  // namespace kernelscope::kernels
