#pragma once

#include <span>
#include <vector>

#include "engine/graph/graph.h"

namespace kernelscope {

/// Who reads each node's outputs, in file order, the graph's outputs last.
class Readers {
public:
    Readers() = default;
    explicit Readers(const Graph& graph);
    std::span<const Use> of(NodeId producer) const {
        return std::span(m_uses).subspan(m_starts[indexOf(producer)],
                                         m_starts[indexOf(producer) + 1] - m_starts[indexOf(producer)]);
    }

private:
    std::vector<std::uint32_t> m_starts;
    std::vector<Use> m_uses;
};

inline Value valueAt(const Graph& graph, Use use) {
    return use.node == NodeId::None ? graph.outputs[use.index] : graph[use.node].inputs[use.index];
}

/// The ops, the next always being the first in the file whose producers are done. Ops on or after a cycle are missing.
std::vector<NodeId> selectionOrder(const Graph& graph);
/// The ops of one cycle, each feeding the next; empty if there is none.
std::vector<NodeId> findCycle(const Graph& graph);

}  // namespace kernelscope
