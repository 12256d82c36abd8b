#pragma once

#include <cstdint>

// The three functions that take most of a transformer's time after its matrix products. For `float` they are Eigen's
// vectorised ones, within a few units in the last place of the C library's.
namespace kernelscope::kernels {

// For these, `x` may be `result`.
void erfRow(const float* x, float* result, std::int64_t count);
void erfRow(const double* x, double* result, std::int64_t count);
void tanhRow(const float* x, float* result, std::int64_t count);
void tanhRow(const double* x, double* result, std::int64_t count);

/// e^(x - largest), where `largest` is at least every x. For `float`, what would be subnormal is 0.
void shiftedExpRow(const float* x, float largest, float* result, std::int64_t count);
void shiftedExpRow(const double* x, double largest, double* result, std::int64_t count);

}  // namespace kernelscope::kernels
