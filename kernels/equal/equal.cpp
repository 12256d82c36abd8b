#include "kernels/equal/equal.h"

#include "kernels/cast/cast.h"
#include "kernels/equal/equal_rows.h"
#include "kernels/execution/strided_loop.h"
#include "kernels/execution/threads.h"

namespace kernelscope::kernels {
namespace {

[[noreturn, gnu::noinline]] void refuse(DType dtype, EqualVariant variant) {
    const std::string name(nameOf(dtype));
    throw KernelError((variant == EqualVariant::Aicpu ? "AICPU's " : "") +
                      ("Equal does not take " + name + " and " + name));
}

Comparison comparisonOf(DType dtype, EqualVariant variant) {
    const bool aicpu = variant == EqualVariant::Aicpu;
    switch (dtype) {
        case DType::Bool:
        case DType::Int8:
        case DType::UInt8: return Comparison::Bits8;
        case DType::Int16: return Comparison::Bits16;
        case DType::Int32: return Comparison::Bits32;
        case DType::Int64: return Comparison::Bits64;
        case DType::Float16: return aicpu ? Comparison::TolerantFloat16 : Comparison::Float16;
        case DType::Float32: return aicpu ? Comparison::TolerantFloat32 : Comparison::Float32;
        case DType::Float64: return aicpu ? Comparison::TolerantFloat64 : Comparison::Float64;
        case DType::Complex64: return Comparison::Complex64;
        case DType::Complex128: return Comparison::Complex128;
        default: break;
    }
    if (aicpu || !isInteger(dtype)) refuse(dtype, variant);
    return dtype == DType::UInt16   ? Comparison::Bits16
           : dtype == DType::UInt32 ? Comparison::Bits32
                                    : Comparison::Bits64;
}

/// Whether `other` is one row of `full`, or all of it: its dimensions are the last of `full`'s, after any 1s.
bool repeatsAlong(const Tensor& full, const Tensor& other) {
    const Dim* fullDim = full.shape().dims.data() + full.rank();
    const Dim* otherDim = other.shape().dims.data() + other.rank();
    for (std::int64_t matched = 1; matched < other.size(); matched *= *otherDim) {
        if (*--fullDim != *--otherDim) return false;
    }
    return other.size() > 0;
}

// These two stay out of line, which keeps the way of a small tensor short.

[[gnu::noinline]] void compareInPieces(EqualRow row, const EqualBlock& whole, std::int64_t width, bool againstOne) {
    const bool byRows = whole.rows > 1;
    const std::int64_t itemSize = byRows ? whole.columns : 1;
    const std::int64_t yStep = againstOne || byRows ? 0 : width;
    const std::int64_t traffic = itemSize * (width + yStep + 1);
    const std::int64_t items = byRows ? whole.rows : whole.columns;
    parallelFor(items, traffic, [&](std::int64_t begin, std::int64_t end) {
        row({whole.x + begin * itemSize * width, whole.y + begin * yStep, whole.result + begin * itemSize,
             byRows ? whole.columns : end - begin, items * traffic >= kStreamFromBytes, byRows ? end - begin : 1});
    });
}

[[gnu::noinline]] void compareStrided(const EqualRows& rows, const Tensor& x, const Tensor& y, Tensor& result) {
    const StridedLoop loop(result.shape(), {&x.shape(), &y.shape()});
    const std::size_t full = loop.step(0) == 0 ? 1 : 0;
    const std::size_t other = 1 - full;
    const EqualRow row = loop.step(other) == 0 ? rows.againstOne : rows.pairwise;
    const std::array operands{x.data(), y.data()};
    const std::int64_t width = x.elementBytes();
    loop.forEachRow(width + 1, [&](std::int64_t at, const StridedLoop::Offsets& from, std::int64_t count) {
        row({operands[full] + from[full] * width, operands[other] + from[other] * width,
             result.mutableData<std::uint8_t>() + at, count});
    });
}

}  // namespace

EqualPath equalPath(const Tensor& x, const Tensor& y) {
    if (x.size() == y.size() && (x.size() == 1 || x.shape() == y.shape())) return EqualPath::SameShape;
    if (x.size() == 1) return EqualPath::XIsOneElement;
    return y.size() == 1 ? EqualPath::YIsOneElement : EqualPath::Broadcast;
}

std::string_view nameOf(EqualPath path) {
    switch (path) {
        case EqualPath::SameShape: return "same shape";
        case EqualPath::XIsOneElement: return "x is one element";
        case EqualPath::YIsOneElement: return "y is one element";
        default: return "broadcast";
    }
}

std::int64_t originalThreadThreshold(EqualPath path) { return path == EqualPath::Broadcast ? 6 * 1024 : 7 * 1024; }

double aicpuTolerance(DType dtype) {
    switch (dtype) {
        case DType::Float16: return kFloat16Tolerance;
        case DType::Float32: return kFloat32Tolerance;
        case DType::Float64: return kFloat64Tolerance;
        default: return 0;
    }
}

Tensor equal(const Tensor& x, const Tensor& y, EqualVariant variant, InstructionSet set) {
    requireSameDType(x, y);
    if (x.dtype() == DType::BFloat16 && variant == EqualVariant::Exact)
        return equal(widened(x), widened(y), variant, set);
    Tensor result(DType::Bool, broadcastOrRefuse(x.shape(), y.shape()));
    equalInto(x, y, result, variant, set);
    return result;
}

void equalInto(const Tensor& x, const Tensor& y, Tensor& result, EqualVariant variant, InstructionSet set) {
    if (x.dtype() != y.dtype()) requireSameDType(x, y);
    if (result.dtype() != DType::Bool) throw KernelError("Equal's result must be bool");
    const EqualTable& table = *kEqualTables[static_cast<std::size_t>(set)];
    const EqualRows& rows = table[static_cast<std::size_t>(comparisonOf(x.dtype(), variant))];
    const Tensor& full = x.size() >= y.size() ? x : y;
    const Tensor& other = x.size() >= y.size() ? y : x;
    if (result.size() != full.size() || !repeatsAlong(full, other)) return compareStrided(rows, x, y, result);

    const bool againstOne = other.size() == 1;
    const EqualRow row = againstOne ? rows.againstOne : rows.pairwise;
    EqualBlock block{full.data(), other.data(), result.mutableData<std::uint8_t>(),
                     againstOne ? full.size() : other.size()};
    if (block.columns != full.size()) block.rows = full.size() / block.columns;
    if (full.byteCount() + other.byteCount() + full.size() < kThreadsFromBytes) return row(block);
    compareInPieces(row, block, x.elementBytes(), againstOne);
}

}  // namespace kernelscope::kernels
