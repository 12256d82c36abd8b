#pragma once

#include "engine/selection/walk.h"

namespace kernelscope::pytorch {

/// Decides each op with the dtypes that really arrive, which autocast may have changed.
void runEagerly(Walk& walk);

}  // namespace kernelscope::pytorch
