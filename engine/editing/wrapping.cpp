#include "engine/editing/wrapping.h"

#include <algorithm>
#include <unordered_set>

#include "engine/editing/casts.h"
#include "engine/editing/rewiring.h"
#include "engine/graph/order.h"

namespace kernelscope {

void Wrapping::wrap(Graph& graph, Node node, const edit::RunBetweenCasts& run, std::string_view dialect,
                    const MakeCast& makeCast) {
    Casts& casts = m_casts[run.node];
    const auto add = [&](std::vector<NodeId>& side, Value input, DType to) {
        Node cast = makeCast(input, to);
        cast.wrapsAnOp = true;
        return Value{side.emplace_back(graph.add(std::move(cast)))};
    };
    for (std::size_t index = 0; index < run.inputs.size(); ++index) {
        Value& input = node.inputs[index];
        for (const DType dtype : run.inputs[index]) {
            const auto [shared, isNew] = m_inputCasts.try_emplace({input.node, input.output, dtype, node.subgraph});
            if (isNew) shared->second = add(casts.before, input, dtype);
            input = shared->second;
        }
    }
    const std::vector<TensorType> seen = node.outputs;
    for (std::size_t index = 0; index < run.outputs.size(); ++index) {
        if (!run.outputs[index].empty()) node.outputs[index].dtype = run.outputs[index].back();
    }
    if (!run.outputs.empty() && !run.outputs.front().empty()) restateOutput(node, dialect);
    node.recorded.reset();
    graph.replace(run.node, std::move(node));

    casts.outputs.resize(run.outputs.size());
    for (std::uint32_t index = 0; index < run.outputs.size(); ++index) {
        const std::vector<DType>& route = run.outputs[index];
        Value value{run.node, index};
        for (std::size_t step = route.size(); step-- > 0;)
            value = casts.outputs[index] = add(casts.after, value, step == 0 ? seen[index].dtype : route[step - 1]);
    }
}

void Wrapping::finish(Graph& graph) {
    if (m_casts.empty()) return;
    std::unordered_set<NodeId> added, following;
    for (const auto& [op, casts] : m_casts) {
        added.insert(casts.before.begin(), casts.before.end());
        following.insert(casts.after.begin(), casts.after.end());
    }
    rewire(graph, [&](NodeId reader, Value value) {
        const auto casts = m_casts.find(value.node);
        const bool moves =
            casts != m_casts.end() && !following.contains(reader) && value.output < casts->second.outputs.size();
        return moves && casts->second.outputs[value.output].present() ? casts->second.outputs[value.output] : value;
    });
    std::vector<NodeId> order;
    for (const NodeId op : graph.ops()) {
        if (added.contains(op) || following.contains(op)) continue;
        const auto casts = m_casts.find(op);
        if (casts != m_casts.end()) order.insert(order.end(), casts->second.before.begin(), casts->second.before.end());
        order.push_back(op);
        if (casts != m_casts.end()) order.insert(order.end(), casts->second.after.begin(), casts->second.after.end());
    }
    graph.reorderOps(std::move(order));
    *this = {};
}

void cancelWrappingCasts(Graph& graph, const Graph& typed) {
    const auto isWrapping = [&graph](Value value) {
        return value.present() && graph[value.node].wrapsAnOp && isCast(graph[value.node]);
    };
    std::unordered_set<NodeId> bypassed;
    rewire(graph, [&](NodeId /*reader*/, Value value) {
        if (!isWrapping(value) || !isWrapping(graph[value.node].inputs[0])) return value;
        const Value between = graph[value.node].inputs[0], origin = graph[between.node].inputs[0];
        // Two Casts that lead to a third dtype are both needed.
        if (typed.typeOf(origin).dtype != typed.typeOf(value).dtype) return value;
        bypassed.insert({value.node, between.node});
        return origin;
    });
    const Readers readers(graph);
    std::unordered_set<NodeId> unread = bypassed;
    for (const Subgraph& subgraph : graph.subgraphs) {
        for (const Value output : subgraph.outputs) unread.erase(output.node);
    }
    std::erase_if(unread, [&](NodeId cast) {
        return std::ranges::any_of(
            readers.of(cast), [&](Use use) { return !bypassed.contains(use.node) || !readers.of(use.node).empty(); });
    });
    graph.remove(std::vector(unread.begin(), unread.end()));
}

}  // namespace kernelscope
