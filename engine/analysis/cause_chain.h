#pragma once

#include <string>
#include <vector>

#include "engine/analysis/analysis.h"

namespace kernelscope {

enum class Aspect : std::uint8_t { DType, Format };

struct CauseLink {
    Value value;
    std::string text;  ///< what this node did with the dtype or format
};

struct CauseChain {
    std::vector<CauseLink> links;  ///< from the value asked about up to where it began
    std::vector<NodeId> heirs;     ///< every op downstream of that origin that inherited it
};

/// Follows a value's device dtype or format upstream.
CauseChain causeChain(const Analysis& analysis, Value value, Aspect aspect);

}  // namespace kernelscope
