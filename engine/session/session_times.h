#pragma once

#include "engine/analysis/analysis.h"
#include "engine/records/profile_rows.h"
#include "engine/session/session.h"

namespace kernelscope {

/// A profile's rows, joined to a session's nodes.
struct SessionTimes {
    std::vector<std::optional<double>> microseconds;  ///< by id in the session's graph
    double total = 0, unjoined = 0;
    std::size_t unjoinedRows = 0;
};

SessionTimes joinTimes(const std::vector<ProfileRow>& rows, const Session& session, const Graph& written);
/// Joins the document's profile again, through the session. A launch's time counts for its chief.
void joinProfileThroughSession(Analysis& analysis);

}  // namespace kernelscope
