#pragma once

#include "engine/run/executor.h"
#include "engine/run/feeder.h"

namespace kernelscope {

/// Fills in `NodeRun::effect`. A node's own error says little about the outputs, since later ops may damp or amplify
/// it, so the rest of the graph is run again for each node: those with the largest own errors, as many as `seconds`
/// allow.
void measureEffects(const Analysis& analysis, const RunPlan& plan, const Feeder& feeder, double seconds,
                    std::vector<NodeRun>& nodes, Progress& progress);

}  // namespace kernelscope
