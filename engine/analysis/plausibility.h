#pragma once

#include "engine/analysis/analysis.h"

/// For what a user types. Each throws `Error` with the reason.
namespace kernelscope {

/// A shape that is too large, that a weight's values do not fill, or that the op cannot give.
void refuseImpossibleShape(const Analysis& analysis, Value value, const Shape& shape);
/// A format that the target's framework lacks, or in which no tensor of that shape can lie.
void refuseImpossibleFormat(const Analysis& analysis, Port port, const Shape& shape = Shape::unranked());

}  // namespace kernelscope
