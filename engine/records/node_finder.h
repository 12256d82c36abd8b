#pragma once

#include <unordered_map>
#include <vector>

#include "engine/records/log_entry.h"
#include "engine/records/log_reader.h"

namespace kernelscope::logs {

/// Tells which nodes of a model a message means. It must not outlive the prediction.
class NodeFinder {
public:
    NodeFinder(const Prediction& prediction, const Naming& naming);

    /// The nodes that the message may mean: one, unless nothing tells them apart. Messages that are
    /// alike get the same list, which lasts as long as the finder.
    const std::vector<NodeId>& find(const LogEntry& entry) const;

private:
    std::vector<NodeId> search(const LogEntry& entry, const std::vector<NodeId>* scope) const;
    const Graph& graph() const { return m_prediction.graph; }
    std::vector<NodeId> withOp(const LogEntry& entry) const;
    bool hasDType(NodeId id, DType dtype) const;

    const Prediction& m_prediction;
    const Naming& m_naming;
    std::unordered_map<std::string_view, NodeId> m_byName;
    std::unordered_map<std::string_view, std::vector<NodeId>> m_byScope, m_byOp;
    mutable std::unordered_map<std::string, std::vector<NodeId>> m_found;
};

const Naming& namingOf(const LogEntry& entry);

}  // namespace kernelscope::logs
