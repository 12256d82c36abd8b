#pragma once

#include <cstddef>

#include "engine/base/files.h"

namespace kernelscope {

/// If the input is a mapped file, takes the bytes before `end` out of the process's memory. They stay readable.
/// Touching one byte can map megabytes around it, which adds up over a model's weights.
void releasePagesBefore(const Input& input, std::size_t end);

}  // namespace kernelscope
