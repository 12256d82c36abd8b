#pragma once

#include "engine/records/profile_rows.h"

namespace kernelscope::cann {

/// msprof's `op_summary` and torch_npu's `kernel_details`.
ProfileFormat profileFormat();

}  // namespace kernelscope::cann
