#include "kernels/equal/equal.h"

#include "kernels/cast/cast.h"
#include "kernels/equal/equal_rows.h"
#include "kernels/execution/strided_loop.h"
#include "kernels/execution/threads.h"

namespace kernelscope::kernels {
namespace {

[[noreturn]] void refuseOnAicpu(DType dtype) {
    throw KernelError("AICPU's Equal does not take " + std::string(nameOf(dtype)) + " and " +
                      std::string(nameOf(dtype)));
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
    if (aicpu) refuseOnAicpu(dtype);
    return dtype == DType::UInt16   ? Comparison::Bits16
           : dtype == DType::UInt32 ? Comparison::Bits32
                                    : Comparison::Bits64;
}

void requireResult(const Tensor& result, std::int64_t size) {
    if (result.dtype() != DType::Bool || result.size() != size) throw KernelError("Equal's result has the wrong type");
}

/// `other` has as many elements as `full`, or one if `otherStep` is 0.
void compareFlat(EqualRow row, const Tensor& full, const Tensor& other, std::int64_t otherStep, Tensor& result) {
    requireResult(result, full.size());
    auto* answers = result.mutableData<std::uint8_t>();
    const std::int64_t width = full.elementBytes();
    const std::int64_t traffic = width * (1 + otherStep) + 1;
    if (full.size() * traffic < kThreadsFromBytes) return row({full.data(), other.data(), answers, full.size()});
    const bool stream = full.size() * traffic >= kStreamFromBytes;
    parallelFor(full.size(), traffic, [&](std::int64_t begin, std::int64_t end) {
        row({full.data() + begin * width, other.data() + begin * width * otherStep, answers + begin, end - begin,
             stream});
    });
}

void compareBroadcast(const EqualRows& rows, const Tensor& x, const Tensor& y, Tensor& result) {
    requireResult(result, result.size());
    const StridedLoop loop(result.shape(), {&x.shape(), &y.shape()});
    if (result.size() == 0) return;
    const std::size_t full = loop.step(0) == 0 ? 1 : 0;
    const std::size_t other = 1 - full;
    const EqualRow row = loop.step(other) == 0 ? rows.againstOne : rows.pairwise;
    const std::array operands{x.data(), y.data()};
    const std::int64_t width = x.elementBytes();
    auto* answers = result.mutableData<std::uint8_t>();
    if (loop.axes().size() != 2) {
        return loop.forEachRow(width + 1, [&](std::int64_t at, const StridedLoop::Offsets& from, std::int64_t count) {
            row({operands[full] + from[full] * width, operands[other] + from[other] * width, answers + at, count});
        });
    }
    // A matrix against a row or a column is the usual case. Its rows go to the kernel together, as they may be short.
    const std::int64_t columns = loop.axes()[0].length;
    const StridedLoop::Axis& lines = loop.axes()[1];
    const std::int64_t fullRowBytes = lines.strides[full] * width;
    const std::int64_t otherRowBytes = lines.strides[other] * width;
    const std::int64_t traffic = x.byteCount() + y.byteCount() + result.size();
    const auto work = [&](std::int64_t begin, std::int64_t end) {
        row({operands[full] + begin * fullRowBytes, operands[other] + begin * otherRowBytes, answers + begin * columns,
             columns, traffic >= kStreamFromBytes, end - begin, fullRowBytes, otherRowBytes});
    };
    if (traffic < kThreadsFromBytes) return work(0, lines.length);
    parallelFor(lines.length, traffic / lines.length, work);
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
    Tensor result(DType::Bool, broadcastOrRefuse(x.shape(), y.shape()));
    equalInto(x, y, result, variant, set);
    return result;
}

void equalInto(const Tensor& x, const Tensor& y, Tensor& result, EqualVariant variant, InstructionSet set) {
    if (x.dtype() != y.dtype()) requireSameDType(x, y);
    if (x.dtype() == DType::BFloat16 && variant == EqualVariant::Exact) {
        return equalInto(widened(x), widened(y), result, variant, set);
    }
    const EqualRows& rows = equalTable(set)[static_cast<std::size_t>(comparisonOf(x.dtype(), variant))];
    switch (equalPath(x, y)) {
        case EqualPath::SameShape: return compareFlat(rows.pairwise, x, y, 1, result);
        case EqualPath::XIsOneElement: return compareFlat(rows.againstOne, y, x, 0, result);
        case EqualPath::YIsOneElement: return compareFlat(rows.againstOne, x, y, 0, result);
        case EqualPath::Broadcast: return compareBroadcast(rows, x, y, result);
    }
}

}  // namespace kernelscope::kernels
