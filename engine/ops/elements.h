#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "engine/graph/graph.h"

namespace kernelscope::ops {

using Ints = std::vector<std::int64_t>;

/// Exporters compute shapes in the graph (Shape, Gather, Concat, Reshape), so inference follows tensors up to this
/// size.
inline constexpr std::int64_t kFollowedElements = 64;

/// One element of a small tensor: a number, a symbolic dimension, or unknown.
struct Element {
    bool known = false;
    std::int64_t whole = kUnknownDim;  ///< the number, truncated; if not `known`, a `Dim`
    double real = 0;

    static Element ofInt(std::int64_t number) { return {true, number, static_cast<double>(number)}; }
    static Element ofReal(double number);
    static Element ofDim(Dim dim) { return isKnown(dim) ? ofInt(dim) : Element{false, dim}; }

    bool is(std::int64_t number) const { return known && whole == number; }
    bool isSymbol() const { return !known && whole != kUnknownDim; }
    Dim asDim() const { return known && whole < 0 ? kUnknownDim : whole; }
};

using Elements = std::vector<Element>;

/// Nothing unless all are known.
std::optional<Ints> intsOf(const Elements& elements);
Elements elementsOfInts(const Ints& numbers);
/// How many elements the shape has, if few enough to follow.
std::optional<std::size_t> followedCount(const Shape& shape);
/// A view of `elements` with that (small, static) shape: a slice, a transposition or a broadcast.
Elements strided(const Elements& elements, const Shape& shape, std::int64_t offset,
                 std::span<const std::int64_t> steps);
/// The row-major steps of a small, static shape.
Ints stepsOf(const Shape& shape);
Elements broadcastElements(const Elements& elements, const Shape& from, const Shape& to);

/// What is known of the elements of a graph's small tensors.
class ElementTable {
public:
    /// As many as the value's shape has, or nothing.
    std::optional<Elements> find(const Graph& graph, Value value) const;
    void set(Value value, Elements elements) { m_computed[keyOf(value)] = std::move(elements); }

private:
    static std::uint64_t keyOf(Value value) { return std::uint64_t{indexOf(value.node)} << 32U | value.output; }

    std::unordered_map<std::uint64_t, Elements> m_computed;
};

}  // namespace kernelscope::ops
