#pragma once

#include <span>

#include "engine/records/log_entry.h"

namespace kernelscope::paddle3 {

/// Those that are new in Paddle 3. It still writes most of Paddle 2's.
std::span<const logs::MessageForm> messages();
/// A message may mean any of several ops: `a or b`.
bool meansOp(std::string_view op, std::string_view spoken);

}  // namespace kernelscope::paddle3
