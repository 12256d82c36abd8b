#pragma once

#include <cstdint>
#include <string_view>

namespace kernelscope::kernels {

/// A row-major matrix, read as its transpose if so marked.
template <typename T>
struct MatrixView {
    T* data;
    std::int64_t rowStride;
    bool transposed = false;
};

/// c (m × n) = a (m × k) · b (k × n), added to what c holds if `accumulate`.
template <typename T>
struct Gemm {
    std::int64_t m;
    std::int64_t n;
    std::int64_t k;
    MatrixView<const T> a;
    MatrixView<const T> b;
    MatrixView<T> c;
    bool accumulate = false;
};

/// For `float` and `double`. Uses threads where they pay.
template <typename T>
void multiply(const Gemm<T>& gemm);
/// On the calling thread, and without OpenBLAS.
template <typename T>
void multiplyWithEigen(const Gemm<T>& gemm);

/// `OpenBLAS` where that is installed, else `Eigen`.
std::string_view matrixLibrary();

/// What `parallelFor` should count for that many multiply-adds.
constexpr std::int64_t trafficOfMultiplyAdds(std::int64_t count) { return count / 2; }

}  // namespace kernelscope::kernels
