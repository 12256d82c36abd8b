#pragma once

#include "engine/analysis/analysis.h"

namespace kernelscope {

/// The framework's name for a port, from the model, the op's definition or the registry; empty if none has one.
std::string portNameOf(const Analysis& analysis, NodeId op, PortRef port);
/// `2`, `1e-12` or `[1, -1]` for a constant of a few elements that are at hand; else empty.
std::string valuesTextOf(const Node& source, std::int64_t mostElements);

}  // namespace kernelscope
