#pragma once

#include "engine/session/runtime.h"

/// Where ONNX Runtime's library lies. Nothing here loads one.
namespace kernelscope::onnxruntime {

/// The library that the user means by a file, a Python environment or a package's folder. Throws `Error`.
std::filesystem::path libraryAt(const std::filesystem::path& chosen);
/// In the active Python environment, the user's own folders and the system's; never beside a model.
std::vector<FoundLibrary> findLibraries();
/// With the lines of Python that save the optimised graph instead.
Error tooOldToProbe(const std::filesystem::path& library, std::string_view release);

}  // namespace kernelscope::onnxruntime
