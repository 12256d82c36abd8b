#pragma once

#include <memory>
#include <vector>

#include "engine/analysis/analysis.h"
#include "engine/editing/edit.h"

namespace kernelscope {

/// The assignment with the fewest converted bytes that the search found. It is never worse than the framework's.
struct Optimum {
    std::int64_t frameworkBytes = 0, bestBytes = 0;  ///< estimates
    /// False where the graph was too wide to search in full, so that a better one may exist.
    bool proven = true;
    std::vector<Edit> pins;                  ///< each an `edit::SetPin`; none if the framework's choice is the best
    std::shared_ptr<const Analysis> result;  ///< with those pins; null without any
};

/// Among the candidates whose precision is nowhere lower than that of the framework's kernel.
Optimum findOptimum(const Analysis& analysis, Progress& progress);
/// Whether `kernel` keeps each port's value at least as precisely as `baseline` does.
bool isNoLessPrecise(const Query& query, const Kernel& kernel, const Kernel& baseline);

}  // namespace kernelscope
