#pragma once

#include <string_view>

#include "kernels/tensor/dtype.h"

namespace kernelscope::pytorch {

/// Reads `Half`, `c10::Half`, `torch.cuda.HalfTensor`, `CUDABFloat16Type` or `long int`. Unknown for anything else.
DType dtypeInMessage(std::string_view name);

}  // namespace kernelscope::pytorch
