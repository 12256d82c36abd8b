#pragma once

#include "engine/selection/walk.h"

namespace kernelscope::cann {

/// Lets each heavy op offer its tiled formats to its neighbours, and they to theirs, and decides again each node that
/// takes one. Every op has been decided.
void spreadHeavyFormats(Walk& walk);

}  // namespace kernelscope::cann
