#pragma once

#include "engine/precision/float_graph.h"
#include "engine/precision/ranges.h"

namespace kernelscope::precision {

struct ChangedConstants {
    Graph graph;                     ///< the original's, with those constants changed
    std::vector<std::string> texts;  ///< a sentence for each kind; none if nothing changed
};

/// Gives another value to constants that the narrow dtype cannot hold, where their exact value plays no part: a mask
/// before a Softmax, and an epsilon beside numbers that stay far from zero. That spares their readers from staying
/// wide.
/// `wide` has the ops that stay so in any case.
ChangedConstants changeConstants(const Graph& original, const FloatGraph& floats, const Ranges& ranges,
                                 const WideSet& wide);

}  // namespace kernelscope::precision
