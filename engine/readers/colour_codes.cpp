#include "engine/readers/colour_codes.h"

#include <algorithm>

namespace kernelscope {
namespace {

constexpr auto kNowhere = std::string_view::npos;

std::size_t codeLength(std::string_view text) {
    const std::size_t start = text.starts_with('\x1b') ? 1 : text.starts_with("^[") ? 2 : 0;
    if (start >= text.size() || text[start] != '[') return 0;
    const std::size_t end = text.substr(0, 32).find_first_not_of("0123456789;?", start + 1);
    if (end == kNowhere) return 0;
    return start > 0 || (text[end] == 'm' && end > 1) ? end + 1 : 0;
}

}  // namespace

std::string withoutColourCodes(std::string_view text) {
    std::string plain;
    plain.reserve(text.size());
    while (!text.empty()) {
        const auto* mark = std::ranges::find_if(text, [](char c) { return c == '\x1b' || c == '^' || c == '['; });
        const auto at = static_cast<std::size_t>(mark - text.begin());
        const std::size_t length = codeLength(text.substr(at));
        plain.append(text.substr(0, length > 0 ? at : at + 1));
        text.remove_prefix(std::min(at + std::max<std::size_t>(length, 1), text.size()));
    }
    return plain;
}

}  // namespace kernelscope
