#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace kernelscope::kernels {

/// `Scalar` is the plain reference, which the others must equal bit for bit.
enum class InstructionSet { Scalar, Sse4, Avx2 };

std::string_view nameOf(InstructionSet set);
/// Those that this processor has, the best last.
std::vector<InstructionSet> instructionSets();
inline InstructionSet bestInstructionSet() {
    static const InstructionSet kBest = instructionSets().back();
    return kBest;
}

/// From this many bytes read and written, a result would not stay in the cache, so it is stored past it.
inline constexpr std::int64_t kStreamFromBytes = std::int64_t{32} << 20;

}  // namespace kernelscope::kernels
