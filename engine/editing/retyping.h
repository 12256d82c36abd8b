#pragma once

#include <unordered_set>

#include "engine/ops/inference.h"

namespace kernelscope {

/// Brings the declared outputs downstream of an edit up to date, and gives the graph with every type filled in.
/// `before` is the graph as it was, inferred; the outputs of the `settled` ops are the user's word and stay.
Graph retype(Graph& edited, InferredGraph before, const OpLanguage& language,
             const std::unordered_set<NodeId>& settled);

}  // namespace kernelscope
