#pragma once

#include <unordered_map>

#include "engine/graph/model_file.h"

/// What the names that ONNX Runtime makes up tell of where a node or a value came from.
namespace kernelscope::onnxruntime {

/// A graph as a file has it.
struct NamedGraph {
    const Graph& graph;
    const ModelFile* file = nullptr;  ///< null where every node has its own name

    /// The name in the file: empty if there is none, and without the number that tells two of one name apart.
    std::string_view nameOf(NodeId op) const;
};

/// Finds the written node or value that an optimised one is named after. Subgraphs may use a name again.
class NameIndex {
public:
    NameIndex(const NamedGraph& written, const Graph& optimised);

    /// These take the name as it is, and a node of the optimised graph that bears it.
    NodeId findOp(std::string_view name, NodeId asker) const;
    Value findValue(const std::string& name, NodeId asker) const;

private:
    template <typename Candidates>
    Value nearest(const Candidates& candidates, NodeId asker) const;

    const Graph &m_written, &m_optimised;
    std::unordered_multimap<std::string_view, Value> m_ops;
    std::unordered_multimap<std::string, Value> m_values;
    std::vector<std::string> m_writtenPaths, m_optimisedPaths;  // by subgraph
};

/// Takes off one of the marks that ONNX Runtime puts on a name that it uses again; false if there is none.
bool removeMark(std::string& name);
/// The optimiser that signed a node's name or made its op, if one did.
std::vector<std::string> optimisersInName(const Node& node);

}  // namespace kernelscope::onnxruntime
