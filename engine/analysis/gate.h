#pragma once

#include <set>
#include <string>
#include <vector>

#include "engine/analysis/problems.h"
#include "engine/base/files.h"

namespace kernelscope {

/// Which findings fail a user's CI run.
struct Gate {
    std::set<ProblemKind> kinds{ProblemKind::NoKernel, ProblemKind::Unmapped};
    std::set<std::pair<ProblemKind, std::string>> baseline;  ///< findings that are known already, by node name

    /// Adds kinds from a list such as `reduced,fallback`. Throws `Error`.
    void failOn(std::string_view list);
    /// Adds the findings of a JSON report to the baseline. Throws `Error`.
    void excuse(const Input& report);
};

struct GateFinding {
    ProblemKind kind;
    NodeId node;
};

std::vector<GateFinding> newFindings(const Analysis& analysis, const Gate& gate);

}  // namespace kernelscope
