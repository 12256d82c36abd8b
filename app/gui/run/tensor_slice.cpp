#include "app/gui/run/tensor_slice.h"

#include <algorithm>
#include <cmath>

#include "engine/base/text.h"

namespace kernelscope {
namespace {

constexpr std::int64_t kOverviewSide = 768;
constexpr std::size_t kBins = 48;
constexpr std::int64_t kChunk = 1 << 14;

// Cividis (Nuñez, Anderton and Renslow, 2018), at even steps.
constexpr std::array kCividis{
    Colour::rgb(0x00224E), Colour::rgb(0x123570), Colour::rgb(0x3B496C), Colour::rgb(0x575D6D), Colour::rgb(0x707173),
    Colour::rgb(0x8A8678), Colour::rgb(0xA59C74), Colour::rgb(0xC3B369), Colour::rgb(0xE1CC55), Colour::rgb(0xFEE838)};

Colour along(std::span<const Colour> stops, float shade) {
    const float position = std::clamp(shade, 0.0F, 1.0F) * static_cast<float>(stops.size() - 1);
    const std::size_t lower = std::min(static_cast<std::size_t>(position), stops.size() - 2);
    return mix(stops[lower], stops[lower + 1], position - static_cast<float>(lower));
}

void chooseScale(Pane& pane, double least, double greatest, bool aroundZero) {
    const double reach = std::max(-least, greatest);
    pane.scale = pane.values.dtype() == DType::Bool ? Scale::TwoTone
                 : aroundZero                       ? Scale::AroundZero
                                                    : Scale::Magnitude;
    pane.low = pane.scale == Scale::TwoTone ? 0 : aroundZero ? -reach : least;
    pane.high = pane.scale == Scale::TwoTone ? 1 : aroundZero ? reach : greatest;
}

void shade(Pane& pane, std::int64_t rows, std::int64_t columns) {
    pane.shades = {rows, columns, {}};
    pane.shades.values.reserve(pane.values.size());
    const double span = pane.high / 2 - pane.low / 2;
    for (std::int64_t first = 0; first < pane.values.size(); first += kChunk) {
        for (const double value : pane.values.part(first, std::min(kChunk, pane.values.size() - first)).numbers()) {
            pane.shades.values.push_back(!std::isfinite(value) ? value
                                         : span > 0            ? (value / 2 - pane.low / 2) / span
                                                               : pane.calm());
        }
    }
    Shades& small = pane.overview = {std::min(rows, kOverviewSide), std::min(columns, kOverviewSide), {}};
    for (std::int64_t row = 0; row < small.rows; ++row) {
        for (std::int64_t column = 0; column < small.columns; ++column) {
            small.values.push_back(pane.shades.strongest(row * rows / small.rows, (row + 1) * rows / small.rows,
                                                         column * columns / small.columns,
                                                         (column + 1) * columns / small.columns, pane.calm()));
        }
    }
}

}  // namespace

Colour colourOn(Scale scale, float shade, const Palette& palette) {
    if (scale == Scale::Magnitude) return along(kCividis, shade);
    if (scale == Scale::TwoTone) return shade < 0.5F ? kCividis[1] : kCividis[8];
    const Colour middle = palette.tone(Status::Exact).fill;
    return palette.dark ? along(std::array{Colour::rgb(0x62B0FF), middle, Colour::rgb(0xFFA347)}, shade)
                        : along(std::array{Colour::rgb(0x0B5FD0), middle, Colour::rgb(0xD9650A)}, shade);
}

float Shades::strongest(std::int64_t row, std::int64_t rowEnd, std::int64_t column, std::int64_t columnEnd,
                        float calm) const {
    float found = calm;
    for (; row < rowEnd; ++row) {
        for (std::int64_t at = row * columns + column; at < row * columns + columnEnd; ++at) {
            if (std::isnan(values[at])) return values[at];
            if (std::abs(values[at] - calm) > std::abs(found - calm)) found = values[at];
        }
    }
    return found;
}

std::string TensorSlice::placeOf(std::int64_t index) const {
    return toText(Shape(coordinatesOf(first + index, shape)));
}

TensorSlice sliceOf(const TensorPair& pair, std::optional<std::int64_t> sliceIndex, bool ofRuntime) {
    TensorSlice slice{.shape = pair.declared.shape(), .worst = compare(pair.declared, pair.selected).worst};
    const std::size_t rank = slice.shape.rank();
    slice.rows = rank < 2 ? 1 : slice.shape[rank - 2];
    slice.columns = rank < 1 ? 1 : slice.shape[rank - 1];
    if (pair.declared.size() == 0) slice.rows = slice.columns = 0;
    const std::int64_t size = slice.rows * slice.columns;
    if (size > 0)
        slice.first = std::min(sliceIndex.value_or(slice.worst.value_or(0) / size) * size, pair.declared.size() - size);

    const std::array wholes{pair.declared, pair.selected, differenceTensor(pair.declared, pair.selected)};
    auto& [declared, selected, difference] = slice.panes;
    for (std::size_t index = 0; index < wholes.size(); ++index) {
        slice.panes[index].values = wholes[index].part(slice.first, size);
        slice.panes[index].histogram = histogramOf(wholes[index], kBins);
    }
    declared.title = fmt::format("{}, {}", ofRuntime ? "Unoptimised" : "Declared", shortNameOf(pair.declared.dtype()));
    selected.title = fmt::format("{}, {}", ofRuntime ? "Optimised" : "Selected", shortNameOf(pair.selected.dtype()));
    difference.title = "Difference";

    // The first two share a scale, so that equal values look the same.
    const double least = std::min(declared.histogram.least, selected.histogram.least);
    const double greatest = std::max(declared.histogram.greatest, selected.histogram.greatest);
    chooseScale(declared, least, greatest, least < 0 && greatest > 0);
    chooseScale(selected, least, greatest, least < 0 && greatest > 0);
    chooseScale(difference, difference.histogram.least, difference.histogram.greatest, true);
    for (Pane& pane : slice.panes) shade(pane, slice.rows, slice.columns);
    return slice;
}

}  // namespace kernelscope
