#include "engine/frameworks/onnx/writer/value_names.h"

#include <algorithm>
#include <unordered_set>

#include "engine/base/text.h"
#include "engine/editing/casts.h"

namespace kernelscope::onnx_writer {
namespace {

class Naming {
public:
    Naming(Graph& graph, const Graph& original) : m_graph(graph), m_original(original) {}

    void run() {
        std::vector<NodeId> ids = m_graph.sources();
        ids.insert(ids.end(), m_graph.ops().begin(), m_graph.ops().end());
        // Values of different subgraphs may share a name, so those that the model has are not checked.
        for (const NodeId id : ids) forEachOutput(id, [&](Value value) { keepIfOriginal(value); });
        for (const Value output : m_original.outputs) m_taken.insert(m_original.nameInModel(output));
        for (const NodeId id : ids) forEachOutput(id, [&](Value value) { nameIfNew(value); });
        for (const Value output : m_graph.outputs) m_givers.insert(output.node);
        for (const Value output : m_original.outputs) m_oldGivers.insert(output.node);
        for (const NodeId op : m_graph.ops()) handOverName(op);
        if (m_graph.outputs.size() == m_original.outputs.size()) {
            for (std::size_t index = 0; index < m_graph.outputs.size(); ++index) keepOutputName(index);
        }
        for (std::uint32_t index = 0; index < m_graph.subgraphs.size(); ++index) {
            for (Value& output : m_graph.subgraphs[index].outputs) {
                if (m_graph[output.node].subgraph != index + 1) output = copyOf(output, index + 1);
            }
        }
    }

private:
    template <typename Visit>
    void forEachOutput(NodeId id, Visit visit) const {
        for (Value value{id, 0}; value.output < m_graph[id].outputs.size(); ++value.output) visit(value);
    }

    bool isOriginal(Value value) const {
        if (!m_original.contains(value.node) || value.output >= m_original[value.node].outputs.size()) return false;
        // A source that has no name for its value apart from its own is renamed with it.
        return !m_original[value.node].valueNames.empty() || m_original[value.node].name == m_graph[value.node].name;
    }

    void keepIfOriginal(Value value) {
        if (isOriginal(value)) m_taken.insert(m_graph.nameInModel(value));
    }

    void nameIfNew(Value value) {
        if (isOriginal(value)) return;
        const bool isAbsent = std::ranges::count(m_graph[value.node].absentOutputs, value.output) > 0;
        rename(value, isAbsent ? "" : freshName(m_graph.nameInModel(value)));
    }

    /// Where an op now runs in another dtype, the Cast that restores the old one gives the value that the model knows.
    void handOverName(NodeId op) {
        const Node& cast = m_graph[op];
        if (m_original.contains(op) || !isCast(cast)) return;
        const Value value = cast.inputs[0];
        if (!isOriginal(value) || m_graph[value.node].isSource() || m_graph[value.node].subgraph != cast.subgraph)
            return;
        const DType was = m_original.typeOf(value).dtype, now = m_graph.typeOf(value).dtype;
        const std::string name = m_original.nameInModel(value);
        // An output's name goes to the output, whichever Cast that is.
        const bool isOutput =
            m_givers.contains(value.node) || (m_oldGivers.contains(value.node) && !m_givers.contains(op));
        if (was == now || was != m_graph.typeOf({op}).dtype || isOutput || m_graph.nameInModel(value) != name) return;
        rename(value, freshName(fmt::format("{}_{}", name, shortNameOf(now))));
        rename({op}, name);
    }

    std::string freshName(const std::string& wish) {
        std::string name = wish;
        for (int number = 2; !m_taken.insert(name).second; ++number) name = fmt::format("{}_{}", wish, number);
        return name;
    }

    void rename(Value value, std::string name) {
        Node node = m_graph[value.node];
        node.valueNames.resize(std::max<std::size_t>(node.valueNames.size(), value.output + 1));
        node.valueNames[value.output] = std::move(name);
        m_graph.replace(value.node, std::move(node));
    }

    Value copyOf(Value value, std::uint32_t subgraph) {
        const std::string name = freshName(m_graph.nameInModel(value) + "_copy");
        return {m_graph.add({.name = name,
                             .op = Symbol("Identity"),
                             .inputs = {value},
                             .outputs = {m_graph.typeOf(value)},
                             .subgraph = subgraph,
                             .valueNames = {name}})};
    }

    void keepOutputName(std::size_t index) {
        const Value before = m_original.outputs[index];
        Value& now = m_graph.outputs[index];
        const bool remains = m_graph.contains(before.node);
        const std::string name = m_original.nameInModel(before);
        if (now == before || m_graph.nameInModel(now) == name || (remains && m_graph[before.node].isSource())) return;
        if (m_givers.contains(before.node) && std::ranges::count(m_graph.outputs, before) > 0) return;

        if (remains) rename(before, freshName(name + "_inner"));
        if (m_graph[now.node].isSource() || std::ranges::count(m_graph.outputs, now) > 1) now = copyOf(now, 0);
        rename(now, name);
    }

    Graph& m_graph;
    const Graph& m_original;
    std::unordered_set<std::string> m_taken;
    std::unordered_set<NodeId> m_givers, m_oldGivers;  // of the outputs
};

}  // namespace

void nameValues(Graph& graph, const Graph& original) { Naming(graph, original).run(); }

}  // namespace kernelscope::onnx_writer
