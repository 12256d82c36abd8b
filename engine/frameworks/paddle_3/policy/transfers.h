#pragma once

#include "engine/selection/walk.h"

namespace kernelscope::paddle3 {

/// Decides each op, and records the layout ops, copies and casts that lowering inserts: one for each reader.
void lowerProgram(Walk& walk);

}  // namespace kernelscope::paddle3
