#pragma once

#include <set>

#include "engine/analysis/fixes/proposal.h"
#include "engine/analysis/fixes/regions.h"

namespace kernelscope::fixes {

/// A proposal that worked where it was tried. Its edits are for the whole graph.
struct Tried {
    Proposal proposal;
    Difference effect;                       ///< there
    std::shared_ptr<const Analysis> result;  ///< null unless it was tried on the whole graph
    bool changesInterface = false;
};

struct Choice {
    std::vector<Tried> ranked;  ///< best first
    std::string whyNone;        ///< a sentence
};

/// Finds proposals for the problems of one analysis. Those that it gives can be applied together.
class Chooser {
public:
    Chooser(const Analysis& analysis, Progress& progress);

    /// False if a proposal that was taken changes the problem's nodes, so that it must be looked at again.
    bool isUntouched(const Problem& problem) const;
    Choice choose(const Problem& problem);
    void take(const Tried& tried);
    /// Every proposal is then tried on the whole graph.
    bool isSmall() const;

private:
    std::string obstacleTo(const Problem& problem) const;
    std::vector<NodeId> opsAtCause(const Problem& problem);

    const Analysis& m_analysis;
    Progress& m_progress;
    Graph m_typed;  // the model's own ops, which under another framework's policy are not the analysed ones
    Readers m_readers;
    Regions m_regions;
    std::set<std::size_t> m_tried, m_changed;
    std::size_t m_wholeTrials = 0;
};

/// The document's own ops, with every type inferred.
Graph typedGraphOf(const Analysis& analysis, Progress& progress);

}  // namespace kernelscope::fixes
