#pragma once

#include "engine/frameworks/onnx/session/lineage.h"

namespace kernelscope::onnxruntime {

/// A session with its graph and lineage, and as yet nothing placed or explained.
Session joinOptimised(const NamedGraph& written, const Document& optimised, Progress& progress);
/// The graph that a probe saved. Throws `Error`.
Document readSavedGraph(const std::filesystem::path& file, Progress& progress);

}  // namespace kernelscope::onnxruntime
