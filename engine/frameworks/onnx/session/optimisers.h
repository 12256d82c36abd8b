#pragma once

#include "engine/frameworks/onnx/probe/probe.h"
#include "engine/frameworks/onnx/session/names.h"
#include "engine/session/session.h"

/// Which optimiser did what. ONNX Runtime logs only that each has changed something.
namespace kernelscope::onnxruntime {

/// Those that changed the graph, in the order in which they first did.
std::vector<std::string> optimisersThatChanged(const Answer& answer);

/// Makes sessions with the optimisers allowed back one by one, and compares each graph with the one before. `whole` is
/// the answer that gave `session`.
void nameOptimisersByTrial(Session& session, const NamedGraph& written, Probe& probe, const Answer& whole,
                           Progress& progress);
/// For the nodes that have none yet: some optimisers sign what they make.
void nameOptimisersByName(Session& session, const NamedGraph& written);

/// If the model loads once it is not optimised, sets the cause and the cure.
void blameOptimiser(Session::Failure& failure, Probe& probe, const SessionRequest& request, const Answer& failed);

}  // namespace kernelscope::onnxruntime
