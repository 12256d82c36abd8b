#pragma once

#include "engine/selection/policy.h"

namespace kernelscope::pytorch {

Reason cureByAutocast(DType low);
Reason cureByFallback(Symbol device);
Reason cureByChangingAttention(Symbol wins, std::string steps, std::string code);
std::optional<OtherTarget> targetFor(const Reason& cure, const Document& document);

}  // namespace kernelscope::pytorch
