#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "engine/graph/graph.h"

namespace kernelscope {

enum class ColourBy : std::uint8_t { Outcome, Backend, DType, Format, Number };

/// A measure of some ops, such as their error or their time. It is shown on a logarithmic scale.
struct NodeNumbers {
    std::string title;  ///< of the legend
    std::string unit;   ///< follows each number; may be empty
    std::vector<std::pair<NodeId, double>> values;
};

}  // namespace kernelscope
