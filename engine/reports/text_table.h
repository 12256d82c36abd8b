#pragma once

#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "engine/graph/graph.h"

namespace kernelscope {

/// Rows of plain text in aligned columns, for a terminal. Every cell is made printable.
class TextTable {
public:
    /// `escape` colours the row.
    void add(std::initializer_list<std::string_view> cells, std::string_view escape = {});
    void add(const std::vector<std::string>& cells, std::string_view escape = {});
    void write(std::ostream& out, std::string_view indent = "  ") const;

private:
    void addRow(std::span<const std::string_view> cells, std::string_view escape);

    struct Cell {
        std::uint32_t bytes, width;
    };
    struct Row {
        std::size_t cells;
        std::string_view escape;
    };
    std::string m_text;  // of every cell in turn
    std::vector<Cell> m_cells;
    std::vector<Row> m_rows;
    std::vector<std::size_t> m_widths;
};

/// The terminal escape for a status; empty for an exact one or without colour.
std::string_view escapeFor(Status status, bool colour);

}  // namespace kernelscope
