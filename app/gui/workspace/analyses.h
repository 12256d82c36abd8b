#pragma once

#include <memory>
#include <optional>

#include "engine/analysis/diff.h"
#include "engine/analysis/findings.h"

namespace kernelscope {

/// All that is worked out for a document, on another thread.
struct Analyses {
    /// One way of looking at it. Its nodes' ids mean nothing in the other.
    struct Side {
        std::shared_ptr<const Analysis> analysis;
        std::shared_ptr<const std::vector<Finding>> findings;  ///< in the same order on both sides
        std::shared_ptr<const Analysis> compared;              ///< the baseline, looked at in the same way
        std::shared_ptr<const Difference> difference;
    };

    Analyses() = default;
    Analyses(std::shared_ptr<const Document> document, const Analysis* previous, Progress& progress);
    void compareWith(std::shared_ptr<const Analysis> baseline, Progress& progress);
    void endComparison();

    std::string verdict;
    Side written;
    Side running;  ///< empty without a session
};

}  // namespace kernelscope
