#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/graph/document.h"

namespace kernelscope {

/// The names of the symbolic dimensions that the graph declares, as they first appear.
std::vector<std::string_view> symbolicDimensions(const Graph& graph);

/// Puts the sizes of `dims`, such as `{"batch": 8}`, in place of the symbols. A name that the graph lacks is a warning.
/// Throws `Error` if a size is no whole number from 0 up.
Graph withPinnedDimensions(Graph graph, const Json& dims, std::vector<Diagnostic>& warnings);

}  // namespace kernelscope
