#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace kernelscope {

/// The other passes worth opening in the file's folder, best first; none unless MindSpore named the file.
std::vector<std::filesystem::path> otherPassesBeside(const std::filesystem::path& file);
/// The names, in lower case, of the file and of the passes beside it. They tell the device.
std::vector<std::string> passNamesAround(const std::filesystem::path& file);

}  // namespace kernelscope
