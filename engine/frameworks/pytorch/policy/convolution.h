#pragma once

#include "engine/frameworks/pytorch/policy/options.h"
#include "engine/selection/trace.h"

namespace kernelscope::pytorch {

bool isConvolution(const Query& query, const Options& options);
/// Adds the backends as candidates, and the verdict. `ports` are the call's, after autocast.
void chooseConvolution(const Query& query, const Kernel& ports, const Options& options, Trace& trace);

}  // namespace kernelscope::pytorch
