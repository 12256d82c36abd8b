#include "tests/support/test_files.h"

#include <fstream>
#include <iterator>
#include <stdexcept>

namespace kernelscope::testing {

std::filesystem::path sourcePath(std::string_view relative) {
    return std::filesystem::path(KERNELSCOPE_SOURCE_DIR) / relative;
}

std::string fileBytes(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw std::runtime_error("cannot read " + path.string());
    return {std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>()};
}

void writeBytes(const std::filesystem::path& path, std::string_view bytes) {
    std::ofstream file(path, std::ios::binary);
    if (!(file << bytes)) throw std::runtime_error("cannot write " + path.string());
}

}  // namespace kernelscope::testing
