#pragma once

#include <iosfwd>

#include "engine/analysis/optimum.h"

namespace kernelscope {

/// The costs by scope, and the gap between the framework's choice and the best one found.
void writeCostsAsText(const Analysis& analysis, const Optimum& optimum, std::ostream& out);
void writeCostsAsJson(const Analysis& analysis, const Optimum& optimum, std::ostream& out);

}  // namespace kernelscope
