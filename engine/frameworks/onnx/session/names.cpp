#include "engine/frameworks/onnx/session/names.h"

#include <algorithm>

#include "engine/base/text.h"

namespace kernelscope::onnxruntime {
namespace {

constexpr std::string_view kCastPrefix = "InsertedPrecisionFreeCast_";

/// Where `mark` and a number end the name.
std::size_t numberedMarkIn(std::string_view name, std::string_view mark) {
    const std::size_t at = name.rfind(mark);
    return at != std::string_view::npos && parseInteger(name.substr(at + mark.size())) ? at : std::string_view::npos;
}

std::string withoutMarks(std::string name) {
    while (removeMark(name)) continue;
    return name;
}

/// For each subgraph, the way to it by the values that its owners give, which optimising leaves alone.
std::vector<std::string> pathsOf(const Graph& graph) {
    std::vector<std::string> paths(graph.subgraphs.size() + 1);
    for (std::size_t index = 0; index < graph.subgraphs.size(); ++index) {
        const Subgraph& subgraph = graph.subgraphs[index];
        if (!graph.contains(subgraph.owner)) continue;
        paths[index + 1] = fmt::format("{}{}/{}\n", paths[graph[subgraph.owner].subgraph],
                                       withoutMarks(graph.nameInModel({subgraph.owner})),
                                       subgraph.name.substr(subgraph.name.rfind('/') + 1));
    }
    return paths;
}

}  // namespace

std::string_view NamedGraph::nameOf(NodeId op) const {
    const std::string_view name = graph[op].name;
    return file && file->isUnnamed(op) ? "" : name.substr(0, numberedMarkIn(name, "#"));
}

NameIndex::NameIndex(const NamedGraph& written, const Graph& optimised)
    : m_written(written.graph),
      m_optimised(optimised),
      m_writtenPaths(pathsOf(written.graph)),
      m_optimisedPaths(pathsOf(optimised)) {
    for (const NodeId source : m_written.sources()) m_values.emplace(m_written.nameInModel({source}), Value{source});
    for (const NodeId op : m_written.ops()) {
        if (!written.nameOf(op).empty()) m_ops.emplace(written.nameOf(op), Value{op});
        for (Value value{op, 0}; value.output < m_written[op].outputs.size(); ++value.output)
            m_values.emplace(m_written.nameInModel(value), value);
    }
}

template <typename Candidates>
Value NameIndex::nearest(const Candidates& candidates, NodeId asker) const {
    if (candidates.first == candidates.second) return {};
    if (std::next(candidates.first) == candidates.second) return candidates.first->second;
    std::string wanted = m_optimisedPaths[m_optimised[asker].subgraph];
    // A branch that took the place of its If tells in its names which one it was.
    const std::string names = m_optimised[asker].name + m_optimised.nameInModel({asker});
    for (const std::string_view branch : {"then_branch", "else_branch"}) {
        if (names.find(fmt::format("_if_{}", branch)) == std::string::npos) continue;
        for (auto one = candidates.first; one != candidates.second; ++one) {
            const std::string& path = m_writtenPaths[m_written[one->second.node].subgraph];
            if (path.starts_with(wanted) && path.ends_with(fmt::format("/{}\n", branch))) return one->second;
        }
    }
    for (auto one = candidates.first; one != candidates.second; ++one) {
        if (m_writtenPaths[m_written[one->second.node].subgraph] == wanted) return one->second;
    }
    return {};
}

NodeId NameIndex::findOp(std::string_view name, NodeId asker) const {
    return nearest(m_ops.equal_range(name), asker).node;
}

Value NameIndex::findValue(const std::string& name, NodeId asker) const {
    return name.empty() ? Value() : nearest(m_values.equal_range(name), asker);
}

bool removeMark(std::string& name) {
    for (const std::string_view prefix : {kCastPrefix, std::string_view("FusedBack_"),
                                          std::string_view("_if_then_branch_"), std::string_view("_if_else_branch_")}) {
        if (!name.starts_with(prefix)) continue;
        name.erase(0, prefix.size());
        return true;
    }
    constexpr std::string_view kCopy = "/duplicated";
    const std::size_t at = name.ends_with(kCopy) ? name.size() - kCopy.size() : numberedMarkIn(name, "_token_");
    if (at == std::string::npos) return false;
    name.erase(at);
    return true;
}

std::vector<std::string> optimisersInName(const Node& node) {
    if (node.domain == "com.microsoft.nchwc") return {"NchwcTransformer"};
    if (node.op == "Cast" && node.name.starts_with(kCastPrefix)) return {"CastFloat16Transformer"};
    if (node.op.view().starts_with("Memcpy")) return {"MemcpyTransformer"};
    std::vector<std::string> names;
    const std::string name = withoutMarks(node.name);
    const std::vector<std::string_view> parts = split(name, '/');
    for (std::size_t index = 1; index < parts.size(); ++index) {
        if (parts[index].ends_with("Fusion")) names.emplace_back(parts[index]);
    }
    return names;
}

}  // namespace kernelscope::onnxruntime
