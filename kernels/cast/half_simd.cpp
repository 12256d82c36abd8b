#include "kernels/cast/half_rows.h"
#include "kernels/execution/highway_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cast/half_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Below AVX2 the processor has no float16 conversion, and Highway's own turns NaN and infinity into numbers.
#if HWY_TARGET == HWY_AVX2
HWY_BEFORE_NAMESPACE();
namespace kernelscope::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::ScalableTag<float> kFloats;
constexpr hn::Rebind<hwy::float16_t, decltype(kFloats)> kHalves;
constexpr std::int64_t kLanes = hn::MaxLanes(kFloats);

void widen(const std::uint16_t* from, float* to, std::int64_t count) {
    std::int64_t i = 0;
    for (; i + kLanes <= count; i += kLanes) {
        const auto halves = hn::LoadU(kHalves, reinterpret_cast<const hwy::float16_t*>(from + i));
        hn::StoreU(hn::PromoteTo(kFloats, halves), kFloats, to + i);
    }
    scalarFloat16Rows().widen(from + i, to + i, count - i);
}

void narrow(const float* from, std::uint16_t* to, std::int64_t count) {
    std::int64_t i = 0;
    for (; i + kLanes <= count; i += kLanes) {
        const auto halves = hn::DemoteTo(kHalves, hn::LoadU(kFloats, from + i));
        hn::StoreU(halves, kHalves, reinterpret_cast<hwy::float16_t*>(to + i));
    }
    scalarFloat16Rows().narrow(from + i, to + i, count - i);
}

}  // namespace
}  // namespace kernelscope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace kernelscope::kernels {

HalfRows float16Rows(InstructionSet set) {
    const HalfRows vector{HWY_CHOOSE_AVX2(widen), HWY_CHOOSE_AVX2(narrow)};
    return set == InstructionSet::Avx2 ? vector : scalarFloat16Rows();
}

}  // namespace kernelscope::kernels
#endif
