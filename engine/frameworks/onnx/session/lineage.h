#pragma once

#include "engine/base/progress.h"
#include "engine/frameworks/onnx/session/names.h"
#include "engine/session/session.h"

namespace kernelscope::onnxruntime {

/// Which written nodes each node of the optimised graph stands for, and what became of the others. Both graphs have
/// their types inferred.
Lineage traceLineage(const NamedGraph& written, const NamedGraph& optimised, Progress& progress);

}  // namespace kernelscope::onnxruntime
