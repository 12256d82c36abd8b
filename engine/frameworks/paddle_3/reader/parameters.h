#pragma once

#include "engine/base/files.h"
#include "engine/graph/document.h"

namespace kernelscope::paddle3 {

/// Points each weight to its bytes in the .pdiparams file beside the program, if there is one. A file that does not
/// fit gives a warning, since the choice of kernels needs no weights.
void attachParameters(const Input& program, Document& document);

}  // namespace kernelscope::paddle3
