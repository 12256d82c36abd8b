#pragma once

#include "engine/selection/policy.h"

namespace kernelscope::cann {

/// How CANN's graph engine chooses an engine, dtypes and formats.
const Policy& policy();

}  // namespace kernelscope::cann
