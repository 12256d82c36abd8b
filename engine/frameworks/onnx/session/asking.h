#pragma once

#include "engine/frameworks/onnx/probe/probe.h"
#include "engine/session/runtime.h"

namespace kernelscope::onnxruntime {

/// What the probe's library makes of the document. The optimised graph is left in `probe.savedFile()`, unless the depth
/// is `Full`. Throws `Error`.
Session askLibrary(const Document& document, Probe& probe, Depth depth, Progress& progress);
/// The same from the request's saved graph. Throws `Error`.
Session readSavedSession(const Document& document, Progress& progress);

}  // namespace kernelscope::onnxruntime
