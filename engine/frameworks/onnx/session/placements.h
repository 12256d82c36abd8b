#pragma once

#include "engine/frameworks/onnx/probe/probe.h"
#include "engine/session/session.h"

/// Which provider runs each node of a session.
namespace kernelscope::onnxruntime {

/// From the lists in a verbose log, with what a provider said of the nodes that it passed over.
std::vector<PlacedNode> placementsIn(const Answer& answer, bool onCpuAlone, Progress& progress);

/// Places the nodes that the list names, and gives those that it does not.
std::vector<NodeId> placeByRecord(Session& session, const std::vector<PlacedNode>& placements);
/// By the copies around them, and else by our rules for the document's providers.
void placeByRules(Session& session, const std::vector<NodeId>& nodes, const Document& document, Progress& progress);
/// For a provider that compiles its nodes. The session's graph is the one that was partitioned.
void placeByPartitions(Session& session, const Json& partitions, const std::vector<PlacedNode>& placements);

}  // namespace kernelscope::onnxruntime
