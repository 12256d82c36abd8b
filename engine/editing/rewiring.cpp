#include "engine/editing/rewiring.h"

#include <algorithm>

namespace kernelscope {

void rewire(Graph& graph, const std::function<Value(NodeId reader, Value value)>& replacement) {
    for (const NodeId op : graph.ops()) {
        const auto moves = [&](Value input) { return input.present() && replacement(op, input) != input; };
        if (std::ranges::none_of(graph[op].inputs, moves)) continue;
        Node node = graph[op];
        for (Value& input : node.inputs) input = input.present() ? replacement(op, input) : input;
        graph.replace(op, std::move(node));
    }
    const auto rewireOutputs = [&](std::vector<Value>& outputs) {
        for (Value& output : outputs) output = replacement(NodeId::None, output);
        std::erase(outputs, Value());
    };
    rewireOutputs(graph.outputs);
    for (Subgraph& subgraph : graph.subgraphs) rewireOutputs(subgraph.outputs);
}

}  // namespace kernelscope
