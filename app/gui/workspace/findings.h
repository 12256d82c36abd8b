#pragma once

#include <memory>
#include <optional>

#include "engine/analysis/diff.h"
#include "engine/analysis/problems.h"

namespace kernelscope {

/// All that is worked out for a document, on another thread.
struct Findings {
    /// One way of looking at it. Its nodes' ids mean nothing in the other.
    struct Side {
        std::shared_ptr<const Analysis> analysis;
        std::shared_ptr<const std::vector<Problem>> problems;  ///< in the same order on both sides
        std::shared_ptr<const Analysis> compared;              ///< the baseline, looked at in the same way
        std::shared_ptr<const Difference> difference;
    };

    Findings() = default;
    Findings(std::shared_ptr<const Document> document, const Analysis* previous, Progress& progress);
    void compareWith(std::shared_ptr<const Analysis> baseline, Progress& progress);
    void endComparison();

    Side written;
    Side running;  ///< empty without a session
};

}  // namespace kernelscope
