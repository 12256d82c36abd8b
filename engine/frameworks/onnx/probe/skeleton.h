#pragma once

#include "engine/base/output_file.h"
#include "engine/base/progress.h"
#include "engine/graph/document.h"

namespace kernelscope::onnxruntime {

/// A model whose large tensors only point to where their elements lie already, so that none is copied and most are
/// never read.
struct Skeleton {
    std::filesystem::path file;
    std::filesystem::path weightsFolder;  ///< what its references are relative to
    Graph graph;                          ///< the document's, typed, with each value under its name in `file`
    std::int64_t weightBytes = 0;
    std::size_t missingWeights = 0;  ///< zeros stand in for these
};

/// Throws `Error`.
Skeleton writeSkeleton(const Document& document, const ScratchFolder& scratch, Progress& progress);

}  // namespace kernelscope::onnxruntime
