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
    void add(std::vector<std::string> cells, std::string_view escape = {});
    void write(std::ostream& out, std::string_view indent = "  ") const;

private:
    struct Row {
        std::vector<std::string> cells;
        std::string_view escape;
    };
    std::vector<Row> m_rows;
    std::vector<std::size_t> m_widths;
};

/// The terminal escape for a status; empty for an exact one or without colour.
std::string_view escapeFor(Status status, bool colour);

}  // namespace kernelscope
