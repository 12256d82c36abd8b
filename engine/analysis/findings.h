#pragma once

#include <string>
#include <vector>

#include "engine/analysis/problems.h"

namespace kernelscope {

/// Worst first.
enum class Harm : std::uint8_t { DoesNotRun, Unknown, Numbers, Time, None };
enum class Basis : std::uint8_t { Recorded, Predicted, Assumed };
std::string_view nameOf(Harm harm);
std::string_view nameOf(Basis evidence);

/// One cause, with all the op types and conversions that follow from it. As a `Problem` it has all their nodes and
/// bytes, the reasons of the largest, and `harmless` where it needs no action.
struct Finding : Problem {
    Harm harm = Harm::Time;
    Basis evidence = Basis::Predicted;
    std::vector<std::size_t> problems;  ///< indexes into `findProblems`; none for predicted conversions
    std::size_t conversions = 0;        ///< that it causes; `bytes` are theirs if there are any
};

/// The name of a reason's argument that says of which kind of problem this one is only a consequence.
inline constexpr std::string_view kFollowsFrom = "follows";

/// By harm, then by measured time or estimated bytes. `problems` are the analysis's own.
std::vector<Finding> findingsOf(const Analysis& analysis, const std::vector<Problem>& problems);
inline std::vector<Finding> findingsOf(const Analysis& analysis) {
    return findingsOf(analysis, findProblems(analysis));
}
/// The same findings with the nodes of another view, whose problems are in the same order.
std::vector<Finding> withNodesOf(std::vector<Finding> findings, const std::vector<Problem>& problems);

}  // namespace kernelscope
