#pragma once

#include "engine/selection/policy.h"

namespace kernelscope::cann {

/// The engine, then the row by dtype and by format, then what a neighbour's format made of it.
Trace chooseKernel(const Query& query, const Setting& setting);

}  // namespace kernelscope::cann
