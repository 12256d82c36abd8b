#pragma once

#include "engine/graph/graph.h"

namespace kernelscope::onnx_writer {

/// Gives every value a name that is its own. An output of the model keeps its name when an edit puts another value in
/// its place, since callers ask for it by that. Where that value cannot take the name, an Identity is added.
void nameValues(Graph& graph, const Graph& original);

}  // namespace kernelscope::onnx_writer
