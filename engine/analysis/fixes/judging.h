#pragma once

#include "engine/analysis/fixes/proposal.h"

/// Whether a change that was tried is a fix.
namespace kernelscope::fixes {

/// It only costs time or precision.
inline bool onlyCosts(const Problem& problem) {
    return problem.kind != ProblemKind::NoKernel && problem.kind != ProblemKind::FellBack;
}

/// Some of the problem's nodes are rid of it.
bool helps(const Problem& problem, const Analysis& before, const Analysis& after);
/// A count of costs has risen.
bool isWorse(const Summary& before, const Summary& after);
/// Why the change is no fix, as the end of a sentence; empty if it is one. Only a model that did not load may get
/// worse.
std::string faultOf(const Problem& problem, std::size_t addedCasts, const Analysis& before, const Analysis& after);
/// A caller would have to feed, or would get, another dtype.
bool changesInterface(const Graph& before, const Graph& after);

}  // namespace kernelscope::fixes
