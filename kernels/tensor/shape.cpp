#include "kernels/tensor/shape.h"

#include <algorithm>

#include "kernels/tensor/symbol.h"

namespace kernelscope {
namespace {

std::optional<Dim> broadcastDims(Dim left, Dim right) {
    if (left == right || right == 1) return left;
    if (left == 1) return right;
    if (isKnown(left) && isKnown(right)) return std::nullopt;
    return std::max({left, right, kUnknownDim});
}

}  // namespace

Dim namedDim(std::string_view name) { return kUnknownDim - Symbol(name).id(); }

std::string_view nameOfDim(Dim dim) {
    return dim < kUnknownDim ? Symbol::withId(static_cast<std::uint32_t>(kUnknownDim - dim)).view() : "";
}

Shape Shape::unranked() {
    Shape shape;
    shape.ranked = false;
    return shape;
}

bool Shape::isStatic() const { return ranked && std::ranges::all_of(dims, isKnown); }

std::optional<std::int64_t> Shape::elements() const {
    if (!isStatic()) return std::nullopt;
    std::int64_t count = 1;
    for (const Dim dim : dims) {
        if (__builtin_mul_overflow(count, dim, &count)) return std::nullopt;
    }
    return count;
}

std::string toText(const Shape& shape) {
    if (!shape.ranked) return "[...]";
    std::string text = "[";
    for (const Dim dim : shape.dims) {
        if (text.size() > 1) text += ", ";
        text += isKnown(dim) ? std::to_string(dim) : dim == kUnknownDim ? "?" : std::string(nameOfDim(dim));
    }
    return text + "]";
}

std::optional<Shape> broadcastShapes(const Shape& left, const Shape& right) {
    if (!left.ranked || !right.ranked) return Shape::unranked();
    const bool leftIsLonger = left.rank() >= right.rank();
    Shape result = leftIsLonger ? left : right;
    const Shape& shorter = leftIsLonger ? right : left;
    const std::size_t offset = result.rank() - shorter.rank();
    for (std::size_t axis = 0; axis < shorter.rank(); ++axis) {
        const auto dim = broadcastDims(result[offset + axis], shorter[axis]);
        if (!dim) return std::nullopt;
        result.dims[offset + axis] = *dim;
    }
    return result;
}

}  // namespace kernelscope
