#include "engine/reports/text_table.h"

#include <algorithm>
#include <ostream>

#include "engine/base/text.h"

namespace kernelscope {
namespace {

std::size_t widthOf(std::string_view text) {
    return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

void TextTable::add(std::vector<std::string> cells, std::string_view escape) {
    constexpr std::size_t kWidestColumn = 64;  // one long name should not push every row out
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    m_widths.resize(std::max(m_widths.size(), cells.size()));
    for (std::size_t column = 0; column < cells.size(); ++column) {
        cells[column] = printable(cells[column]);
        if (column + 1 < cells.size())
            m_widths[column] = std::max(m_widths[column], std::min(widthOf(cells[column]), kWidestColumn));
    }
    m_rows.push_back({std::move(cells), escape});
}

void TextTable::write(std::ostream& out, std::string_view indent) const {
    std::string line;
    for (const Row& row : m_rows) {
        line.assign(indent).append(row.escape);
        for (std::size_t column = 0; column < row.cells.size(); ++column) {
            line += row.cells[column];
            if (column + 1 < row.cells.size())
                line.append(2 + m_widths[column] - std::min(m_widths[column], widthOf(row.cells[column])), ' ');
        }
        out << line << (row.escape.empty() ? "\n" : "\x1b[0m\n");
    }
}

std::string_view escapeFor(Status status, bool colour) {
    if (!colour || status == Status::Exact) return {};
    return status == Status::Raised ? "\x1b[34m" : status == Status::Reduced ? "\x1b[33m" : "\x1b[1;31m";
}

}  // namespace kernelscope
