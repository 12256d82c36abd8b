#pragma once

#include "engine/graph/document.h"

namespace kernelscope::onnxruntime {

/// Throws `Error` if no optimiser can have made `saved` of `model`. A lineage between strangers would be invented.
void checkSavedPair(const Document& model, const Document& saved);

}  // namespace kernelscope::onnxruntime
