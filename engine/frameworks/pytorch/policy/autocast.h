#pragma once

#include <vector>

#include "engine/frameworks/pytorch/overload.h"
#include "engine/frameworks/pytorch/policy/options.h"
#include "engine/selection/trace.h"

namespace kernelscope::pytorch {

/// What autocast does to one call.
struct Autocast {
    std::vector<TensorType> inputs;  ///< as the op gets them; Blank where absent
    Status status = Status::Exact;
    std::optional<Reason> why;  ///< what it changes, or why it throws
    std::optional<Reason> note, assumption;
    bool isConsulted = false;
    bool insertsCasts = true;  ///< some ops are only asked for a float32 result
};

Autocast autocastOf(const Query& query, const Overload& overload, const Options& options);

}  // namespace kernelscope::pytorch
