#pragma once

#include "engine/precision/needs.h"

namespace kernelscope::precision {

/// Widens what is narrow to no gain: a cheap op with wide ops on both sides, and a Cast whose readers are all wide.
void widenLoneOps(const FloatGraph& floats, std::span<const NodeId> free, Needs& needs);
WideSet wideSetOf(const FloatGraph& floats, const Needs& needs);
/// Neighbours of one cause go together, and so do all that have the same sentence.
std::vector<WideGroup> groupsOf(const FloatGraph& floats, const Needs& needs);

}  // namespace kernelscope::precision
