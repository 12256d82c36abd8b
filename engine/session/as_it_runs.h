#pragma once

#include "engine/analysis/problems.h"

namespace kernelscope {

/// Whether the analysis has a session with a graph.
bool canShowAsItRuns(const Analysis& analysis);

/// The session's own graph, to be drawn and inspected like any other. Its nodes lie in the scopes of those that they
/// stand for, and its problems are the written analysis's, in the same order.
std::shared_ptr<const Analysis> asItRuns(const Analysis& written, Progress& progress);

/// The node of the session's graph that shows a written node: its launch, else the nearest one downstream.
NodeId runningNodeFor(const Analysis& written, NodeId node);
/// The reverse; None for a constant that the session made.
NodeId writtenNodeFor(const Analysis& written, NodeId running);
/// The node of the session's graph that is this conversion of the written analysis.
NodeId runningNodeForConversion(const Analysis& written, std::uint32_t conversion);

}  // namespace kernelscope
