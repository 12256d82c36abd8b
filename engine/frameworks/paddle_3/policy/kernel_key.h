#pragma once

#include <optional>

#include "engine/selection/policy.h"

namespace kernelscope::paddle3 {

/// The hint that lists, for each input, whether it lies on the GPU.
inline constexpr std::string_view kOnGpu = "on_gpu";

/// What the op's row and its inputs give, before any kernel is looked at.
struct KernelKey {
    Symbol backend, layout;
    DType dtype = DType::Unknown;
    std::optional<std::size_t> decidingInput;
    std::optional<Reason> whyDType;
};

KernelKey keyOf(const Query& query, const Json& row, const Setting& setting);
bool runsOnGpu(const Json& options);

}  // namespace kernelscope::paddle3
