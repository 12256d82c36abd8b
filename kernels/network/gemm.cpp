#include "kernels/network/gemm.h"

#include <dlfcn.h>

#include <algorithm>
#include <limits>
#include <tuple>

#include "kernels/execution/threads.h"

namespace kernelscope::kernels {
namespace {

constexpr int kRowMajor = 101;
constexpr int kAsItIs = 111;
constexpr int kTransposed = 112;
// Each piece packs the other operand again, so pieces are few; but none runs for long without a checkpoint.
constexpr double kMostMultiplyAddsInPiece = 4e9;
constexpr std::int64_t kPieceUnit = 16;

template <typename T>
using CblasGemm = void (*)(int, int, int, int, int, int, T, const T*, int, const T*, int, T, T*, int);
using Blas = std::tuple<CblasGemm<float>, CblasGemm<double>>;

/// Loaded at the first product, so that a program which multiplies nothing pays for neither its start nor its threads.
const Blas& openBlas() {
    static const Blas kBlas = []() -> Blas {
        void* library = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
        if (!library) return {};
        // Our own threads share the work out.
        if (void* setThreads = dlsym(library, "openblas_set_num_threads"))
            reinterpret_cast<void (*)(int)>(setThreads)(1);
        return {reinterpret_cast<CblasGemm<float>>(dlsym(library, "cblas_sgemm")),
                reinterpret_cast<CblasGemm<double>>(dlsym(library, "cblas_dgemm"))};
    }();
    return kBlas;
}

template <typename T>
void multiplyHere(const Gemm<T>& gemm) {
    const auto blas = std::get<CblasGemm<T>>(openBlas());
    const auto& [m, n, k, a, b, c, accumulate] = gemm;
    if (!blas || k == 0 ||
        std::max({m, n, k, a.rowStride, b.rowStride, c.rowStride}) > std::numeric_limits<int>::max()) {
        return multiplyWithEigen(gemm);
    }
    blas(kRowMajor, a.transposed ? kTransposed : kAsItIs, b.transposed ? kTransposed : kAsItIs, m, n, k, 1, a.data,
         a.rowStride, b.data, b.rowStride, accumulate ? 1 : 0, c.data, c.rowStride);
}

}  // namespace

template <typename T>
void multiply(const Gemm<T>& gemm) {
    if (gemm.m == 0 || gemm.n == 0) return;
    const bool byRows = gemm.m > gemm.n;
    const std::int64_t length = byRows ? gemm.m : gemm.n;
    const double multiplyAdds = static_cast<double>(gemm.m) * gemm.n * gemm.k;
    const std::int64_t pieces = ThreadSettings::threads() * (1 + std::int64_t(multiplyAdds / kMostMultiplyAddsInPiece));
    const std::int64_t step = ((length + pieces - 1) / pieces + kPieceUnit - 1) / kPieceUnit * kPieceUnit;
    const std::int64_t cost = trafficOfMultiplyAdds(std::min(multiplyAdds / pieces, kMostMultiplyAddsInPiece));
    parallelFor((length + step - 1) / step, cost, [&](std::int64_t firstPiece, std::int64_t lastPiece) {
        const std::int64_t begin = firstPiece * step;
        Gemm<T> part = gemm;
        (byRows ? part.m : part.n) = std::min(lastPiece * step, length) - begin;
        if (byRows) {
            part.a.data += begin * (gemm.a.transposed ? 1 : gemm.a.rowStride);
            part.c.data += begin * gemm.c.rowStride;
        } else {
            part.b.data += begin * (gemm.b.transposed ? gemm.b.rowStride : 1);
            part.c.data += begin;
        }
        multiplyHere(part);
    });
}

template void multiply(const Gemm<float>&);
template void multiply(const Gemm<double>&);

std::string_view matrixLibrary() { return std::get<CblasGemm<float>>(openBlas()) ? "OpenBLAS" : "Eigen"; }

}  // namespace kernelscope::kernels
