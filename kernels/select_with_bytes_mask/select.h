#pragma once

#include <string_view>

#include "kernels/execution/instruction_set.h"
#include "kernels/select_with_bytes_mask/rules.h"
#include "kernels/tensor/tensor.h"

namespace kernelscope::kernels {

/// The order of the operands. A mask element of zero picks the first: the opposite of Where.
enum class SelectForm { TensorScalar, ScalarTensor };

std::string_view nameOf(SelectForm form);
/// Whichever of the two has one element is the scalar.
SelectForm selectForm(const Tensor& first, const Tensor& second);

/// Ascend C's SelectWithBytesMask. Leading axes fold into `firstAxis`.
Tensor selectWithBytesMask(const Tensor& first, const Tensor& second, const Tensor& mask,
                           InstructionSet set = bestInstructionSet());
/// With the shape stated, as the original takes it. Writes to a tensor of the source's dtype and size.
void selectWithBytesMaskInto(const Tensor& first, const Tensor& second, const Tensor& mask,
                             const SelectShapeInfo& shape, Tensor& result, InstructionSet set = bestInstructionSet());

}  // namespace kernelscope::kernels
