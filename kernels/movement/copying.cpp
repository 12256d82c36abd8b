#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "kernels/cast/cast.h"
#include "kernels/execution/strided_loop.h"
#include "kernels/movement/movement.h"

namespace kernelscope::kernels {
namespace {

// Larger than any axis, and small enough to add without overflow.
constexpr std::int64_t kFar = std::int64_t{1} << 60;

template <typename Visitor>
void withWidth(std::int64_t bytes, Visitor&& visit) {
    switch (bytes) {
        case 1: return visit(std::uint8_t{});
        case 2: return visit(std::uint16_t{});
        case 4: return visit(std::uint32_t{});
        case 8: return visit(std::uint64_t{});
        default: return visit(std::array<std::uint64_t, 2>{});
    }
}

void copyRow(const std::byte* from, std::int64_t fromStep, std::byte* to, std::int64_t toStep, std::int64_t count,
             std::int64_t width) {
    if (fromStep == 1 && toStep == 1) {
        std::memcpy(to, from, count * width);
        return;
    }
    withWidth(width, [&]<typename T>(T) {
        for (std::int64_t i = 0; i < count; ++i) {
            std::memcpy(to + i * toStep * sizeof(T), from + i * fromStep * sizeof(T), sizeof(T));
        }
    });
}

/// A dense copy of what the loop reads of `x`, starting from that element.
Tensor readView(const Tensor& x, const Shape& shape, const StridedLoop& loop, std::int64_t first = 0) {
    Tensor result(x.dtype(), shape);
    const std::int64_t width = x.elementBytes();
    loop.forEachRow(4 * width, [&](std::int64_t at, const StridedLoop::Offsets& from, std::int64_t count) {
        copyRow(x.data() + (first + from[0]) * width, loop.step(0), result.mutableData() + at * width, 1, count, width);
    });
    return result;
}

void writeView(const Tensor& x, Tensor& result, const Strides& strides, std::int64_t first) {
    const StridedLoop loop(x.shape(), strides);
    const std::int64_t width = x.elementBytes();
    loop.forEachRow(2 * width, [&](std::int64_t at, const StridedLoop::Offsets& to, std::int64_t count) {
        copyRow(x.data() + at * width, 1, result.mutableData() + (first + to[0]) * width, loop.step(0), count, width);
    });
}

void requireOneEach(const Integers& values, const Tensor& x, std::string_view what) {
    const auto absurd = [](std::int64_t value) { return value > kFar || value < -kFar; };
    if (values.size() == x.rank() && std::ranges::none_of(values, absurd)) return;
    throw KernelError(fmt::format("the {} {} do not fit the shape {}", what, values, toText(x.shape())));
}

std::int64_t padSource(std::int64_t position, std::int64_t length, PadMode mode) {
    if (mode == PadMode::Edge || length <= 1)
        return std::clamp<std::int64_t>(position, 0, std::max<Dim>(length - 1, 0));
    const std::int64_t period = mode == PadMode::Wrap ? length : 2 * (length - 1);
    const std::int64_t phase = (position % period + period) % period;
    return phase < length ? phase : period - phase;
}

Tensor padFromItself(Tensor x, const Integers& before, const Shape& shape, PadMode mode) {
    for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
        if (shape[axis] == x.shape()[axis]) continue;
        Tensor sources(DType::Int64, {shape[axis]});
        for (std::int64_t i = 0; i < shape[axis]; ++i) {
            sources.mutableData<std::int64_t>()[i] =
                padSource(i - std::max<std::int64_t>(before[axis], 0), x.shape()[axis], mode);
        }
        x = gather(x, sources, axis);
    }
    return x;
}

}  // namespace

Tensor transpose(const Tensor& x, const Integers& permutation) {
    requireOneEach(permutation, x, "axes");
    const Strides dense = stridesOf(x.shape());
    Shape shape;
    Strides strides;
    std::vector<bool> taken(x.rank());
    for (const std::int64_t given : permutation) {
        const std::size_t axis = checkedAxis(given, x.rank());
        if (taken[axis]) throw KernelError(fmt::format("the permutation {} repeats an axis", permutation));
        taken[axis] = true;
        shape.dims.push_back(x.shape()[axis]);
        strides.push_back(dense[axis]);
    }
    return strides == stridesOf(shape) ? x.reshaped(shape) : readView(x, shape, {shape, strides});
}

Tensor broadcastTo(const Tensor& x, const Shape& shape) {
    if (shape == x.shape()) return x;
    if (shape.elements().value_or(kFar) >= kFar) throw KernelError("no tensor can have the shape " + toText(shape));
    return readView(x, shape, StridedLoop(shape, {&x.shape()}));
}

Tensor tile(const Tensor& x, const Integers& repeats) {
    requireOneEach(repeats, x, "repeats");
    Shape spaced;
    Shape repeated;
    for (std::size_t axis = 0; axis < x.rank(); ++axis) {
        spaced.dims.insert(spaced.dims.end(), {1, x.shape()[axis]});
        repeated.dims.insert(repeated.dims.end(), {repeats[axis], x.shape()[axis]});
    }
    const Tensor result = broadcastTo(x.reshaped(spaced), repeated);
    Shape shape = x.shape();
    for (std::size_t axis = 0; axis < x.rank(); ++axis) shape.dims[axis] *= repeats[axis];
    return result.reshaped(shape);
}

Tensor concat(const std::vector<Tensor>& parts, std::int64_t axis) {
    if (parts.empty()) throw KernelError("there is nothing to concatenate");
    const std::size_t along = checkedAxis(axis, parts.front().rank());
    Shape shape = parts.front().shape();
    std::int64_t length = 0;
    for (const Tensor& part : parts) {
        requireSameDType(parts.front(), part);
        if (part.rank() == shape.rank()) shape.dims[along] = part.shape()[along];
        if (part.shape() != shape) {
            throw KernelError(fmt::format("{} and {} cannot be joined along axis {}", toText(parts.front().shape()),
                                          toText(part.shape()), axis));
        }
        length += shape[along];
    }
    shape.dims[along] = length;
    Tensor result(parts.front().dtype(), shape);
    const Strides strides = stridesOf(shape);
    std::int64_t position = 0;
    for (const Tensor& part : parts) {
        writeView(part, result, strides, position * strides[along]);
        position += part.shape()[along];
    }
    return result;
}

std::vector<Tensor> split(const Tensor& x, std::int64_t axis, const Integers& lengths) {
    const std::int64_t whole = x.shape()[checkedAxis(axis, x.rank())];
    std::vector<Tensor> parts;
    std::int64_t position = 0;
    for (const std::int64_t length : lengths) {
        if (length < 0 || length > whole - position) break;
        parts.push_back(slice(x, {{axis, position, position + length}}));
        position += length;
    }
    if (position != whole || parts.size() != lengths.size()) {
        throw KernelError(fmt::format("an axis of {} cannot be split into {}", whole, lengths));
    }
    return parts;
}

Tensor slice(const Tensor& x, const std::vector<AxisSlice>& slices) {
    Shape shape = x.shape();
    Strides strides = stridesOf(shape);
    std::int64_t first = 0;
    for (const AxisSlice& range : slices) {
        if (range.step == 0) throw KernelError("a slice has a step of 0");
        const std::size_t axis = checkedAxis(range.axis, x.rank());
        const std::int64_t length = shape[axis];
        const std::int64_t step = std::clamp(range.step, -length - 1, length + 1);
        const auto clamped = [&](std::int64_t bound) {
            const std::int64_t lowest = step < 0 ? -1 : 0;
            return std::clamp(bound < 0 ? bound + length : bound, lowest, length + lowest);
        };
        const std::int64_t span = (clamped(range.end) - clamped(range.begin)) * (step < 0 ? -1 : 1);
        shape.dims[axis] = span <= 0 ? 0 : (span - 1) / std::abs(step) + 1;
        first += clamped(range.begin) * strides[axis];
        if (shape[axis] > 1) strides[axis] *= step;
    }
    return shape == x.shape() && first == 0 ? x : readView(x, shape, {shape, strides}, first);
}

Tensor pad(const Tensor& x, const Integers& before, const Integers& after, PadMode mode, const Tensor& fill) {
    requireOneEach(before, x, "pads");
    requireOneEach(after, x, "pads");
    std::vector<AxisSlice> cuts;
    Shape shape = x.shape();
    for (std::size_t axis = 0; axis < x.rank(); ++axis) {
        cuts.push_back({static_cast<std::int64_t>(axis), std::max<std::int64_t>(-before[axis], 0),
                        after[axis] < 0 ? after[axis] : shape[axis]});
        if (std::min(before[axis], after[axis]) < -shape[axis]) throw KernelError("a pad cuts more than a whole axis");
        shape.dims[axis] += before[axis] + after[axis];
    }
    Tensor kept = slice(x, cuts);
    if (kept.shape() == shape) return kept;
    if (mode != PadMode::Constant) return padFromItself(kept, before, shape, mode);

    Tensor result = fill ? broadcastTo(cast(fill, x.dtype()).reshaped({}), shape) : Tensor::zeros(x.dtype(), shape);
    const Strides strides = stridesOf(shape);
    std::int64_t first = 0;
    for (std::size_t axis = 0; axis < x.rank(); ++axis)
        first += std::max<std::int64_t>(before[axis], 0) * strides[axis];
    writeView(kept, result, strides, first);
    return result;
}

Tensor dilate(const Tensor& x, const Integers& steps) {
    requireOneEach(steps, x, "steps");
    Shape shape = x.shape();
    for (std::size_t axis = 0; axis < x.rank(); ++axis) {
        if (steps[axis] < 1 || steps[axis] > 1 << 14)
            throw KernelError(fmt::format("the steps {} are out of range", steps));
        if (shape[axis] > 0) shape.dims[axis] = (shape[axis] - 1) * steps[axis] + 1;
    }
    Tensor result = Tensor::zeros(x.dtype(), shape);
    Strides strides = stridesOf(shape);
    for (std::size_t axis = 0; axis < x.rank(); ++axis) strides[axis] *= steps[axis];
    writeView(x, result, strides, 0);
    return result;
}

Tensor where(const Tensor& condition, const Tensor& x, const Tensor& y) {
    requireSameDType(x, y);
    const Tensor holds = cast(condition, DType::Bool);
    Tensor result(x.dtype(), broadcastOrRefuse(holds.shape(), broadcastOrRefuse(x.shape(), y.shape())));
    const Shape& shape = result.shape();
    const StridedLoop loop(shape, {&holds.shape(), &x.shape(), &y.shape()});
    loop.forEachRow(8 * x.elementBytes(), [&](std::int64_t at, const StridedLoop::Offsets& from, std::int64_t count) {
        const std::array steps{loop.step(0), loop.step(1), loop.step(2)};
        withWidth(x.elementBytes(), [&]<typename T>(T) {
            for (std::int64_t i = 0; i < count; ++i) {
                result.mutableData<T>()[at + i] = holds.data<bool>()[from[0] + i * steps[0]]
                                                      ? x.data<T>()[from[1] + i * steps[1]]
                                                      : y.data<T>()[from[2] + i * steps[2]];
            }
        });
    });
    return result;
}

Tensor positions(std::int64_t count, std::size_t axis, std::size_t rank) {
    Shape shape(std::vector<Dim>(rank, 1));
    shape.dims[axis] = count;
    Tensor result(DType::Int64, shape);
    std::iota(result.mutableData<std::int64_t>(), result.mutableData<std::int64_t>() + count, std::int64_t{0});
    return result;
}

}  // namespace kernelscope::kernels
