#pragma once

#include <string>
#include <vector>

#include "engine/analysis/findings.h"

namespace kernelscope {

/// A real runtime could tell what becomes of the graph, but none has.
bool lacksRuntime(const Analysis& analysis);
/// The framework, its release and the device, in the user's words: `Some Runtime 1.22 on CUDA`.
std::string targetTextOf(const Analysis& analysis);
/// Whether the graph runs on that target, its worst trouble, and what is unknown. The terminal, the window and every
/// report start with it.
std::string verdictOf(const Analysis& analysis, const std::vector<Finding>& findings);
/// `266 nodes, 202 conversions of about 65 MB; predicted`.
std::string costTextOf(const Finding& finding);

}  // namespace kernelscope
