#pragma once

#include <string>

#include "engine/analysis/analysis.h"

namespace kernelscope {

/// Agreement with what a dump or log recorded, or the difference and its likely cause. Empty without a record.
std::string explainRecord(const Analysis& analysis, NodeId op);

}  // namespace kernelscope
