#pragma once

#include <string>
#include <vector>

#include "engine/frameworks/pytorch/policy/attention_call.h"

namespace kernelscope::pytorch {

/// A change to the call, which wins a faster backend.
struct AttentionChange {
    Symbol wins;
    AttentionCall call;  ///< as it is afterwards
    std::string words;
    std::string code;  ///< lines on `q`, `k`, `v`, `mask` and `options`, the call's keyword arguments
};

/// The cheapest set of steps after which a better backend than `now` takes the call. A step that keeps the result
/// costs less than one that changes it.
std::optional<AttentionChange> smallestChange(const AttentionCall& call, Symbol now, const Options& options);

}  // namespace kernelscope::pytorch
