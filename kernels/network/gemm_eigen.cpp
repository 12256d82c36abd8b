#include <Eigen/Core>

#include "kernels/network/gemm.h"

namespace kernelscope::kernels {

template <typename T>
void multiplyWithEigen(const Gemm<T>& gemm) {
    using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    using Stride = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
    // Copying the operands lets one instantiation of Eigen's product serve every transposition.
    const auto dense = [](const MatrixView<const T>& view, std::int64_t rows, std::int64_t columns) -> Matrix {
        const Stride stride = view.transposed ? Stride(1, view.rowStride) : Stride(view.rowStride, 1);
        return Eigen::Map<const Matrix, 0, Stride>(view.data, rows, columns, stride);
    };
    Eigen::Map<Matrix, 0, Eigen::OuterStride<>> c(gemm.c.data, gemm.m, gemm.n, Eigen::OuterStride<>(gemm.c.rowStride));
    if (!gemm.accumulate) c.setZero();
    c.noalias() += dense(gemm.a, gemm.m, gemm.k) * dense(gemm.b, gemm.k, gemm.n);
}

template void multiplyWithEigen(const Gemm<float>&);
template void multiplyWithEigen(const Gemm<double>&);

}  // namespace kernelscope::kernels
