#pragma once

#include <array>
#include <optional>
#include <vector>

#include "engine/frameworks/pytorch/policy/options.h"
#include "engine/selection/trace.h"

namespace kernelscope::pytorch {

inline const Symbol kFlash{"FLASH"}, kEfficient{"EFFICIENT"}, kCudnn{"CUDNN"}, kMath{"MATH"};

/// All that the choice of a backend for scaled_dot_product_attention hangs on.
struct AttentionCall {
    DType dtype = DType::Unknown;
    Shape query, key, value;
    std::optional<Shape> mask;
    double dropout = 0;
    bool isCausal = false, groupsHeads = false, maskNeedsGradient = false;
    std::array<std::int64_t, 4> lastStrides{1, 1, 1, 1};  ///< the mask's is the fourth
    std::array<std::int64_t, 3> storageOffsets{};
};

/// In the order in which PyTorch asks them.
std::vector<Symbol> attentionBackends(const Options& options);
/// The first check that the call fails.
std::optional<Reason> refusalBy(Symbol backend, const AttentionCall& call, const Options& options);
/// Empty if all refuse.
Symbol chosenBackend(const AttentionCall& call, const Options& options);
/// Negative axes count from the end. 1 where the shape has no such axis.
Dim sizeAt(const Shape& shape, int axis);

}  // namespace kernelscope::pytorch
