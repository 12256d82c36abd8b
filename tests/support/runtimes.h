#pragma once

#include <QCoreApplication>
#include <filesystem>

#include "tests/support/test_files.h"

namespace kernelscope::testing {

inline constexpr auto kNoRuntime = "tests/run could not get ONNX Runtime";

inline std::filesystem::path programFolder() { return std::filesystem::read_symlink("/proc/self/exe").parent_path(); }

/// The real one, which `tests/run` gets; empty if it is not there.
inline std::filesystem::path testRuntime() {
    const std::filesystem::path folder = programFolder().parent_path() / "runtime";
    return exists(folder / "onnxruntime") ? folder : "";
}

/// One that misbehaves in this way from now on, as `tests/stand_in` describes.
inline std::filesystem::path standInRuntime(const char* mode) {
    qputenv("KERNELSCOPE_STAND_IN", mode);
    return programFolder() / "stand_in_runtime.so";
}

/// A file that `tests/oracles/onnxruntime/session_models.py` wrote.
inline std::filesystem::path sessionFile(const std::string& model, const char* ending = ".onnx") {
    return sourcePath("tests/data/onnxruntime/sessions") / (model + ending);
}

}  // namespace kernelscope::testing
