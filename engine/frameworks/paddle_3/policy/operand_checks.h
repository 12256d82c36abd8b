#pragma once

#include "engine/frameworks/paddle_3/policy/onednn_checks.h"

namespace kernelscope::paddle3 {

/// Lowering looks only at the key. This is what the kernel makes of the other inputs when it runs.
LateCheck checkOperands(const Query& query, const Json& row, DType key);

}  // namespace kernelscope::paddle3
