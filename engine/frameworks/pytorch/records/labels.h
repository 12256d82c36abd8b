#pragma once

#include <string>
#include <vector>

#include "engine/registry/registry.h"

namespace kernelscope::pytorch {

/// One place where a kernel's refusal carries a label, as `addmm_cuda` in "addmm_cuda" not implemented for 'Long'.
struct LabelUse {
    const OpEntry* entry = nullptr;
    std::string_view slot;  ///< of the index, label or mask that is refused; empty for the operands
};

/// In the newest registry; the op that the label most likely means comes first.
std::vector<LabelUse> usesOf(std::string_view label);
/// Whether a call of `op` may end in the kernel of the op that a message names.
bool mayReach(std::string_view op, std::string_view spoken);

}  // namespace kernelscope::pytorch
