#pragma once

#include "engine/selection/policy.h"

namespace kernelscope::paddle3 {

/// One op as pd_op_to_kernel_pass lowers it, and as it then runs. The fact `key` is the one that lowering prints.
Trace lower(const Query& query, const Setting& setting);

}  // namespace kernelscope::paddle3
