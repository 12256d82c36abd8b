#pragma once

#include "engine/analysis/fixes/proposal.h"

/// Symbolic dimensions stand in the way of some fusions, and of some providers altogether.
namespace kernelscope::onnxruntime {

/// Of the graph's inputs, those that `dims` does not pin.
std::vector<std::string_view> openDimensionsOf(const Graph& graph, const Json& dims);
/// To sizes that serve as examples. Nothing if none is open.
std::optional<fixes::Proposal> pinDimensions(const Analysis& analysis);

}  // namespace kernelscope::onnxruntime
