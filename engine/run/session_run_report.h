#pragma once

#include <iosfwd>

#include "engine/run/executor.h"

/// The words for a run in the real framework, which `run_report.h` gives where a result has `ranIn`.
namespace kernelscope::session_runs {

/// Where numbers first break, else the slowest node.
const NodeRun* culpritOf(const RunResult& result);
std::string headlineOf(const RunResult& result);
std::string findingAt(const RunResult& result, const NodeRun& run);
/// The op of the launch that does the node's work, or why there is none.
std::string launchLabel(const Analysis& analysis, NodeId op);
void writeText(std::ostream& out, const RunResult& result, bool allNodes);

inline constexpr std::string_view kCaveat =
    "Tensors and times are the runtime's own. Errors are against a session without optimisation. A fused kernel's "
    "time, "
    "with that of the conversions before it, stands at its chief node.";

}  // namespace kernelscope::session_runs
