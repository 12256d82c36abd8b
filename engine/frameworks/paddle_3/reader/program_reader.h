#pragma once

#include "engine/readers/reader.h"

namespace kernelscope::paddle3 {

bool isProgram(const Input& input, std::string_view head);
/// Also takes a folder that holds an `inference.json`.
Document readProgram(const Input& input, Progress& progress);

inline constexpr Reader kProgramReader{"pir", "Paddle 3 programs", "inference.json", isProgram, readProgram};

}  // namespace kernelscope::paddle3
