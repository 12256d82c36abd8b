#pragma once

// Comes before any Highway header, and limits its targets to those of `InstructionSet`.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3 | HWY_AVX3_DL)
#define HWY_COMPILE_ALL_ATTAINABLE
// Highway's assertions live in its shared library, which is not linked.
#define HWY_IS_DEBUG_BUILD 0

/// True in the passes of `foreach_target.h` that vector code is compiled in.
#define KERNELSCOPE_VECTOR_PASS (HWY_TARGET == HWY_SSE4 || HWY_TARGET == HWY_AVX2)
