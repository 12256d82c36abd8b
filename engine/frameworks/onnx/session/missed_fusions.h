#pragma once

#include "engine/analysis/fixes/proposal.h"
#include "engine/session/session.h"

/// Patterns that ONNX Runtime can fuse, and that the session runs node by node.
namespace kernelscope::onnxruntime {

/// `level` is empty where it is not known. `dims` are the pinned ones.
void findMissedFusions(Session& session, const Graph& written, std::string_view level, const Json& dims);
std::optional<fixes::Proposal> proposeFusing(const Analysis& analysis, const Problem& problem);

}  // namespace kernelscope::onnxruntime
