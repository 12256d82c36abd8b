#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// What the readers of profilers' tables share.
namespace kernelscope {

/// Takes one record of RFC 4180, and gives its trimmed cells.
std::vector<std::string> takeRecord(std::string_view& text, char separator);
/// Nothing for a cell that is no number from zero up.
std::optional<double> parseTime(std::string cell);

}  // namespace kernelscope
