#pragma once

#include <functional>

#include "engine/graph/graph.h"

namespace kernelscope {

/// Replaces every value that an op, a subgraph or the graph's outputs read. An absent graph output is dropped.
void rewire(Graph& graph, const std::function<Value(NodeId reader, Value value)>& replacement);

}  // namespace kernelscope
