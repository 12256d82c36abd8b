#include <Eigen/Core>

#include "kernels/cast/half_rows.h"

namespace kernelscope::kernels {
namespace {

template <typename Half>
void widen(const std::uint16_t* from, float* to, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) to[i] = static_cast<float>(Eigen::numext::bit_cast<Half>(from[i]));
}

template <typename Half>
void narrow(const float* from, std::uint16_t* to, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) to[i] = Eigen::numext::bit_cast<std::uint16_t>(Half(from[i]));
}

}  // namespace

float floatOfHalf(std::uint16_t bits) { return static_cast<float>(Eigen::numext::bit_cast<Eigen::half>(bits)); }

std::uint16_t halfOfFloat(float value) { return Eigen::numext::bit_cast<std::uint16_t>(Eigen::half(value)); }

HalfRows scalarFloat16Rows() { return {widen<Eigen::half>, narrow<Eigen::half>}; }

HalfRows scalarBFloat16Rows() { return {widen<Eigen::bfloat16>, narrow<Eigen::bfloat16>}; }

}  // namespace kernelscope::kernels
