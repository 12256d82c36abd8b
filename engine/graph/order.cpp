#include "engine/graph/order.h"

#include <algorithm>
#include <numeric>
#include <queue>

namespace kernelscope {
namespace {

template <typename Visit>
void forEachUse(const Graph& graph, Visit visit) {
    const auto visitAll = [&](NodeId reader, const std::vector<Value>& values) {
        for (std::uint32_t index = 0; index < values.size(); ++index) {
            if (values[index].present()) visit(values[index].node, Use{reader, index});
        }
    };
    for (const NodeId op : graph.ops()) visitAll(op, graph[op].inputs);
    visitAll(NodeId::None, graph.outputs);
}

}  // namespace

Readers::Readers(const Graph& graph) : m_starts(graph.idLimit() + 1) {
    forEachUse(graph, [this](NodeId producer, Use) { ++m_starts[indexOf(producer) + 1]; });
    std::partial_sum(m_starts.begin(), m_starts.end(), m_starts.begin());
    m_uses.resize(m_starts.back());
    std::vector<std::uint32_t> next = m_starts;
    forEachUse(graph, [&](NodeId producer, Use use) { m_uses[next[indexOf(producer)]++] = use; });
}

std::vector<NodeId> selectionOrder(const Graph& graph) {
    const std::vector<NodeId>& ops = graph.ops();
    constexpr std::uint32_t kSource = UINT32_MAX;
    std::vector<std::uint32_t> position(graph.idLimit(), kSource), waitingFor(ops.size());
    for (std::uint32_t index = 0; index < ops.size(); ++index) position[indexOf(ops[index])] = index;
    bool sorted = true;
    forEachUse(graph, [&](NodeId producer, Use use) {
        if (use.node == NodeId::None || position[indexOf(producer)] == kSource) return;
        ++waitingFor[position[indexOf(use.node)]];
        sorted = sorted && position[indexOf(producer)] < position[indexOf(use.node)];
    });
    if (sorted) return ops;

    const Readers readers(graph);
    std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> ready;
    for (std::uint32_t index = 0; index < ops.size(); ++index) {
        if (waitingFor[index] == 0) ready.push(index);
    }
    std::vector<NodeId> order;
    while (!ready.empty()) {
        order.push_back(ops[ready.top()]);
        ready.pop();
        for (const Use use : readers.of(order.back())) {
            if (use.node != NodeId::None && --waitingFor[position[indexOf(use.node)]] == 0) {
                ready.push(position[indexOf(use.node)]);
            }
        }
    }
    return order;
}

std::vector<NodeId> findCycle(const Graph& graph) {
    const std::vector<NodeId> order = selectionOrder(graph);
    if (order.size() == graph.ops().size()) return {};
    std::vector<bool> stuck(graph.idLimit()), visited(graph.idLimit());
    for (const NodeId op : graph.ops()) stuck[indexOf(op)] = true;
    for (const NodeId op : order) stuck[indexOf(op)] = false;

    // Every stuck op waits for another, so going upstream among them must come round.
    std::vector<NodeId> path;
    NodeId current = *std::ranges::find_if(graph.ops(), [&](NodeId op) -> bool { return stuck[indexOf(op)]; });
    while (!visited[indexOf(current)]) {
        visited[indexOf(current)] = true;
        path.push_back(current);
        current = std::ranges::find_if(graph[current].inputs, [&](Value input) {
                      return input.present() && stuck[indexOf(input.node)];
                  })->node;
    }
    path.erase(path.begin(), std::ranges::find(path, current));
    std::reverse(path.begin() + 1, path.end());
    return path;
}

}  // namespace kernelscope
