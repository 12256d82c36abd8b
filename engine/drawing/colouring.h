#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/analysis/analysis.h"
#include "engine/drawing/palette.h"

namespace kernelscope {

enum class ColourBy : std::uint8_t { Outcome, Backend, DType, Format, Number };

/// A measure of some ops, such as their error or their time. It is shown on a logarithmic scale.
struct NodeNumbers {
    std::string title;  ///< of the legend
    std::string unit;   ///< follows each number; may be empty
    std::vector<std::pair<NodeId, double>> values;
};

struct LegendEntry {
    std::string text;
    Colour fill;
    std::optional<Mark> mark;
};

/// Fills for the cards, and what they mean.
struct Colouring {
    ColourBy by = ColourBy::Outcome;
    std::string title, unit;
    std::vector<LegendEntry> legend;
    std::vector<Colour> fills;                   ///< by node id; empty where the outcome decides
    std::vector<std::optional<double>> numbers;  ///< by node id, for `ColourBy::Number`; NaN counts as infinite

    std::string numberText(double number) const;
};

Colouring colourNodes(const Analysis& analysis, ColourBy by, const NodeNumbers& numbers, const Palette& palette);

}  // namespace kernelscope
