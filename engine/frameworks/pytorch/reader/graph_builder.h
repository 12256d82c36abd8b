#pragma once

#include "engine/base/json_field.h"
#include "engine/base/progress.h"
#include "engine/graph/document.h"

namespace kernelscope::pytorch {

/// From an export's `graph_module`: the graph, and the device and sizes of its example.
Document buildGraph(const JsonField& module, Progress& progress);

}  // namespace kernelscope::pytorch
