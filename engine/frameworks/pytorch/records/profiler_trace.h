#pragma once

#include "engine/records/profile_rows.h"

namespace kernelscope::pytorch {

/// What torch.profiler writes with export_chrome_trace.
ProfileFormat profilerTraceFormat();

}  // namespace kernelscope::pytorch
