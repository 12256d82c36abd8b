#pragma once

#include "engine/selection/trace.h"

namespace kernelscope {

/// Puts the query's pinned candidate in place of the framework's choice, or warns why that cannot be.
void applyPin(Trace& trace);
/// Whether a pin changed the choice.
bool isOverruled(const Trace& trace);
/// The status that the node would have with this kernel; Unmatched if its ports cannot carry the node's values.
Status statusWith(const Query& query, const Kernel& kernel);

}  // namespace kernelscope
