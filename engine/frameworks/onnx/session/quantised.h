#pragma once

#include "engine/analysis/fixes/proposal.h"
#include "engine/session/session.h"

/// Ops that a model quantises with QuantizeLinear and DequantizeLinear, and that the session runs in floats.
namespace kernelscope::onnxruntime {

/// `level` is empty where it is not known.
void findOpsLeftInFloat(Session& session, const Graph& written, std::string_view level);
std::optional<fixes::Proposal> proposeUnsignedActivations(const Analysis& analysis, const Problem& problem);

}  // namespace kernelscope::onnxruntime
