#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "engine/drawing/hierarchy.h"

namespace kernelscope {

struct Grouping {
    std::vector<std::uint32_t> order;   ///< the vertices, topologically
    std::vector<std::uint32_t> depths;  ///< by vertex: the longest path to it
    std::vector<Group> groups;          ///< runs of `order`; only their scopes, parts, ranges and members are set
};

/// Orders an acyclic graph so that each scope is as few runs as its edges allow, and cuts large scopes into parts at
/// their narrowest places. `edges` are pairs of a producer and a reader.
Grouping groupByScope(std::span<const std::string_view> scopes,
                      std::vector<std::pair<std::uint32_t, std::uint32_t>> edges, Progress& progress);

}  // namespace kernelscope
