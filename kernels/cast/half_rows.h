#pragma once

#include <cstdint>

#include "kernels/execution/instruction_set.h"

namespace kernelscope::kernels {

/// Conversions between `float32` and the bits of a 16-bit float.
struct HalfRows {
    void (*widen)(const std::uint16_t* from, float* to, std::int64_t count);
    void (*narrow)(const float* from, std::uint16_t* to, std::int64_t count);
};

float floatOfHalf(std::uint16_t bits);
std::uint16_t halfOfFloat(float value);

HalfRows scalarFloat16Rows();
HalfRows scalarBFloat16Rows();
HalfRows float16Rows(InstructionSet set);

}  // namespace kernelscope::kernels
