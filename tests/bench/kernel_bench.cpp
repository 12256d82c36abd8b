// The native half of kernel_bench.py, which loads it so that all contenders work on the same memory in one process.
#include <Eigen/Core>
#include <complex>
#include <cstring>

#include "kernels/equal/equal.h"
#include "kernels/execution/threads.h"
#include "kernels/select_with_bytes_mask/select.h"

using namespace kernelscope;
using namespace kernelscope::kernels;

namespace {

template <typename T>
using Vector = Eigen::Array<T, Eigen::Dynamic, 1>;

template <typename T>
Eigen::Map<const Vector<T>> viewOf(const Tensor& tensor) {
    return {tensor.data<T>(), tensor.size()};
}

template <typename Work>
void repeat(std::int64_t times, Work work) {
    for (std::int64_t i = 0; i < times; ++i) {
        work();
        asm volatile("" ::: "memory");  // so that no repetition is optimised away
    }
}

template <typename T, typename Compare>
void eigenEqual(const Tensor& x, const Tensor& y, Tensor& result, std::int64_t times, Compare compare) {
    Eigen::Map<Vector<bool>> out(result.mutableData<bool>(), result.size());
    const auto large = viewOf<T>(x.size() >= y.size() ? x : y);
    const auto small = viewOf<T>(x.size() >= y.size() ? y : x);
    if (small.size() == 1)
        return repeat(times, [&] { out = compare(large, Vector<T>::Constant(large.size(), small[0])); });
    repeat(times, [&] {
        for (Eigen::Index at = 0; at < large.size(); at += small.size()) {
            out.segment(at, small.size()) = compare(large.segment(at, small.size()), small);
        }
    });
}

template <typename T>
void eigenExact(const Tensor& x, const Tensor& y, Tensor& result, std::int64_t times) {
    eigenEqual<T>(x, y, result, times, [](const auto& a, const auto& b) { return a == b; });
}

template <typename T, typename Wide>
void eigenTolerant(const Tensor& x, const Tensor& y, Tensor& result, std::int64_t times) {
    const auto eps = static_cast<Wide>(aicpuTolerance(x.dtype()));
    eigenEqual<T>(x, y, result, times, [eps](const auto& a, const auto& b) {
        return (a - b).abs().template cast<Wide>() <= eps * a.abs().max(b.abs()).template cast<Wide>();
    });
}

template <typename T, typename Mask>
void eigenSelect(const Tensor& first, const Tensor& second, const Tensor& mask, Tensor& result, std::int64_t times) {
    Eigen::Map<Vector<T>> out(result.mutableData<T>(), result.size());
    const auto isZero = viewOf<Mask>(mask) == Mask{0};
    if (second.size() == 1) return repeat(times, [&] { out = isZero.select(viewOf<T>(first), *second.data<T>()); });
    repeat(times, [&] { out = isZero.select(*first.data<T>(), viewOf<T>(second)); });
}

template <typename T>
auto eigenSelectFor(const Tensor& mask) {
    return std::array{eigenSelect<T, std::uint8_t>, eigenSelect<T, std::uint16_t>,
                      eigenSelect<T, std::uint32_t>}[mask.elementBytes() / 2];
}

auto eigenEqualFor(DType dtype, bool tolerant) {
    switch (dtype) {
        case DType::Int16: return eigenExact<std::int16_t>;
        case DType::Int32: return eigenExact<std::int32_t>;
        case DType::Int64: return eigenExact<std::int64_t>;
        case DType::Float16: return tolerant ? eigenTolerant<Eigen::half, float> : eigenExact<Eigen::half>;
        case DType::Float32: return tolerant ? eigenTolerant<float, float> : eigenExact<float>;
        case DType::Float64: return tolerant ? eigenTolerant<double, double> : eigenExact<double>;
        case DType::Complex64: return eigenExact<std::complex<float>>;
        case DType::Complex128: return eigenExact<std::complex<double>>;
        default: return eigenExact<std::int8_t>;
    }
}

}  // namespace

// No threads means Eigen.
extern "C" {

const char* benchInstructionSet() { return nameOf(bestInstructionSet()).begin(); }

Tensor* benchNewTensor(const char* dtype, std::int64_t rows, std::int64_t columns) {
    return new Tensor(*parseDType(dtype), {rows, columns});
}

void* benchData(Tensor* tensor) { return tensor->mutableData(); }

void benchDelete(Tensor* tensor) { delete tensor; }

void benchMemcpy(void* to, const void* from, std::int64_t bytes, std::int64_t times) {
    repeat(times, [&] { std::memcpy(to, from, bytes); });
}

/// The C library's search for a byte that no operand holds: reading, and nothing else.
bool benchMemchr(const Tensor* tensor) {
    return std::memchr(tensor->data<char>(), 'Z', tensor->byteCount()) != nullptr;
}

void benchEqual(const Tensor* x, const Tensor* y, Tensor* result, bool tolerant, int threads, std::int64_t times) {
    if (threads == 0) return eigenEqualFor(x->dtype(), tolerant)(*x, *y, *result, times);
    const ThreadSettings settings(threads);
    repeat(times, [&] { equalInto(*x, *y, *result, tolerant ? EqualVariant::Aicpu : EqualVariant::Exact); });
}

void benchSelect(const Tensor* first, const Tensor* second, const Tensor* mask, Tensor* result, int threads,
                 std::int64_t times) {
    if (threads == 0) {
        const auto select =
            result->dtype() == DType::Float16 ? eigenSelectFor<Eigen::half>(*mask) : eigenSelectFor<float>(*mask);
        return select(*first, *second, *mask, *result, times);
    }
    const ThreadSettings settings(threads);
    const SelectShapeInfo shape{result->shape()[0], result->shape()[1], mask->shape()[1]};
    repeat(times, [&] { selectWithBytesMaskInto(*first, *second, *mask, shape, *result); });
}
}
