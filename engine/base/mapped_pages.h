#pragma once

#include <cstddef>

#include "engine/base/files.h"

namespace kernelscope {

/// An open file's bytes, mapped into memory. Has no owner if that fails, and `errno` then tells why.
/// Where another program shortens the file, what is gone reads as zeros.
Input mappedInput(int descriptor, std::size_t size, const std::filesystem::path& path);
/// Throws `Error` if any mapped input has met such a loss. Whatever makes a result of an input's bytes ends with this.
void refuseIfAnInputShrank();

/// If the input is a mapped file, takes the bytes before `end` out of the process's memory. They stay readable.
/// Touching one byte can map megabytes around it, which adds up over a model's weights.
void releasePagesBefore(const Input& input, std::size_t end);

}  // namespace kernelscope
