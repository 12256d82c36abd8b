#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kernelscope {

/// A size if it is not negative, `kUnknownDim`, or a symbolic dimension made by `namedDim`.
using Dim = std::int64_t;
inline constexpr Dim kUnknownDim = -1;

Dim namedDim(std::string_view name);
/// Empty unless the dimension is symbolic.
std::string_view nameOfDim(Dim dim);
constexpr bool isKnown(Dim dim) { return dim >= 0; }

/// The default is a scalar's shape.
struct Shape {
    std::vector<Dim> dims;
    bool ranked = true;  ///< false: not even the number of dimensions is known, and `dims` is empty

    Shape() = default;
    Shape(std::initializer_list<Dim> list) : dims(list) {}
    explicit Shape(std::vector<Dim> list) : dims(std::move(list)) {}
    static Shape unranked();

    std::size_t rank() const { return dims.size(); }
    Dim operator[](std::size_t axis) const { return dims[axis]; }
    bool isStatic() const;
    /// Nothing if a dimension is not known or the product does not fit.
    std::optional<std::int64_t> elements() const;

    friend bool operator==(const Shape&, const Shape&) = default;
};

/// `[1, 3, batch, ?]`, or `[...]` without a rank.
std::string toText(const Shape& shape);
/// NumPy's rules; nothing if two known dimensions conflict.
std::optional<Shape> broadcastShapes(const Shape& left, const Shape& right);

}  // namespace kernelscope
