#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/diagnostic.h"
#include "kernels/tensor/dtype.h"
#include "kernels/tensor/symbol.h"

namespace kernelscope {

/// UTF-8 without a byte-order mark, from UTF-8, UTF-16 or UTF-32. Bytes that are no valid text become U+FFFD.
std::string decodeText(std::string_view bytes);
/// The same for bytes that are meant to be UTF-8, such as a name.
std::string validUtf8(std::string_view bytes);
/// The columns that it takes in a terminal: two for a Chinese character, none for a combining mark.
std::size_t displayWidth(std::string_view text);
/// Control characters as escapes (`\n`, `\x1b`), so that a name can neither break a line nor drive a terminal.
std::string printable(std::string_view text);

std::string lowered(std::string_view text);
bool equalIgnoringCase(std::string_view left, std::string_view right);
std::string_view trimmed(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::optional<std::int64_t> parseInteger(std::string_view text);

/// The choice that `word` most likely misspells, if one is near.
std::optional<std::string_view> nearestWord(std::string_view word, std::span<const std::string_view> choices);
/// `Did you mean "x"?`, or nothing.
std::string didYouMean(std::string_view word, std::span<const std::string_view> choices);

/// `a, b or c`.
std::string listed(std::span<const std::string> items, std::string_view conjunction = "and");
/// `1 node`, `2 nodes`.
std::string counted(std::size_t count, std::string_view noun);
/// `48 MB`.
std::string bytesText(std::int64_t bytes);
/// Of a sum that may lack some sizes: `48 MB`, `48 MB or more`, or `unknown`.
std::string partlyKnownBytesText(std::int64_t known, bool someUnknown);

/// A diagnostic with the line, column and excerpt of a byte of `text`.
Diagnostic diagnosticAt(std::string_view file, std::string_view text, std::size_t offset);

}  // namespace kernelscope

template <>
struct fmt::formatter<kernelscope::Symbol> : fmt::formatter<std::string_view> {
    auto format(kernelscope::Symbol symbol, fmt::format_context& context) const {
        return fmt::formatter<std::string_view>::format(symbol.view(), context);
    }
};

template <>
struct fmt::formatter<kernelscope::DType> : fmt::formatter<std::string_view> {
    auto format(kernelscope::DType dtype, fmt::format_context& context) const {
        return fmt::formatter<std::string_view>::format(nameOf(dtype), context);
    }
};
