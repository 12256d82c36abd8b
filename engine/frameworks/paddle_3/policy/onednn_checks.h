#pragma once

#include <optional>

#include "engine/selection/policy.h"

namespace kernelscope::paddle3 {

/// What a mixed op decides at its first run.
struct LateCheck {
    std::optional<Reason> refusal;
    std::optional<Reason> assumption;
};
LateCheck lateCheckOf(const Query& query, DType dtype);

/// Why an op that was lowered to oneDNN throws, if it does. `row` is its row of the op table.
std::optional<Reason> failureOnOneDnn(const Query& query, const Json& row);

Reason cureByTurningOneDnnOff();
Reason cureByTurningOneDnnOn(DType dtype);
std::optional<OtherTarget> targetFor(const Reason& cure);

}  // namespace kernelscope::paddle3
