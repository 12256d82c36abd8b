#include "kernels/transdata/transdata.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/movement/movement.h"

namespace kernelscope::kernels {
namespace {

constexpr std::int64_t kCube = 16;
constexpr std::int64_t kShortBlock = 4;

/// View as `plain`, pad to `padded`, view as `split`, permute, view as `device`. A format is a few of these.
/// Axis 1 may have its padding in two places: `gap` zeros come first, at `gapAt`.
struct Step {
    Shape plain;
    Shape padded;
    Shape split;
    Integers permutation;
    Shape device;
    std::int64_t gapAt = 0, gap = 0;
};

std::int64_t blocks(std::int64_t length, std::int64_t block) { return (length + block - 1) / block; }

[[noreturn]] void refuse(const DeviceFormat& format, const Shape& shape) {
    throw KernelError(fmt::format("{} has no device shape in {}", toText(shape), format.name));
}

Step permuted(const Shape& shape, const Integers& permutation) {
    Shape device;
    for (const std::int64_t axis : permutation) device.dims.push_back(shape[axis]);
    return {shape, shape, shape, permutation, device};
}

Shape paddedToRank(const Shape& shape, std::size_t rank, const DeviceFormat& format) {
    if (shape.rank() > rank) refuse(format, shape);
    Shape padded = shape;
    if (shape.rank() < rank) padded.dims.insert(padded.dims.begin(), 1);
    padded.dims.resize(rank, 1);
    return padded;
}

std::vector<Step> fractalNzSteps(const Shape& shape, const DeviceFormat& format) {
    if (shape.rank() == 1) {
        if (shape[0] != 1 && shape[0] % kCube != 0) refuse(format, shape);
        return {};
    }
    const std::size_t outer = shape.rank() - 2;
    const std::int64_t batch = productOf(shape, 0, outer);
    const std::int64_t k0 = format.channelBlock;
    const std::int64_t m1 = blocks(shape[outer], kCube);
    const std::int64_t k1 = blocks(shape[outer + 1], k0);
    Shape device = shape;
    device.dims.resize(outer);
    device.dims.insert(device.dims.end(), {k1, m1, kCube, k0});
    return {{{batch, shape[outer], shape[outer + 1]},
             {batch, m1 * kCube, k1 * k0},
             {batch, m1 * kCube, k1, k0},
             {0, 2, 1, 3},
             device}};
}

std::vector<Step> volumeSteps(const Shape& shape, const DeviceFormat& format) {
    const Shape plain = paddedToRank(shape, 5, format);
    if (format.name == "DHWCN") return {permuted(plain, {2, 3, 4, 1, 0})};
    if (format.name == "DHWNC") return {permuted(plain, {2, 3, 4, 0, 1})};
    const auto [n, c, d, h, w] = std::array{plain[0], plain[1], plain[2], plain[3], plain[4]};
    const std::int64_t c0 = format.channelBlock;
    const std::int64_t c1 = blocks(c, c0);
    if (format.name == "NDC1HWC0") {
        return {{plain, {n, c1 * c0, d, h, w}, {n, c1, c0, d, h * w}, {0, 3, 1, 4, 2}, {n, d, c1, h, w, c0}}};
    }
    const std::int64_t n1 = blocks(n, kCube);
    return {{plain,
             {n1 * kCube, c1 * c0, d, h, w},
             {n1 * kCube, c1, c0, d, h * w},
             {3, 1, 4, 0, 2},
             {d * c1 * h * w, n1, kCube, c0}}};
}

std::vector<Step> imageSteps(const Shape& shape, const DeviceFormat& format) {
    const Shape plain = paddedToRank(shape, 4, format);
    const std::string_view name = format.name;
    if (name == "NHWC") return {permuted(plain, {0, 2, 3, 1})};
    if (name == "HWCN") return {permuted(plain, {2, 3, 1, 0})};
    const auto [n, c, h, w] = std::array{plain[0], plain[1], plain[2], plain[3]};
    const bool shortBlock = name.ends_with("_C04");
    if (shortBlock && c > kShortBlock) refuse(format, shape);
    const std::int64_t c0 = shortBlock ? kShortBlock : name == "C1HWNCoC0" ? kCube : format.channelBlock;
    const std::int64_t c1 = blocks(c, c0);
    const std::int64_t n1 = blocks(n, kCube);
    const Step blocked{plain, {n, c1 * c0, h, w}, {n, c1, c0, h * w}, {0, 1, 3, 2}, {n, c1, h, w, c0}};
    if (name == "NC1HWC0" || name == "NC1HWC0_C04") return {blocked};
    if (name == "FracZ" || name == "FRACTAL_Z") {
        return {{plain,
                 {n1 * kCube, c1 * c0, h, w},
                 {n1 * kCube, c1, c0, h * w},
                 {1, 3, 0, 2},
                 {c1 * h * w, n1, kCube, c0}}};
    }
    if (name == "FRACTAL_Z_C04") {
        const std::int64_t columns = c1 * c0 * h * w;
        const std::int64_t k1 = blocks(columns, kCube);
        return {blocked,
                {{n, columns}, {n1 * kCube, k1 * kCube}, {n1 * kCube, k1, kCube}, {1, 0, 2}, {k1, n1, kCube, kCube}}};
    }
    if (name == "C1HWNCoC0") {
        // Each block lies on a square's diagonal: rows of 17, cut to 16 × 16, put every value one place further.
        const std::int64_t squares = c1 * h * w * n;
        const Shape rows{squares, c0, c0 + 1};
        const Shape flat{squares, c0 * c0};
        return {{plain, blocked.padded, blocked.split, {1, 3, 0, 2}, {squares, c0}},
                {{squares, c0, 1}, rows, rows, {0, 1, 2}, rows},
                {{squares, c0 * (c0 + 1)}, flat, flat, {0, 1}, {c1, h, w, n, c0, c0}}};
    }
    refuse(format, shape);
}

// In the recurrent formats each gate is padded by itself, and so are the input's rows and the hidden state's.

std::int64_t gatesOf(const Shape& shape, const DeviceFormat& format) {
    if (format.hiddenSize <= 0) throw KernelError(fmt::format("{} needs the attribute hidden_size", format.name));
    if (shape.dims.back() % format.hiddenSize != 0) refuse(format, shape);
    return shape.dims.back() / format.hiddenSize;
}

Step rnnBiasStep(const Shape& shape, const DeviceFormat& format) {
    const std::int64_t gates = gatesOf(shape, format), width = blocks(format.hiddenSize, kCube) * kCube;
    const std::int64_t rows = productOf(shape, 0, shape.rank() - 1) * gates;
    Shape device = shape;
    device.dims.back() = gates * width;
    return {{rows, format.hiddenSize}, {rows, width}, {rows, width}, {0, 1}, device};
}

Step rnnWeightStep(const Shape& shape, const DeviceFormat& format) {
    const std::int64_t gates = gatesOf(shape, format), input = format.inputSize, hidden = format.hiddenSize;
    if (shape.rank() < 2) refuse(format, shape);
    const std::size_t outer = shape.rank() - 2;
    const std::int64_t batch = productOf(shape, 0, outer), rows = shape[outer];
    if (input < 0 || (rows != input && rows != hidden && rows - hidden != input)) refuse(format, shape);
    const std::int64_t gap = rows - hidden == input ? blocks(input, kCube) * kCube - input : 0;
    const std::int64_t r1 = blocks(rows + gap, kCube), h1 = blocks(hidden, kCube);
    Shape device = shape;
    device.dims.resize(outer);
    device.dims.insert(device.dims.end(), {r1, gates * h1, kCube, kCube});
    return {{batch, rows, gates, hidden},
            {batch, r1 * kCube, gates, h1 * kCube},
            {batch, r1, kCube, gates * h1, kCube},
            {0, 1, 3, 4, 2},
            device,
            input,
            gap};
}

/// The weight is `[4 × hidden, input + hidden]`.
std::vector<Step> lstmSteps(const Shape& shape, DeviceFormat format) {
    constexpr std::int64_t kGates = 4;
    if (shape.rank() < 2 || productOf(shape, 2, shape.rank()) != 1 || shape[0] == 0 || shape[0] % kGates != 0 ||
        shape[1] < shape[0] / kGates) {
        refuse(format, shape);
    }
    format.hiddenSize = shape[0] / kGates;
    format.inputSize = shape[1] - format.hiddenSize;
    return {permuted({shape[0], shape[1]}, {1, 0}), rnnWeightStep({shape[1], shape[0]}, format)};
}

std::vector<Step> stepsFor(const Shape& shape, const DeviceFormat& format) {
    constexpr std::array<std::string_view, 6> kUnchanged{"DefaultFormat", "ND", "NCHW", "NCDHW", "NDHWC", "ALL_LAYOUT"};
    constexpr std::array<std::string_view, 4> kVolumes{"NDC1HWC0", "FRACTAL_Z_3D", "DHWCN", "DHWNC"};
    if (shape.rank() == 0 || std::ranges::count(kUnchanged, format.name) > 0) return {};
    if (format.name == "FRACTAL_NZ") return fractalNzSteps(shape, format);
    if (format.name == "ND_RNN_BIAS") return {rnnBiasStep(shape, format)};
    if (format.name == "FRACTAL_ZN_RNN") return {rnnWeightStep(shape, format)};
    if (format.name == "FRACTAL_ZN_LSTM") return lstmSteps(shape, format);
    return std::ranges::count(kVolumes, format.name) > 0 ? volumeSteps(shape, format) : imageSteps(shape, format);
}

/// Pads or cuts at the far end of each axis.
Tensor resized(const Tensor& x, const Shape& shape) {
    Integers after(x.rank());
    for (std::size_t axis = 0; axis < x.rank(); ++axis) after[axis] = shape[axis] - x.shape()[axis];
    return pad(x, Integers(x.rank(), 0), after);
}

Tensor padded(const Tensor& plain, const Step& step) {
    if (step.gap == 0) return resized(plain, step.padded);
    std::vector<Tensor> parts = split(plain, 1, {step.gapAt, plain.shape()[1] - step.gapAt});
    Shape first = parts[0].shape();
    first.dims[1] += step.gap;
    return resized(concat({resized(parts[0], first), parts[1]}, 1), step.padded);
}

Tensor unpadded(const Tensor& x, const Step& step) {
    if (step.gap == 0) return resized(x, step.plain);
    const std::vector<Tensor> parts = split(x, 1, {step.gapAt, step.gap, x.shape()[1] - step.gapAt - step.gap});
    return resized(concat({parts[0], parts[2]}, 1), step.plain);
}

}  // namespace

Tensor toDeviceFormat(const Tensor& x, const DeviceFormat& format) {
    Tensor result = x;
    for (const Step& step : stepsFor(x.shape(), format)) {
        result = padded(result.reshaped(step.plain), step).reshaped(step.split);
        result = transpose(result, step.permutation).reshaped(step.device);
    }
    return result;
}

Tensor fromDeviceFormat(const Tensor& x, const DeviceFormat& format, const Shape& shape) {
    if (!shape.elements()) refuse(format, shape);
    std::vector<Step> steps = stepsFor(shape, format);
    if (const Shape& device = steps.empty() ? shape : steps.back().device; device != x.shape()) {
        throw KernelError(
            fmt::format("{} lies in {} as {}, not {}", toText(shape), format.name, toText(device), toText(x.shape())));
    }
    Tensor result = x;
    std::ranges::reverse(steps);
    for (const Step& step : steps) {
        Integers inverse(step.permutation.size());
        for (std::size_t axis = 0; axis < inverse.size(); ++axis) inverse[step.permutation[axis]] = axis;
        result = transpose(result.reshaped(permuted(step.split, step.permutation).device), inverse);
        result = unpadded(result.reshaped(step.padded), step);
    }
    return result.reshaped(shape);
}

}  // namespace kernelscope::kernels
