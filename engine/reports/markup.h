#pragma once

#include <string>
#include <string_view>

namespace kernelscope {

/// Any bytes as text or an attribute's value in XML or HTML.
std::string escapeMarkup(std::string_view text);

}  // namespace kernelscope
