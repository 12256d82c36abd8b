#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/cast/cast.h"
#include "kernels/elementwise/elementwise.h"
#include "kernels/elementwise/vector_math.h"
#include "kernels/execution/threads.h"
#include "kernels/network/network.h"
#include "kernels/reduce/reduce.h"

namespace kernelscope::kernels {
namespace {

/// Several running results at once, since one alone would wait for itself at every element.
template <typename T, typename Total, typename Combine>
Total foldInLanes(const T* values, std::int64_t count, Total start, Combine combine) {
    constexpr std::int64_t kLanes = 8;
    std::array<Total, kLanes> lanes{};
    lanes.fill(start);
    std::int64_t i = 0;
    for (; i + kLanes <= count; i += kLanes) {
        for (std::int64_t lane = 0; lane < kLanes; ++lane) lanes[lane] = combine(lanes[lane], values[i + lane]);
    }
    for (; i < count; ++i) start = combine(start, values[i]);
    return std::accumulate(lanes.begin(), lanes.end(), start, combine);
}

template <typename T>
void softmaxRow(const T* x, T* result, std::int64_t length, bool logarithm) {
    const T largest = foldInLanes(x, length, x[0], [](T a, T b) { return std::max(a, b); });
    shiftedExpRow(x, largest, result, length);
    const double sum = foldInLanes(result, length, 0.0, std::plus<>());
    const T total = logarithm ? std::log(sum) : sum;
    if (logarithm) {
        for (std::int64_t i = 0; i < length; ++i) result[i] = x[i] - largest - total;
    } else {
        for (std::int64_t i = 0; i < length; ++i) result[i] /= total;
    }
}

}  // namespace

Tensor softmax(const Tensor& x, std::int64_t axis, bool logarithm) {
    const std::size_t along = checkedAxis(axis, x.rank());
    if (x.size() == 0) return x;
    Integers swap = allAxes(x);
    std::swap(swap[along], swap.back());
    const Tensor rows = transpose(widenedFloat(x), swap);
    const std::int64_t length = x.shape()[along];
    Tensor result(rows.dtype(), rows.shape());
    parallelFor(rows.size() / length, length * 64, [&](std::int64_t begin, std::int64_t end) {
        withFloatType(rows.dtype(), [&]<typename T>(T) {
            for (std::int64_t at = begin * length; at < end * length; at += length) {
                softmaxRow(rows.data<T>() + at, result.mutableData<T>() + at, length, logarithm);
            }
        });
    });
    return cast(transpose(result, swap), x.dtype());
}

Tensor batchNorm(const Tensor& x, const Tensor& scale, const Tensor& bias, const Tensor& mean, const Tensor& variance,
                 double epsilon) {
    const std::int64_t channels = x.shape()[checkedAxis(1, x.rank())];
    const auto perChannel = [&](const Tensor& tensor) { return tensor.reshaped({channels}).numbers(); };
    const std::array settings{perChannel(scale), perChannel(bias), perChannel(mean), perChannel(variance)};
    const Tensor image = widenedFloat(x);
    const std::int64_t plane = productOf(x.shape(), 2, x.rank());
    Tensor result(image.dtype(), x.shape());
    parallelFor(x.shape()[0] * channels, 2 * plane * image.elementBytes(), [&](std::int64_t begin, std::int64_t end) {
        withFloatType(image.dtype(), [&]<typename T>(T) {
            for (std::int64_t row = begin; row < end; ++row) {
                const std::int64_t channel = row % channels;
                const T factor = settings[0][channel] / std::sqrt(settings[3][channel] + epsilon);
                const T offset = settings[1][channel];
                const T centre = settings[2][channel];
                const T* from = image.data<T>() + row * plane;
                T* to = result.mutableData<T>() + row * plane;
                for (std::int64_t i = 0; i < plane; ++i) to[i] = (from[i] - centre) * factor + offset;
            }
        });
    });
    return cast(result, x.dtype());
}

Standardized standardize(const Tensor& x, std::int64_t firstAxis, double epsilon) {
    Integers axes = allAxes(x);
    axes.erase(axes.begin(), axes.begin() + checkedAxis(firstAxis, x.rank()));
    const Tensor wide = widenedFloat(x);
    const Tensor mean = reduce(Reduction::Mean, wide, axes, true);
    const Tensor centred = binary(Binary::Sub, wide, mean);
    const Tensor variance = reduce(Reduction::Mean, unary(Unary::Square, centred), axes, true);
    return {binary(Binary::Mul, centred, unary(Unary::Rsqrt, binary(Binary::Add, variance, epsilon))), mean, variance};
}

}  // namespace kernelscope::kernels
