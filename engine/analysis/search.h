#pragma once

#include <string_view>
#include <vector>

#include "engine/analysis/analysis.h"

namespace kernelscope {

/// The ops, then the sources, that match every word of the query, in any letter case. A plain word is part of a name or
/// an op. Filters: `op:`, `backend:`, `dtype:`, `format:`, `kind:` and `status:` (a status, `fallback`, `assumed` or
/// `differs`). A node whose whole name is the query comes first.
std::vector<NodeId> searchNodes(const Analysis& analysis, std::string_view query);
/// By its name, or by the end of its name if only one ends so. Throws `Error`.
NodeId findNode(const Analysis& analysis, std::string_view name);

}  // namespace kernelscope
