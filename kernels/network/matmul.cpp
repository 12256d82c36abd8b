#include <fmt/format.h>

#include <algorithm>

#include "kernels/cast/cast.h"
#include "kernels/execution/strided_loop.h"
#include "kernels/execution/threads.h"
#include "kernels/network/gemm.h"
#include "kernels/network/network.h"

namespace kernelscope::kernels {
namespace {

/// Exact, and wrapping, where a detour through floats would round.
void multiplyIntegers(const Gemm<std::uint64_t>& gemm) {
    const auto at = [](const MatrixView<const std::uint64_t>& view, std::int64_t row, std::int64_t column) {
        return view.data[view.transposed ? column * view.rowStride + row : row * view.rowStride + column];
    };
    for (std::int64_t row = 0; row < gemm.m; ++row) {
        ThreadSettings::checkpoint();
        for (std::int64_t column = 0; column < gemm.n; ++column) {
            std::uint64_t sum = 0;
            for (std::int64_t i = 0; i < gemm.k; ++i) sum += at(gemm.a, row, i) * at(gemm.b, i, column);
            gemm.c.data[row * gemm.c.rowStride + column] = sum;
        }
    }
}

struct Operand {
    Tensor values;
    Shape batch;
    std::int64_t rows;
    std::int64_t columns;
    bool transposed;

    Operand(const Tensor& tensor, bool swap, bool isLeft) : values(widened(tensor)), batch(tensor.shape()) {
        transposed = swap && tensor.rank() > 1;
        if (tensor.rank() == 1) batch.dims.insert(isLeft ? batch.dims.begin() : batch.dims.end(), 1);
        rows = batch[batch.rank() - (transposed ? 1 : 2)];
        columns = batch[batch.rank() - (transposed ? 2 : 1)];
        batch.dims.resize(batch.rank() - 2);
    }

    template <typename T>
    MatrixView<const T> matrix(std::int64_t index) const {
        return {values.data<T>() + index * rows * columns, transposed ? rows : columns, transposed};
    }
};

}  // namespace

Tensor matMul(const Tensor& a, const Tensor& b, bool transposeA, bool transposeB) {
    requireSameDType(a, b);
    if (a.rank() == 0 || b.rank() == 0) throw KernelError("a matrix product takes no scalars");
    Operand left(a, transposeA, true);
    const Operand right(b, transposeB, false);
    if (left.columns != right.rows) {
        throw KernelError(fmt::format("{} and {} cannot be multiplied: {} columns meet {} rows", toText(a.shape()),
                                      toText(b.shape()), left.columns, right.rows));
    }
    Shape batch = broadcastOrRefuse(left.batch, right.batch);
    Shape shape = batch;
    if (a.rank() > 1) shape.dims.push_back(left.rows);
    if (b.rank() > 1) shape.dims.push_back(right.columns);
    Tensor result(left.values.dtype(), shape);
    if (result.size() == 0) return cast(result, a.dtype());

    // A stack of matrices times one matrix is a single, taller product.
    if (right.batch.rank() == 0 && !left.transposed) {
        left.rows *= productOf(batch, 0, batch.rank());
        batch = left.batch = {};
    }
    const std::int64_t area = left.rows * right.columns;
    const StridedLoop loop(batch, {&left.batch, &right.batch});
    const auto work = [&](std::int64_t at, const StridedLoop::Offsets& from, std::int64_t count) {
        for (std::int64_t i = 0; i < count; ++i) {
            const auto gemmOf = [&]<typename T>(T) {
                return Gemm<T>{left.rows,
                               right.columns,
                               left.columns,
                               left.matrix<T>(from[0] + i * loop.step(0)),
                               right.matrix<T>(from[1] + i * loop.step(1)),
                               {result.mutableData<T>() + (at + i) * area, right.columns}};
            };
            if (isFloat(a.dtype())) {
                withFloatType(result.dtype(), [&](auto type) { multiply(gemmOf(type)); });
            } else {
                multiplyIntegers(gemmOf(std::uint64_t{}));
            }
        }
    };
    // A lone product shares itself out among the threads.
    loop.forEachRow(result.size() == area ? 1 : trafficOfMultiplyAdds(area * left.columns), work);
    return cast(result, a.dtype());
}

}  // namespace kernelscope::kernels
