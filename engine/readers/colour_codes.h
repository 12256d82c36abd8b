#pragma once

#include <string>
#include <string_view>

namespace kernelscope {

/// The text without a terminal's colour codes, also those whose escape character was lost in pasting or became `^[`.
std::string withoutColourCodes(std::string_view text);

}  // namespace kernelscope
