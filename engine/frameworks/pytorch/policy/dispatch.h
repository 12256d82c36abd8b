#pragma once

#include "engine/selection/policy.h"

namespace kernelscope::pytorch {

/// The hint that is set where an input's dtype is not the one that the graph states.
inline constexpr std::string_view kInputsMoved = "inputs_moved";
/// The hint for an op that runs only if its branch is taken.
inline constexpr std::string_view kInSubgraph = "in_subgraph";
/// The fact that names the two inputs whose dtypes clash.
inline constexpr std::string_view kClashing = "clashing_inputs";
/// The fact that is false where the kernel's ports differ from its inputs without a cast.
inline constexpr std::string_view kInsertsCasts = "inserts_casts";

/// One call's way: autocast, the operands, a kernel for the device, and the dtype.
Trace dispatch(const Query& query, const Setting& setting);

}  // namespace kernelscope::pytorch
