#pragma once

#include <optional>

#include "engine/selection/trace.h"

namespace kernelscope::pytorch {

/// For an op that takes a dtype only on one of its ways: whether these arguments lead there, where we know.
std::optional<bool> takesLenientWay(const Query& query);
/// Arithmetic lets a number become infinite in `dtype`. What fills or bounds a tensor does not.
std::optional<Reason> refusalOfNumber(const Query& query, DType dtype);

}  // namespace kernelscope::pytorch
