#pragma once

#include "engine/analysis/analysis.h"
#include "engine/selection/execution.h"

/// The parts of the JSON report that tell what runs.
namespace kernelscope {

/// The selection whose launches the report lists: what was recorded, else what is predicted.
const Selection& executedSelectionOf(const Analysis& analysis);
/// One entry of `executed`.
void appendLaunch(const Analysis& analysis, LaunchId id, const Launch& launch, std::string& line);
/// Null without a session.
Json sessionJson(const Analysis& analysis);

}  // namespace kernelscope
