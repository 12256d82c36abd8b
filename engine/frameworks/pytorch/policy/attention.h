#pragma once

#include <span>

#include "engine/frameworks/pytorch/policy/options.h"
#include "engine/selection/trace.h"

namespace kernelscope::pytorch {

bool isAttention(Symbol op, const Options& options);
/// Adds the backends as candidates, and the verdict. `ports` are the call's, after autocast.
void chooseAttention(const Query& query, const Kernel& ports, const Options& options, Trace& trace);

}  // namespace kernelscope::pytorch
