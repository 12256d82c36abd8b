#pragma once

#include <unordered_map>

#include "engine/analysis/fixes/proposal.h"

namespace kernelscope::fixes {

/// Some ops with their neighbours, as a graph of its own. A fix is tried there, so that trying costs only what the fix
/// touches. What comes from further away is an input that lies as it does in the whole.
class Excerpt {
public:
    /// `typed` holds the document's own ops, and `readers` is of that.
    Excerpt(const Analysis& whole, const Graph& typed, const Readers& readers, std::vector<NodeId> ops,
            Progress& progress);

    const Analysis& analysis() const { return *m_analysis; }
    /// With the excerpt's ids.
    Problem inExcerpt(Problem problem) const;
    /// With the whole graph's ids.
    std::vector<Edit> inWhole(std::vector<Edit> edits) const;

private:
    NodeId add(Graph& graph, Node node, NodeId inWhole);

    std::shared_ptr<const Analysis> m_analysis;
    std::unordered_map<NodeId, NodeId> m_ids;
    std::vector<NodeId> m_idsInWhole;
};

}  // namespace kernelscope::fixes
