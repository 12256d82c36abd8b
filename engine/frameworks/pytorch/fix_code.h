#pragma once

#include "engine/analysis/fixes/fix_code.h"

namespace kernelscope::pytorch {

const fixes::FixCode& fixCode();
/// `torch.float16`.
std::string pythonNameOf(DType dtype);

}  // namespace kernelscope::pytorch
