#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace kernelscope::testing {

/// A path in the checkout, such as `tests/data/x.onnx`.
std::filesystem::path sourcePath(std::string_view relative);
std::string fileBytes(const std::filesystem::path& path);
void writeBytes(const std::filesystem::path& path, std::string_view bytes);

}  // namespace kernelscope::testing
