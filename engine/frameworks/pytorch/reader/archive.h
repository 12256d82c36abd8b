#pragma once

#include "engine/readers/reader.h"

namespace kernelscope::pytorch {

bool isExportedProgram(const Input& input, std::string_view head);
/// Reads only the graph's JSON. The weights and the pickles beside it stay packed.
Document readExportedProgram(const Input& input, Progress& progress);

inline constexpr Reader kExportedProgramReader{"pt2", "PyTorch exported programs", "*.pt2", isExportedProgram,
                                               readExportedProgram};

}  // namespace kernelscope::pytorch
