#include "kernels/execution/instruction_set.h"

namespace kernelscope::kernels {

std::string_view nameOf(InstructionSet set) {
    switch (set) {
        case InstructionSet::Sse4: return "SSE4";
        case InstructionSet::Avx2: return "AVX2";
        default: return "scalar";
    }
}

std::vector<InstructionSet> instructionSets() {
    std::vector sets{InstructionSet::Scalar};
#ifdef __x86_64__
    // The features that Highway compiles each of its targets for.
    if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("pclmul") || !__builtin_cpu_supports("aes")) {
        return sets;
    }
    sets.push_back(InstructionSet::Sse4);
    // Every processor with these three has F16C too.
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma")) {
        sets.push_back(InstructionSet::Avx2);
    }
#endif
    return sets;
}

}  // namespace kernelscope::kernels
