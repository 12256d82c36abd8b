#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/execution/instruction_set.h"

namespace kernelscope::kernels {

inline constexpr float kFloat16Tolerance = 1e-3F;
inline constexpr float kFloat32Tolerance = 1e-5F;
inline constexpr double kFloat64Tolerance = 1e-9;

enum class Comparison {
    Bits8,
    Bits16,
    Bits32,
    Bits64,
    Float16,
    Float32,
    Float64,
    Complex64,
    Complex128,
    TolerantFloat16,
    TolerantFloat32,
    TolerantFloat64,
};

/// Dense rows of `x`, each to be compared with the same `y`.
struct EqualBlock {
    const std::byte* x;
    const std::byte* y;
    std::uint8_t* result;
    std::int64_t columns;
    bool stream = false;  ///< allows stores that bypass the cache
    std::int64_t rows = 1;
};

using EqualRow = void (*)(const EqualBlock& block);

/// Every comparison is symmetric, so one row serves a single element on either side.
struct EqualRows {
    EqualRow pairwise;
    EqualRow againstOne;  ///< `y` is one element
};

/// In the order of `Comparison`.
using EqualTable = std::array<EqualRows, 12>;

extern const EqualTable kScalarEqualTable;
/// By `InstructionSet`; null for one that this build lacks.
extern const std::array<const EqualTable*, 3> kEqualTables;

}  // namespace kernelscope::kernels
