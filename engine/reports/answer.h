#pragma once

#include <optional>

#include "engine/analysis/findings.h"
#include "engine/reports/report.h"

namespace kernelscope {

/// A finding's fix in words, or why it has none.
struct FixText {
    std::string title;  ///< empty if there is none
    std::string effect, risk, marks;
    std::vector<std::string> code;
    std::string whyNone;  ///< empty too where none was looked for

    /// `Fix: Make x float32 (no kernel 3 → 0).`, or nothing.
    std::string line() const;
};

/// How far fixes are followed up.
enum class FixDepth : std::uint8_t {
    Named,   ///< by our rules alone, so that it stays quick
    Proven,  ///< with marks and code, in the runtime if there is one
};

/// What every report starts with.
struct Answer {
    std::string verdict;
    std::vector<Finding> findings;  ///< of the requested ops
    std::vector<FixText> fixes;     ///< one for each finding
};
Answer answerOf(const ReportRequest& request, FixDepth depth);
/// For a picture, which has room for no more.
std::string verdictOf(const ReportRequest& request);

/// Its headline, then a line for each output.
std::vector<std::string> runLinesOf(const RunResult& result);
/// `a, b, c and 50 more`.
std::string nodesTextOf(const Graph& graph, const Finding& finding, std::size_t most = 3);

}  // namespace kernelscope
