#include "kernels/elementwise/vector_math.h"

#include <Eigen/Core>
#include <cmath>
#include <unsupported/Eigen/SpecialFunctions>

namespace kernelscope::kernels {
namespace {

using Floats = Eigen::Map<Eigen::ArrayXf>;
using ConstFloats = Eigen::Map<const Eigen::ArrayXf>;

// e to this power is just above the smallest normal float. Subnormals would be slow, and masked logits are common.
constexpr float kLowestExponent = -87;

}  // namespace

void erfRow(const float* x, float* result, std::int64_t count) { Floats(result, count) = ConstFloats(x, count).erf(); }

void erfRow(const double* x, double* result, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) result[i] = std::erf(x[i]);
}

void tanhRow(const float* x, float* result, std::int64_t count) {
    Floats(result, count) = ConstFloats(x, count).tanh();
}

void tanhRow(const double* x, double* result, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) result[i] = std::tanh(x[i]);
}

void shiftedExpRow(const float* x, float largest, float* result, std::int64_t count) {
    Floats(result, count) = (ConstFloats(x, count) - largest).max(kLowestExponent).exp();
    for (std::int64_t i = 0; i < count; ++i) {
        const float exponent = x[i] - largest;
        const float power = result[i];
        const float lost = exponent < kLowestExponent ? 0 : exponent;  // or NaN
        result[i] = exponent >= kLowestExponent ? power : lost;
    }
}

void shiftedExpRow(const double* x, double largest, double* result, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) result[i] = std::exp(x[i] - largest);
}

}  // namespace kernelscope::kernels
