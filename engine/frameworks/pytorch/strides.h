#pragma once

#include <span>
#include <vector>

#include "engine/base/json.h"
#include "kernels/tensor/symbol.h"

namespace kernelscope::pytorch {

/// How one input lies in memory.
struct Strides {
    std::vector<std::int64_t> steps;
    std::int64_t offset = 0;
};

/// Adds the attributes that the rules of attention and convolution read, where they are not the usual ones.
void describeStrides(Symbol op, std::span<const Strides> inputs, Json& attributes);

}  // namespace kernelscope::pytorch
