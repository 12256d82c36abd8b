#pragma once

#include "engine/analysis/analysis.h"
#include "engine/session/session.h"

namespace kernelscope {

/// Puts what the analysis's session did in the place of what our rules predicted: each op's verdict, the conversions
/// and the launches. A prediction that the session bears out stays, since it tells why.
void overruleBySession(Analysis& analysis, Progress& progress);

/// Launch k of the analysis's `Execution` is op k of its session's graph.
NodeId sessionNodeOf(const Session& session, LaunchId launch);

}  // namespace kernelscope
