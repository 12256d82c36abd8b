#include "engine/ops/elements.h"

#include <cmath>
#include <cstring>

namespace kernelscope::ops {
namespace {

template <typename Stored>
std::optional<Elements> decode(std::string_view bytes, std::size_t count) {
    if (bytes.size() != count * sizeof(Stored)) return std::nullopt;
    Elements elements;
    for (std::size_t index = 0; index < count; ++index) {
        Stored stored{};
        std::memcpy(&stored, bytes.data() + index * sizeof(Stored), sizeof(Stored));
        if constexpr (std::is_floating_point_v<Stored>) {
            elements.push_back(Element::ofReal(stored));
        } else {
            elements.push_back(Element::ofInt(stored));
        }
    }
    return elements;
}

std::optional<Elements> storedElements(const Node& source, DType dtype, std::size_t count) {
    if (!source.data) return std::nullopt;
    switch (dtype) {
        case DType::Bool: return decode<std::uint8_t>(source.data->bytes, count);
        case DType::Int32: return decode<std::int32_t>(source.data->bytes, count);
        case DType::Int64: return decode<std::int64_t>(source.data->bytes, count);
        case DType::Float32: return decode<float>(source.data->bytes, count);
        case DType::Float64: return decode<double>(source.data->bytes, count);
        default: return std::nullopt;
    }
}

}  // namespace

Element Element::ofReal(double number) {
    constexpr double kLargest = 9e18;
    if (!std::isfinite(number) || std::abs(number) > kLargest) return {};
    return {true, static_cast<std::int64_t>(number), number};
}

std::optional<Ints> intsOf(const Elements& elements) {
    Ints numbers;
    for (const Element& element : elements) {
        if (!element.known) return std::nullopt;
        numbers.push_back(element.whole);
    }
    return numbers;
}

Elements elementsOfInts(const Ints& numbers) {
    Elements elements;
    for (const std::int64_t number : numbers) elements.push_back(Element::ofInt(number));
    return elements;
}

std::optional<std::size_t> followedCount(const Shape& shape) {
    const auto count = shape.elements();
    if (!count || *count > kFollowedElements) return std::nullopt;
    for (const Dim dim : shape.dims) {
        if (dim > kFollowedElements || (*count == 0 && shape.rank() > 2)) return std::nullopt;
    }
    return static_cast<std::size_t>(*count);
}

Elements strided(const Elements& elements, const Shape& shape, std::int64_t offset,
                 std::span<const std::int64_t> steps) {
    Elements view(followedCount(shape).value_or(0));
    for (std::size_t index = 0; index < view.size(); ++index) {
        auto rest = static_cast<std::int64_t>(index);
        std::int64_t from = offset;
        for (std::size_t axis = shape.rank(); axis-- > 0; rest /= shape[axis]) from += rest % shape[axis] * steps[axis];
        if (from >= 0 && from < std::ssize(elements)) view[index] = elements[from];
    }
    return view;
}

Ints stepsOf(const Shape& shape) {
    Ints steps(shape.rank(), 1);
    for (std::size_t axis = shape.rank(); axis-- > 1;) steps[axis - 1] = steps[axis] * shape[axis];
    return steps;
}

Elements broadcastElements(const Elements& elements, const Shape& from, const Shape& to) {
    Ints steps = stepsOf(from);
    for (std::size_t axis = 0; axis < from.rank(); ++axis) {
        if (from[axis] == 1) steps[axis] = 0;
    }
    steps.insert(steps.begin(), to.rank() - from.rank(), 0);
    return strided(elements, to, 0, steps);
}

std::optional<Elements> ElementTable::find(const Graph& graph, Value value) const {
    if (!value.present()) return std::nullopt;
    const TensorType& type = graph.typeOf(value);
    const auto count = followedCount(type.shape);
    if (!count) return std::nullopt;
    const auto found = m_computed.find(keyOf(value));
    if (found != m_computed.end() && found->second.size() == *count) return found->second;
    const Node& producer = graph[value.node];
    // An input's data is only a sample to run on.
    if (producer.kind != NodeKind::Input) {
        if (auto stored = storedElements(producer, type.dtype, *count)) return stored;
    }
    return Elements(*count);
}

}  // namespace kernelscope::ops
