#include "kernels/execution/highway_targets.h"
#include "kernels/select_with_bytes_mask/select_rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/select_with_bytes_mask/select_simd.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if KERNELSCOPE_VECTOR_PASS
HWY_BEFORE_NAMESPACE();
namespace kernelscope::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Which lanes of a vector of `Tag` have a mask element of zero.
template <typename Tag, typename Mask>
HWY_INLINE auto zeroLanes(Tag tag, const Mask* mask) {
    if constexpr (sizeof(Mask) == sizeof(hn::TFromD<Tag>)) {
        return hn::Eq(hn::LoadU(tag, mask), hn::Zero(tag));
    } else if constexpr (sizeof(Mask) < sizeof(hn::TFromD<Tag>)) {
        return hn::Eq(hn::PromoteTo(tag, hn::LoadU(hn::Rebind<Mask, Tag>(), mask)), hn::Zero(tag));
    } else {
        // Compared before narrowing, so that the whole element counts.
        constexpr hn::Repartition<Mask, Tag> kWide;
        const auto low = hn::BitCast(tag, hn::VecFromMask(kWide, zeroLanes(kWide, mask)));
        const auto high = hn::BitCast(tag, hn::VecFromMask(kWide, zeroLanes(kWide, mask + hn::MaxLanes(kWide))));
        return hn::MaskFromVec(hn::ConcatEven(tag, high, low));
    }
}

template <typename Bits, typename Mask, bool ScalarFirst, bool Stream>
void selectRows(const SelectBlock& block) {
    constexpr hn::ScalableTag<Bits> kTag;
    constexpr std::int64_t kLanes = hn::MaxLanes(kTag);
    const auto [rows, columns, maskColumns] = block.shape;
    const auto* source = static_cast<const Bits*>(block.source);
    const auto* mask = static_cast<const Mask*>(block.mask);
    auto* result = static_cast<Bits*>(block.result);
    const auto scalar = hn::Set(kTag, *static_cast<const Bits*>(block.scalar));
    for (std::int64_t row = 0; row < rows; ++row, source += columns, result += columns, mask += maskColumns) {
#pragma GCC unroll 2
        for (std::int64_t i = 0; i < columns; i += kLanes) {
            const auto zero = zeroLanes(kTag, mask + i);
            const auto values = hn::LoadU(kTag, source + i);
            const auto picked =
                ScalarFirst ? hn::IfThenElse(zero, scalar, values) : hn::IfThenElse(zero, values, scalar);
            if constexpr (Stream) {
                hn::Stream(picked, kTag, result + i);
            } else {
                hn::StoreU(picked, kTag, result + i);
            }
        }
    }
    if constexpr (Stream) hwy::FlushStream();
}

template <typename Bits, typename Mask>
void select(const SelectBlock& block) {
    if (block.stream && reinterpret_cast<std::uintptr_t>(block.result) % HWY_MAX_BYTES == 0) {
        (block.scalarFirst ? selectRows<Bits, Mask, true, true> : selectRows<Bits, Mask, false, true>)(block);
    } else {
        (block.scalarFirst ? selectRows<Bits, Mask, true, false> : selectRows<Bits, Mask, false, false>)(block);
    }
}

template <typename Bits>
constexpr SelectTable::value_type kByMask{select<Bits, std::uint8_t>, select<Bits, std::uint16_t>,
                                          select<Bits, std::uint32_t>};

constexpr SelectTable kTable{kByMask<std::uint16_t>, kByMask<std::uint32_t>};

}  // namespace
}  // namespace kernelscope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace kernelscope::kernels {

const std::array<const SelectTable*, 3> kSelectTables{&kScalarSelectTable, HWY_CHOOSE_SSE4(kTable),
                                                      HWY_CHOOSE_AVX2(kTable)};

}  // namespace kernelscope::kernels
#endif
