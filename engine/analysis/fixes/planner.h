#pragma once

#include "engine/analysis/fixes/proposal.h"

namespace kernelscope::fixes {

struct Search {
    bool onlyFailures = false;
    /// The titles of the problems to mend, whose fixes then count as wanted even if they are optional; empty for all.
    std::set<std::string> problems;
};

/// Fixes as selection alone finds them: without marks, and with the lines of their proposals.
struct Plan {
    std::vector<Fix> fixes;  ///< each on top of those before it; then the optional ones, each on top of the rest
    std::vector<DTypeChange> changes;
    std::map<std::string, std::string> whyNoFix;  ///< by `keyOf` the problem
};

Plan searchForFixes(const Analysis& analysis, const Search& search, Progress& progress);
/// For one problem. `whyNone` gets a sentence if there is no fix.
std::optional<Fix> searchForFix(const Analysis& analysis, const Problem& problem, std::string& whyNone,
                                Progress& progress);
std::string keyOf(const Problem& problem);

}  // namespace kernelscope::fixes
