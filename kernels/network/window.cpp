#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "kernels/network/network.h"

namespace kernelscope::kernels {
namespace {

constexpr std::int64_t kLargestSetting = std::int64_t{1} << 24;

std::int64_t reachOf(const Window& window, std::size_t axis) {
    return (window.size[axis] - 1) * window.dilations[axis] + 1;
}

}  // namespace

Window completed(Window window, const Shape& image) {
    if (image.rank() < 3) throw KernelError(fmt::format("an image has at least three axes, unlike {}", toText(image)));
    const auto complete = [&](Integers& values, std::int64_t usual, std::int64_t least, std::string_view what) {
        if (values.empty()) values.assign(image.rank() - 2, usual);
        const auto inRange = [&](std::int64_t value) { return value >= least && value <= kLargestSetting; };
        if (values.size() + 2 == image.rank() && std::ranges::all_of(values, inRange)) return;
        throw KernelError(fmt::format("the {} {} do not suit the image {}", what, values, toText(image)));
    };
    complete(window.size, 1, 1, "window sizes");
    complete(window.strides, 1, 1, "strides");
    complete(window.dilations, 1, 1, "dilations");
    complete(window.padsBefore, 0, -kLargestSetting, "pads");
    complete(window.padsAfter, 0, -kLargestSetting, "pads");
    return window;
}

Window withSamePads(Window window, const Shape& image, bool extraAfter) {
    window = completed(std::move(window), image);
    for (std::size_t axis = 0; axis < window.size.size(); ++axis) {
        const std::int64_t length = image[axis + 2];
        const std::int64_t lastStart = (length - 1) / window.strides[axis] * window.strides[axis];
        const std::int64_t total = std::max<std::int64_t>(lastStart + reachOf(window, axis) - length, 0);
        window.padsBefore[axis] = extraAfter ? total / 2 : total - total / 2;
        window.padsAfter[axis] = total - window.padsBefore[axis];
    }
    return window;
}

Shape windowCounts(const Window& window, const Shape& image) {
    Shape counts;
    for (std::size_t axis = 0; axis < window.size.size(); ++axis) {
        const std::int64_t stride = window.strides[axis];
        const std::int64_t dataEnd = window.padsBefore[axis] + image[axis + 2];
        const std::int64_t room =
            dataEnd + window.padsAfter[axis] - reachOf(window, axis) + (window.roundUp ? stride - 1 : 0);
        if (room < 0)
            throw KernelError(fmt::format("the window {} is larger than the image {}", window.size, toText(image)));
        // Rounding up never adds a window that starts past the data.
        counts.dims.push_back(room / stride + (window.roundUp && room / stride * stride >= dataEnd ? 0 : 1));
    }
    return counts;
}

}  // namespace kernelscope::kernels
