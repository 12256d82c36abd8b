#pragma once

#include <span>

#include "engine/records/log_entry.h"

namespace kernelscope::pytorch {

std::span<const logs::MessageForm> messages();

}  // namespace kernelscope::pytorch
