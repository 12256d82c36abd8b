#pragma once

#include "engine/precision/float_graph.h"

namespace kernelscope::precision {

struct Converted {
    Document document;
    std::size_t casts = 0, castsOfConstants = 0;
};

/// There is a Cast only where a value's dtype changes, so none between two wide ops. Readers share it.
Converted convert(const FloatGraph& floats, const WideSet& wide);

}  // namespace kernelscope::precision
