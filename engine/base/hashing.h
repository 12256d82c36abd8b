#pragma once

#include <cstddef>

namespace kernelscope {

constexpr std::size_t mixHash(std::size_t seed, std::size_t value) {
    const std::size_t mixed = (seed ^ value) * 0x9E3779B97F4A7C15ULL + 1;
    return mixed ^ (mixed >> 32);
}

}  // namespace kernelscope
