#pragma once

#include "engine/selection/selection.h"

namespace kernelscope::cann {

/// What CANN inserts between two ports of a tensor whose origin format is `origin`.
std::vector<ConversionStep> stepsBetween(Port from, Port to, Symbol origin);

}  // namespace kernelscope::cann
