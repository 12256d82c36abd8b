#pragma once

#include "engine/session/runtime.h"

namespace kernelscope {

/// The real ONNX Runtime: a library that the user chose, or a graph that one has saved.
const Runtime& onnxRuntimeItself();

}  // namespace kernelscope
