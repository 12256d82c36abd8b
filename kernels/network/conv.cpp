#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "kernels/cast/cast.h"
#include "kernels/execution/threads.h"
#include "kernels/network/gemm.h"
#include "kernels/network/network.h"

namespace kernelscope::kernels {
namespace {

// Patches are unfolded a band at a time, small enough to stay in the cache but wide enough for a fast product.
constexpr std::int64_t kBandElements = std::int64_t{1} << 18;
constexpr std::int64_t kLeastBandColumns = 384;

/// A convolution is weights times patches. A line is a row of the result: one position on all spatial axes but the
/// last.
class Patches {
public:
    Patches(const Shape& image, const Window& window, const Shape& counts)
        : m_window(window),
          m_width(image.dims.back()),
          m_plane(productOf(image, 2, image.rank())),
          m_lineLength(counts.dims.back()),
          m_lines(productOf(counts, 0, counts.rank() - 1)),
          m_windowRows(productOf(Shape(window.size), 0, counts.rank() - 1)),
          m_rowStarts(DType::Int64, {m_windowRows, m_lines}) {
        const std::size_t outerAxes = counts.rank() - 1;
        const auto strides = stridesOf(image);
        for (std::int64_t i = 0; i < m_rowStarts.size(); ++i) {
            std::int64_t start = 0;
            std::int64_t tap = i / m_lines;
            std::int64_t line = i % m_lines;
            for (std::size_t axis = outerAxes; axis-- > 0 && start >= 0;
                 tap /= window.size[axis], line /= counts[axis]) {
                const std::int64_t at = line % counts[axis] * window.strides[axis] - window.padsBefore[axis] +
                                        tap % window.size[axis] * window.dilations[axis];
                start = at < 0 || at >= image[axis + 2] ? -1 : start + at * strides[axis + 2];
            }
            m_rowStarts.mutableData<std::int64_t>()[i] = start;
        }
    }

    std::int64_t lines() const { return m_lines; }
    std::int64_t lineLength() const { return m_lineLength; }

    /// Writes a row for each tap of one channel's window, and a column for each position in the lines.
    template <typename T>
    void unfold(const T* image, std::int64_t channel, std::int64_t firstLine, std::int64_t lineCount, T* band) const {
        const std::int64_t stride = m_window.strides.back();
        T* out = band + channel * m_windowRows * m_window.size.back() * lineCount * m_lineLength;
        for (std::int64_t row = 0; row < m_windowRows; ++row) {
            const std::int64_t* starts = m_rowStarts.data<std::int64_t>() + row * m_lines + firstLine;
            for (std::int64_t tap = 0; tap < m_window.size.back(); ++tap) {
                const std::int64_t shift = tap * m_window.dilations.back() - m_window.padsBefore.back();
                const std::int64_t begin = std::clamp<std::int64_t>((stride - 1 - shift) / stride, 0, m_lineLength);
                const std::int64_t end = std::clamp((m_width - shift + stride - 1) / stride, begin, m_lineLength);
                std::fill_n(out, lineCount * m_lineLength, T{0});
                for (std::int64_t line = 0; line < lineCount; ++line, out += m_lineLength) {
                    if (starts[line] < 0 || begin == end) continue;
                    const T* from = image + (channel * m_plane + starts[line] + shift + begin * stride);
                    if (stride == 1) {
                        std::copy_n(from, end - begin, out + begin);
                    } else {
                        for (std::int64_t i = begin; i < end; ++i) out[i] = from[(i - begin) * stride];
                    }
                }
            }
        }
    }

private:
    const Window& m_window;
    std::int64_t m_width;
    std::int64_t m_plane;
    std::int64_t m_lineLength;
    std::int64_t m_lines;
    std::int64_t m_windowRows;
    Tensor m_rowStarts;  // where each window row reads for each line, or -1 in the padding
};

bool isPointwise(const Window& window) {
    const auto all = [](const Integers& values, std::int64_t wanted) {
        return std::ranges::count(values, wanted) == std::ssize(values);
    };
    return all(window.size, 1) && all(window.strides, 1) && all(window.padsBefore, 0) && all(window.padsAfter, 0);
}

template <typename T>
void convolve(const Tensor& x, const Tensor& weights, const Tensor& bias, const Window& window, std::int64_t groups,
              Tensor& result) {
    const Patches patches(x.shape(), window, windowCounts(window, x.shape()));
    const std::int64_t channels = weights.shape()[1];
    const std::int64_t filters = weights.shape()[0] / groups;
    const std::int64_t depth = productOf(weights.shape(), 1, weights.rank());
    const std::int64_t area = patches.lines() * patches.lineLength();
    const bool pointwise = isPointwise(window);
    const std::int64_t wantedColumns = std::max(kBandElements / std::max<std::int64_t>(depth, 1), kLeastBandColumns);
    const std::int64_t wantedBands = pointwise ? 1 : std::max<std::int64_t>(area / wantedColumns, 1);
    const std::int64_t bandLines = (patches.lines() + wantedBands - 1) / wantedBands;
    const std::int64_t bands = (patches.lines() + bandLines - 1) / bandLines;

    const auto convolveBand = [&](std::int64_t job, Tensor& band) {
        const std::int64_t slab = job / bands;  // one group of one image
        const std::int64_t firstLine = job % bands * bandLines;
        const std::int64_t lineCount = std::min(bandLines, patches.lines() - firstLine);
        const std::int64_t columns = lineCount * patches.lineLength();
        const std::int64_t firstFilter = slab % groups * filters;
        const T* image = x.data<T>() + slab * channels * productOf(x.shape(), 2, x.rank());
        T* out = result.mutableData<T>() + slab * filters * area + firstLine * patches.lineLength();
        parallelFor(pointwise ? 0 : channels, 32 * columns * depth / std::max<Dim>(channels, 1),
                    [&](auto begin, auto end) {
                        for (auto channel = begin; channel < end; ++channel) {
                            patches.unfold(image, channel, firstLine, lineCount, band.mutableData<T>());
                        }
                    });
        for (std::int64_t filter = 0; bias && filter < filters; ++filter) {
            std::fill_n(out + filter * area, columns, bias.data<T>()[firstFilter + filter]);
        }
        multiply(Gemm<T>{filters,
                         columns,
                         depth,
                         {weights.data<T>() + firstFilter * depth, depth},
                         {pointwise ? image : band.data<T>(), columns},
                         {out, area},
                         static_cast<bool>(bias)});
    };
    // A few bands would share out unevenly, so then each band's own work is shared instead.
    const std::int64_t jobs = x.shape()[0] * groups * bands;
    const std::int64_t cost = trafficOfMultiplyAdds((filters + 16) * depth * bandLines * patches.lineLength());
    parallelFor(jobs, jobs < 2 * ThreadSettings::threads() ? 1 : cost, [&](std::int64_t begin, std::int64_t end) {
        Tensor band(result.dtype(), {pointwise ? 0 : depth, bandLines, patches.lineLength()});
        for (std::int64_t job = begin; job < end; ++job) convolveBand(job, band);
    });
}

[[noreturn]] void refuseWeights(const Tensor& x, const Tensor& weights, std::int64_t groups) {
    throw KernelError(fmt::format("the weights {} do not suit the image {} in {} group(s)", toText(weights.shape()),
                                  toText(x.shape()), groups));
}

Window windowOf(const Tensor& x, const Tensor& weights, Window window, std::int64_t groups) {
    requireSameDType(x, weights);
    if (x.rank() < 3 || weights.rank() != x.rank() || groups < 1 || weights.shape()[0] % groups != 0 ||
        x.shape()[1] % groups != 0) {
        refuseWeights(x, weights, groups);
    }
    window.size.assign(weights.shape().dims.begin() + 2, weights.shape().dims.end());
    return completed(std::move(window), x.shape());
}

}  // namespace

Tensor conv(const Tensor& x, const Tensor& weights, const Tensor& bias, Window window, std::int64_t groups) {
    window = windowOf(x, weights, std::move(window), groups);
    if (weights.shape()[1] != x.shape()[1] / groups) refuseWeights(x, weights, groups);
    Shape shape = windowCounts(window, x.shape());
    shape.dims.insert(shape.dims.begin(), {x.shape()[0], weights.shape()[0]});
    const Tensor image = widenedFloat(x);
    const Tensor offsets = bias ? cast(bias, image.dtype()).reshaped({shape[1]}) : Tensor();
    Tensor result(image.dtype(), shape);
    if (result.size() > 0) {
        withFloatType(image.dtype(),
                      [&]<typename T>(T) { convolve<T>(image, widened(weights), offsets, window, groups, result); });
    }
    return cast(result, x.dtype());
}

/// The plain convolution of the image, spread out by the strides, with the mirrored weights.
Tensor convTranspose(const Tensor& x, const Tensor& weights, const Tensor& bias, Window window, std::int64_t groups) {
    window = windowOf(x, weights, std::move(window), groups);
    if (weights.shape()[0] != x.shape()[1]) refuseWeights(x, weights, groups);
    const std::int64_t channels = x.shape()[1] / groups;
    Shape swapped = weights.shape();
    swapped.dims[0] = groups * weights.shape()[1];
    swapped.dims[1] = channels;
    const Shape grouped{groups, channels, weights.shape()[1], productOf(swapped, 2, swapped.rank())};
    const Tensor mirrored = slice(weights.reshaped(grouped), {{3, -1, std::numeric_limits<std::int64_t>::min(), -1}});

    Integers steps{1, 1};
    for (std::size_t axis = 0; axis < window.size.size(); ++axis) {
        const std::int64_t overhang = (window.size[axis] - 1) * window.dilations[axis];
        window.padsBefore[axis] = overhang - window.padsBefore[axis];
        window.padsAfter[axis] = overhang - window.padsAfter[axis];
        steps.push_back(window.strides[axis]);
    }
    window.strides.clear();
    return conv(dilate(x, steps), transpose(mirrored, {0, 2, 1, 3}).reshaped(swapped), bias, window, groups);
}

}  // namespace kernelscope::kernels
