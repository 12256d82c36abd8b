#pragma once

#include <array>
#include <cstdint>

#include "kernels/execution/instruction_set.h"
#include "kernels/select_with_bytes_mask/rules.h"

namespace kernelscope::kernels {

/// Rows to select from. Values are moved as bits, and a row's length is a multiple of 32 bytes.
struct SelectBlock {
    const void* source;
    const void* scalar;
    const void* mask;
    void* result;
    SelectShapeInfo shape;
    bool scalarFirst;
    bool stream;  ///< allows stores that bypass the cache
};

/// By the source's width (2 or 4 bytes), then the mask's (1, 2 or 4).
using SelectTable = std::array<std::array<void (*)(const SelectBlock&), 3>, 2>;

extern const SelectTable kScalarSelectTable;
/// By `InstructionSet`; null for one that this build lacks.
extern const std::array<const SelectTable*, 3> kSelectTables;

}  // namespace kernelscope::kernels
