#include "engine/records/table_text.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "engine/base/text.h"

namespace kernelscope {

std::vector<std::string> takeRecord(std::string_view& text, char separator) {
    std::vector<std::string> cells(1);
    bool quoted = false;
    std::size_t at = 0;
    for (; at < text.size() && (quoted || (text[at] != '\n' && text[at] != '\r')); ++at) {
        if (text[at] == '"' && quoted && text.substr(at + 1).starts_with('"')) {
            cells.back() += text[at++];
        } else if (text[at] == '"' && (quoted || trimmed(cells.back()).empty())) {
            quoted = !quoted;
        } else if (text[at] == separator && !quoted) {
            cells.emplace_back();
        } else {
            cells.back() += text[at];
        }
    }
    text.remove_prefix(std::min(at + 1, text.size()));
    for (std::string& cell : cells) cell = std::string(trimmed(cell));
    return cells;
}

std::optional<double> parseTime(std::string cell) {
    // Times have no thousands, so a comma is a spreadsheet's decimal mark.
    std::ranges::replace(cell, ',', '.');
    double time = 0;
    const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), time);
    const bool isTime = error == std::errc() && end == cell.data() + cell.size() && std::isfinite(time) && time >= 0;
    return isTime ? std::optional(time) : std::nullopt;
}

}  // namespace kernelscope
