#include "engine/frameworks/cann/policy/patterns.h"

#include <algorithm>
#include <utility>

#include "engine/frameworks/cann/formats.h"

namespace kernelscope::cann {
namespace {

/// The channels, and for a filter's format the batch, as places in the shape. Empty if the format cannot hold it.
std::vector<std::size_t> tiledAxes(Symbol format, Symbol origin, std::size_t rank) {
    if (format == kFractalNz) return rank >= 2 ? std::vector{rank - 1, rank - 2} : std::vector<std::size_t>();
    const std::string_view letters = origin.view();
    if (std::cmp_less(rank, axesOf(format)) || letters.find('C') >= rank || letters.find('N') >= rank) return {};
    if (format == kNc1hwc0 || format == kNdc1hwc0) return {letters.find('C')};
    return {letters.find('C'), letters.find('N')};
}

std::vector<Dim> tiledDims(const Subject& subject, PortRef port, Symbol format) {
    const Shape& shape = subject.query().typeAt(port).shape;
    std::vector<Dim> dims;
    for (const std::size_t axis : tiledAxes(format, subject.originAt(port), shape.rank())) dims.push_back(shape[axis]);
    return dims;
}

bool needsNoPadding(const std::vector<Dim>& dims, DType dtype) {
    return !dims.empty() && std::ranges::all_of(dims, isKnown) && dims[0] % c0Of(dtype) == 0 &&
           (dims.size() == 1 || dims[1] % kBlock == 0);
}

bool hasOneElement(const Shape& shape) { return shape == Shape() || shape == Shape{1}; }

bool broadcastsIn(const Subject& subject, Kernel& row, Symbol format) {
    const bool isOffered = format == kNc1hwc0 || format == kC1hwncoc0 || format == kFractalZ || format == kFractalNz ||
                           format == kNdc1hwc0 || format == kFractalZ3d;
    const Query& query = subject.query();
    std::vector<PortRef> tensors;
    bool hasScalar = false;
    for (const PortRef port : subject.ports()) {
        if (port.side == Side::Output) continue;
        if (!hasOneElement(query.typeAt(port).shape)) {
            tensors.push_back(port);
            continue;
        }
        hasScalar = true;
        portOf(row, port).format = kNd;
    }
    if (!isOffered || tensors.empty()) return false;
    const PortRef first = tensors.front();
    const auto all = [&tensors](const auto& holds) { return std::ranges::all_of(tensors, holds); };
    const auto hasFirstsOrigin = [&](PortRef port) { return subject.originAt(port) == subject.originAt(first); };
    if (format != kFractalNz && (axesOf(subject.originAt(first)) != axesOf(format) || !all(hasFirstsOrigin)))
        return false;
    if (hasScalar)
        return all(
            [&](PortRef port) { return needsNoPadding(tiledDims(subject, port, format), subject.dtypeAt(port)); });
    if (all([&](PortRef port) { return query.typeAt(port).shape == query.typeAt(first).shape; })) return true;
    const std::vector<Dim> dims = tiledDims(subject, first, format);
    return !dims.empty() && all([&](PortRef port) { return tiledDims(subject, port, format) == dims; });
}

bool reducesIn(const Subject& subject, Kernel& row, Symbol format) {
    const Query& query = subject.query();
    const auto axes = query.attributes["axes"].asInts();
    if (!axes || query.inputs.empty()) return false;
    const PortRef input = inputPort(0);
    const auto rank = std::ssize(query.typeAt(input).shape.dims);
    const std::vector<std::size_t> tiled = tiledAxes(format, subject.originAt(input), rank);
    const bool losesTile =
        axes->empty() || std::ranges::any_of(*axes, [&](std::int64_t axis) {
            return std::ranges::count(tiled, static_cast<std::size_t>(axis < 0 ? axis + rank : axis)) > 0;
        });
    if (tiled.empty()) return false;
    if (format == kC1hwncoc0 || format == kFractalZ) return query.attributes["keep_dims"].isTrue() && !losesTile;
    if (losesTile) {
        for (Port& output : row.outputs) output.format = kNd;
    }
    if (format == kNc1hwc0) return rank == 4 && (!losesTile || row.inputs[0].dtype == DType::Float16);
    return format == kFractalNz &&
           (!losesTile || needsNoPadding(tiledDims(subject, input, format), row.inputs[0].dtype));
}

}  // namespace

Pattern patternNamed(std::string_view name) {
    if (name == "formatAgnostic") return Pattern::FormatAgnostic;
    if (name == "broadcast") return Pattern::Broadcast;
    return name == "reduce" ? Pattern::Reduce : Pattern::None;
}

std::optional<Kernel> rowInFormat(Pattern pattern, const Subject& subject, Kernel row, Symbol format) {
    const std::vector<PortRef>& ports = subject.ports();
    for (const PortRef port : ports) portOf(row, port).format = format;
    const auto hasFirstsBlock = [&](PortRef port) {
        return c0Of(row.at(port).dtype) == c0Of(row.at(ports.front()).dtype);
    };
    const bool exists = pattern == Pattern::Broadcast ? broadcastsIn(subject, row, format)
                        : pattern == Pattern::Reduce  ? reducesIn(subject, row, format)
                                                      : std::ranges::all_of(ports, hasFirstsBlock);
    return exists ? std::optional(std::move(row)) : std::nullopt;
}

}  // namespace kernelscope::cann
