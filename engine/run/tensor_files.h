#pragma once

#include <filesystem>

#include "engine/base/files.h"
#include "kernels/tensor/tensor.h"

namespace kernelscope {

/// NumPy's `.npy` or a framework's own tensor file, told apart by content. Throws `Error`.
Tensor readTensorFile(const Input& input);
/// The same, or from an `.npz` the array of that name, or its only one.
Tensor readTensorNamed(const Input& input, std::string_view name);
/// Of an `.npz`; none for another file. Throws `Error`.
std::vector<std::string> arrayNamesIn(const Input& input);
/// NumPy has no `bfloat16`, so that is written as `float32`. Throws `Error`.
void writeNpy(const std::filesystem::path& path, const Tensor& tensor);

}  // namespace kernelscope
