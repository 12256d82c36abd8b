#pragma once

#include "engine/records/log_entry.h"

namespace kernelscope::cann {

/// Of ATC, the graph engine, aclnn and torch_npu.
std::span<const logs::MessageForm> messages();

}  // namespace kernelscope::cann
