#include "kernels/equal/equal_rows.h"
#include "kernels/execution/highway_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/equal/equal_simd.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if KERNELSCOPE_VECTOR_PASS
HWY_BEFORE_NAMESPACE();
namespace kernelscope::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::ScalableTag<std::uint8_t> kBytes;
constexpr std::int64_t kBlock = hn::MaxLanes(kBytes);
constexpr std::array<std::int32_t, 8> kLowWordsFirst{0, 2, 4, 6, 1, 3, 5, 7};
constexpr std::array<std::uint8_t, 16> kTransposed{0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};

// A test reads elements of `kParts` values of `Stored` into vectors of `Tag`, and compares them.

template <typename T>
struct Same {
    using Stored = T;
    using Tag = hn::ScalableTag<T>;
    using Vector = hn::Vec<Tag>;
    static constexpr std::int64_t kParts = 1;
    static HWY_INLINE Vector load(const T* from) { return hn::LoadU(Tag(), from); }
    static HWY_INLINE Vector repeat(const T* from) { return hn::Set(Tag(), *from); }
    static HWY_INLINE auto holds(Vector a, Vector b) { return hn::Eq(a, b); }
};

/// On the bits: the same and not NaN, or two zeros.
struct SameFloat16 : Same<std::int16_t> {
    static HWY_INLINE auto holds(Vector a, Vector b) {
        const Vector magnitude = hn::And(hn::Or(a, b), hn::Set(Tag(), 0x7FFF));
        const auto isNumber = hn::Lt(magnitude, hn::Set(Tag(), 0x7C01));
        return hn::Or(hn::And(hn::Eq(a, b), isNumber), hn::Eq(magnitude, hn::Zero(Tag())));
    }
};

template <typename T>
struct SameComplex {
    using Stored = T;
    using Tag = hn::ScalableTag<T>;
    struct Vector {
        hn::Vec<Tag> low;
        hn::Vec<Tag> high;
    };
    static constexpr std::int64_t kParts = 2;
    static HWY_INLINE Vector load(const T* from) {
        return {hn::LoadU(Tag(), from), hn::LoadU(Tag(), from + hn::MaxLanes(Tag()))};
    }
    static HWY_INLINE Vector repeat(const T* from) {
        const auto pairs = hn::OddEven(hn::Set(Tag(), from[1]), hn::Set(Tag(), from[0]));
        return {pairs, pairs};
    }
    static HWY_INLINE auto holds(const Vector& a, const Vector& b) {
        const auto low = hn::VecFromMask(Tag(), hn::Eq(a.low, b.low));
        const auto high = hn::VecFromMask(Tag(), hn::Eq(a.high, b.high));
        return hn::MaskFromVec(hn::And(hn::ConcatEven(Tag(), high, low), hn::ConcatOdd(Tag(), high, low)));
    }
};

template <typename T>
struct Close : Same<T> {
    using typename Same<T>::Tag;
    using typename Same<T>::Vector;
    static HWY_INLINE auto holds(Vector a, Vector b) {
        const Vector eps = hn::Set(Tag(), static_cast<T>(sizeof(T) == 4 ? kFloat32Tolerance : kFloat64Tolerance));
        return hn::Le(hn::Abs(hn::Sub(a, b)), hn::Mul(eps, hn::Max(hn::Abs(a), hn::Abs(b))));
    }
};

struct CloseFloat16 {
    using Stored = std::uint16_t;
    using Tag = hn::ScalableTag<float>;
    using Halves = hn::Rebind<hwy::float16_t, Tag>;
    using Bits = hn::Rebind<Stored, Tag>;
    using Vector = hn::Vec<Tag>;
    static constexpr std::int64_t kParts = 1;
    static HWY_INLINE Vector load(const Stored* from) {
        return hn::PromoteTo(Tag(), hn::BitCast(Halves(), hn::LoadU(Bits(), from)));
    }
    static HWY_INLINE Vector repeat(const Stored* from) {
        return hn::PromoteTo(Tag(), hn::BitCast(Halves(), hn::Set(Bits(), *from)));
    }
    static HWY_INLINE auto holds(Vector a, Vector b) {
        const Vector difference = hn::PromoteTo(Tag(), hn::DemoteTo(Halves(), hn::Sub(a, b)));
        const Vector larger = hn::Max(hn::Abs(a), hn::Abs(b));
        return hn::Le(hn::Abs(difference), hn::Mul(hn::Set(Tag(), kFloat16Tolerance), larger));
    }
};

/// The answers for `kBlock` elements, a byte each. Without a shorter way, lanes are narrowed by way of one bit each.
template <typename Test, bool AgainstOne>
HWY_INLINE auto compareBlock(const typename Test::Stored* x, const typename Test::Stored* y,
                             const typename Test::Vector& one) {
    constexpr std::int64_t kLanes = hn::MaxLanes(typename Test::Tag());
    const auto yes = hn::Set(kBytes, 1);
    if constexpr (kLanes == kBlock) {
        return hn::IfThenElseZero(Test::holds(Test::load(x), AgainstOne ? one : Test::load(y)), yes);
    } else if constexpr (2 * kLanes == kBlock) {
        constexpr typename Test::Tag kTag;
        const auto low = hn::VecFromMask(kTag, Test::holds(Test::load(x), AgainstOne ? one : Test::load(y)));
        const auto high =
            hn::VecFromMask(kTag, Test::holds(Test::load(x + kLanes), AgainstOne ? one : Test::load(y + kLanes)));
        return hn::And(hn::ConcatEven(kBytes, hn::BitCast(kBytes, high), hn::BitCast(kBytes, low)), yes);
    } else if constexpr (kBlock == 32 && kLanes == 4) {
        // Vector k answers in byte k of each lane; two shuffles then transpose those 4 × 8 bytes.
        constexpr hn::ScalableTag<std::uint64_t> kWide;
        constexpr hn::ScalableTag<std::int32_t> kWords;
        auto answers = hn::Zero(kWide);
#pragma GCC unroll 8
        for (std::int64_t k = 0; k < 8; ++k) {
            const std::int64_t at = k * kLanes * Test::kParts;
            const auto mask = hn::VecFromMask(typename Test::Tag(),
                                              Test::holds(Test::load(x + at), AgainstOne ? one : Test::load(y + at)));
            answers = hn::Or(answers, hn::And(hn::BitCast(kWide, mask), hn::Set(kWide, std::uint64_t{1} << (8 * k))));
        }
        const auto words =
            hn::TableLookupLanes(hn::BitCast(kWords, answers), hn::SetTableIndices(kWords, kLowWordsFirst.data()));
        return hn::TableLookupBytes(hn::BitCast(kBytes, words), hn::LoadDup128(kBytes, kTransposed.data()));
    } else {
        std::uint64_t bits = 0;
#pragma GCC unroll 8
        for (std::int64_t lane = 0; lane < kBlock; lane += kLanes) {
            const std::int64_t at = lane * Test::kParts;
            const auto mask = Test::holds(Test::load(x + at), AgainstOne ? one : Test::load(y + at));
            std::uint64_t some = 0;
            hn::StoreMaskBits(typename Test::Tag(), mask, reinterpret_cast<std::uint8_t*>(&some));
            bits |= some << lane;
        }
        return hn::IfThenElseZero(hn::LoadMaskBits(kBytes, reinterpret_cast<const std::uint8_t*>(&bits)), yes);
    }
}

/// Compares most of a block that is not in the cache, and gives what is left. One core reads memory faster from two
/// places than from one, so the two halves take turns, a cache line of answers each.
template <typename Test, bool AgainstOne>
HWY_NOINLINE EqualBlock streamHalves(EqualBlock block) {
    using Stored = typename Test::Stored;
    constexpr std::int64_t kLine = 64;
    constexpr std::int64_t kXBytes = Test::kParts * sizeof(Stored);
    constexpr std::int64_t kYBytes = AgainstOne ? 0 : kXBytes;
    block.stream = false;
    const bool byRows = block.rows > 1;
    if (reinterpret_cast<std::uintptr_t>(block.result) % kLine != 0 || (byRows && block.columns % kLine != 0))
        return block;

    const std::int64_t length = byRows ? block.columns : block.columns / (2 * kLine) * kLine;
    const std::int64_t half = byRows ? block.rows / 2 * length : length;
    const std::int64_t yHalf = byRows ? 0 : half;
    const auto one = Test::repeat(reinterpret_cast<const Stored*>(block.y));
    for (std::int64_t at = 0, column = 0; at < half;
         at += kLine, column = column + kLine == length ? 0 : column + kLine) {
        for (std::int64_t side = 0; side < 2; ++side) {
            const std::byte* x = block.x + (at + side * half) * kXBytes;
            const std::byte* y = block.y + (column + side * yHalf) * kYBytes;
            for (std::int64_t i = 0; i < kLine; i += kBlock) {
                hn::Stream(compareBlock<Test, AgainstOne>(reinterpret_cast<const Stored*>(x + i * kXBytes),
                                                          reinterpret_cast<const Stored*>(y + i * kYBytes), one),
                           kBytes, block.result + at + side * half + i);
            }
        }
    }
    hwy::FlushStream();
    return {block.x + 2 * half * kXBytes,
            block.y + 2 * yHalf * kYBytes,
            block.result + 2 * half,
            block.columns - 2 * yHalf,
            false,
            byRows ? block.rows % 2 : 1};
}

template <typename Test, Comparison Kind, bool AgainstOne>
void row(const EqualBlock& block) {
    if (block.stream) return row<Test, Kind, AgainstOne>(streamHalves<Test, AgainstOne>(block));
    if (block.columns < kBlock) {
        const EqualRows& scalar = kScalarEqualTable[static_cast<std::size_t>(Kind)];
        return (AgainstOne ? scalar.againstOne : scalar.pairwise)(block);
    }
    constexpr std::int64_t kXStep = Test::kParts;
    constexpr std::int64_t kYStep = AgainstOne ? 0 : Test::kParts;
    // A copy, since a stored byte could be any field of the original for all that the compiler knows.
    auto [xBytes, yBytes, result, columns, stream, rows] = block;
    const auto* x = reinterpret_cast<const typename Test::Stored*>(xBytes);
    const auto* y = reinterpret_cast<const typename Test::Stored*>(yBytes);
    const auto one = Test::repeat(y);
    const std::int64_t last = columns - kBlock;
    for (; rows > 0; --rows, x += columns * kXStep, result += columns) {
        std::int64_t i = 0;
        // With narrow elements, the loop itself would cost as much as the comparisons.
        for (; sizeof(*x) == 1 && i + 3 * kBlock <= last; i += 4 * kBlock) {
#pragma GCC unroll 4
            for (std::int64_t part = 0; part < 4; ++part) {
                const std::int64_t at = i + part * kBlock;
                hn::StoreU(compareBlock<Test, AgainstOne>(x + at * kXStep, y + at * kYStep, one), kBytes, result + at);
            }
        }
        for (; i <= last; i += kBlock) {
            hn::StoreU(compareBlock<Test, AgainstOne>(x + i * kXStep, y + i * kYStep, one), kBytes, result + i);
        }
        // A last block overlaps the one before it, which spares a scalar tail.
        if (i == columns) continue;
        hn::StoreU(compareBlock<Test, AgainstOne>(x + last * kXStep, y + last * kYStep, one), kBytes, result + last);
    }
}

template <typename Test, Comparison Kind>
constexpr EqualRows kRows{row<Test, Kind, false>, row<Test, Kind, true>};

#if HWY_TARGET == HWY_AVX2
constexpr EqualRows kCloseFloat16Rows = kRows<CloseFloat16, Comparison::TolerantFloat16>;
#else
// Below AVX2, Highway's float16 conversion turns NaN and infinity into numbers.
template <EqualRow EqualRows::* Which>
void scalarCloseFloat16(const EqualBlock& block) {
    (kScalarEqualTable[static_cast<std::size_t>(Comparison::TolerantFloat16)].*Which)(block);
}
constexpr EqualRows kCloseFloat16Rows{scalarCloseFloat16<&EqualRows::pairwise>,
                                      scalarCloseFloat16<&EqualRows::againstOne>};
#endif

constexpr EqualTable kTable{
    kRows<Same<std::uint8_t>, Comparison::Bits8>,
    kRows<Same<std::uint16_t>, Comparison::Bits16>,
    kRows<Same<std::uint32_t>, Comparison::Bits32>,
    kRows<Same<std::uint64_t>, Comparison::Bits64>,
    kRows<SameFloat16, Comparison::Float16>,
    kRows<Same<float>, Comparison::Float32>,
    kRows<Same<double>, Comparison::Float64>,
    kRows<SameComplex<float>, Comparison::Complex64>,
    kRows<SameComplex<double>, Comparison::Complex128>,
    kCloseFloat16Rows,
    kRows<Close<float>, Comparison::TolerantFloat32>,
    kRows<Close<double>, Comparison::TolerantFloat64>,
};

}  // namespace
}  // namespace kernelscope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace kernelscope::kernels {

const std::array<const EqualTable*, 3> kEqualTables{&kScalarEqualTable, HWY_CHOOSE_SSE4(kTable),
                                                    HWY_CHOOSE_AVX2(kTable)};

}  // namespace kernelscope::kernels
#endif
