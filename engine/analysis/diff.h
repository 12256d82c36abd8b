#pragma once

#include <string>
#include <vector>

#include "engine/analysis/analysis.h"

namespace kernelscope {

/// An op that has another outcome, kernel or conversions than its namesake, or has no namesake.
struct NodeChange {
    std::string name;
    NodeId before = NodeId::None, after = NodeId::None;  ///< None where it was added or removed
};

struct Difference {
    std::vector<NodeChange> changes;  ///< in the order of the second graph, the removed last
    Summary before, after;
    bool empty() const {
        return changes.empty() && before.byStatus == after.byStatus && before.unknown == after.unknown &&
               before.conversions() == after.conversions() && before.failedInSession == after.failedInSession;
    }
};

Difference diff(const Analysis& before, const Analysis& after);
/// `reduced: BACKEND f16 NC1HWC0 -> f16 NC1HWC0, after Cast f32→f16`; `absent` for None.
std::string choiceText(const Analysis& analysis, NodeId op);
/// `no kernel 3 → 0, conversions 4 → 6 (about 1.2 MB → 2.0 MB)`, or `no count changes`.
std::string effectText(const Summary& before, const Summary& after);

}  // namespace kernelscope
