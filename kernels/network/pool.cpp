#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/cast/cast.h"
#include "kernels/execution/threads.h"
#include "kernels/network/network.h"

namespace kernelscope::kernels {
namespace {

constexpr std::int64_t kWindowsInBlock = 256;

/// What one window covers in a channel's plane.
struct Footprint {
    Integers offsets;
    std::int64_t countWithPads = 1;
};

void findFootprint(const Window& window, const Shape& image, const Shape& counts, std::int64_t index,
                   Footprint& found) {
    found.offsets.assign(1, 0);
    found.countWithPads = 1;
    std::int64_t stride = 1;
    for (std::size_t axis = counts.rank(); axis-- > 0; index /= counts[axis], stride *= image[axis + 2]) {
        const std::int64_t start = index % counts[axis] * window.strides[axis] - window.padsBefore[axis];
        const std::size_t inner = found.offsets.size();
        std::int64_t taps = 0;
        for (std::int64_t at = start; taps < window.size[axis] && at < image[axis + 2] + window.padsAfter[axis];
             at += window.dilations[axis], ++taps) {
            if (at < 0 || at >= image[axis + 2]) continue;
            for (std::size_t i = 0; i < inner; ++i) found.offsets.push_back(found.offsets[i] + at * stride);
        }
        found.offsets.erase(found.offsets.begin(), found.offsets.begin() + inner);
        found.countWithPads *= taps;
    }
}

/// Gets the start of a plane in the image, a block of footprints, and where their results go.
using BlockWork = std::function<void(std::int64_t, std::span<const Footprint>, std::int64_t)>;

/// Footprints are the same in every plane, so a block of them is found once and used for all.
void forEachBlock(const Shape& image, const Window& window, const BlockWork& work) {
    const Shape counts = windowCounts(window, image);
    const std::int64_t windows = productOf(counts, 0, counts.rank());
    const std::int64_t planes = image[0] * image[1];
    const std::int64_t plane = productOf(image, 2, image.rank());
    parallelFor(windows, planes * 256, [&](std::int64_t begin, std::int64_t end) {
        std::vector<Footprint> block(std::min(kWindowsInBlock, end - begin));
        for (std::int64_t first = begin; first < end; first += kWindowsInBlock) {
            block.resize(std::min(kWindowsInBlock, end - first));
            for (std::size_t i = 0; i < block.size(); ++i) findFootprint(window, image, counts, first + i, block[i]);
            for (std::int64_t i = 0; i < planes; ++i) work(i * plane, block, i * windows + first);
        }
    });
}

Shape pooledShape(const Shape& image, const Window& window) {
    Shape shape = windowCounts(window, image);
    shape.dims.insert(shape.dims.begin(), {image[0], image[1]});
    return shape;
}

template <typename T>
T largestIn(const T* plane, const Integers& offsets) {
    T largest =
        std::numeric_limits<T>::has_infinity ? -std::numeric_limits<T>::infinity() : std::numeric_limits<T>::min();
    bool anyNan = false;
    for (const std::int64_t offset : offsets) {
        largest = std::max(largest, plane[offset]);
        anyNan |= std::isnan(plane[offset]);
    }
    return anyNan ? std::numeric_limits<T>::quiet_NaN() : largest;
}

}  // namespace

Tensor maxPool(const Tensor& x, const Window& window, Tensor* positions) {
    const Window whole = completed(window, x.shape());
    const Tensor image = widened(x);
    Tensor result(image.dtype(), pooledShape(x.shape(), whole));
    if (positions) *positions = Tensor::zeros(DType::Int64, result.shape());
    forEachBlock(x.shape(), whole, [&](std::int64_t start, std::span<const Footprint> block, std::int64_t at) {
        withArithmeticType(image.dtype(), [&]<typename T>(T) {
            const T* plane = image.data<T>() + start;
            for (const Footprint& footprint : block) {
                const T largest = result.mutableData<T>()[at] = largestIn(plane, footprint.offsets);
                for (std::size_t i = positions ? footprint.offsets.size() : 0; i-- > 0;) {
                    const std::int64_t offset = footprint.offsets[i];
                    if (plane[offset] == largest || std::isnan(plane[offset])) {
                        positions->mutableData<std::int64_t>()[at] = start + offset;
                    }
                }
                ++at;
            }
        });
    });
    return cast(result, x.dtype());
}

Tensor averagePool(const Tensor& x, const Window& window, bool countPads) {
    const Window whole = completed(window, x.shape());
    const Tensor image = widenedFloat(x);
    Tensor result(image.dtype(), pooledShape(x.shape(), whole));
    forEachBlock(x.shape(), whole, [&](std::int64_t start, std::span<const Footprint> block, std::int64_t at) {
        withFloatType(image.dtype(), [&]<typename T>(T) {
            for (const Footprint& footprint : block) {
                double sum = 0;
                for (const std::int64_t offset : footprint.offsets) sum += image.data<T>()[start + offset];
                result.mutableData<T>()[at++] =
                    sum / (countPads ? footprint.countWithPads : std::ssize(footprint.offsets));
            }
        });
    });
    return cast(result, x.dtype());
}

}  // namespace kernelscope::kernels
