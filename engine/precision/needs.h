#pragma once

#include "engine/precision/float_graph.h"
#include "engine/precision/precision.h"
#include "engine/precision/ranges.h"

/// The ops that must stay wide whatever the search finds.
namespace kernelscope::precision {

struct Need {
    WideCause cause = WideCause::Error;
    std::string why;      ///< a sentence
    double severity = 0;  ///< the sentence of a group's worst speaks for it
};
/// By node id.
using Needs = std::vector<std::optional<Need>>;

/// For what their values are, or are used for.
Needs needsOfValues(const FloatGraph& floats, const Ranges& ranges, double headroom);
/// For want of a narrow kernel, or because the op is defined for no narrow dtype. No user can release these.
Needs needsOfTarget(const FloatGraph& floats, Progress& progress);

}  // namespace kernelscope::precision
