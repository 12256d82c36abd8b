#pragma once

#include "engine/selection/policy.h"

namespace kernelscope::pytorch {

const Policy& policy();

}  // namespace kernelscope::pytorch
