#pragma once

#include "engine/precision/precision.h"
#include "engine/precision/trials.h"

namespace kernelscope::precision {

/// Widens few of the ops that are free to be either, until the error is small enough.
class Search {
public:
    /// Every choice that is run is added to `log`.
    Search(const FloatGraph& floats, Trials& trials, std::vector<PrecisionTrial>& log, Progress& progress);

    Outcome run(const WideSet& wide);
    /// `free` is in running order. Where even all of them do not reach `goal`, it comes as near as they can.
    WideSet widenUntil(double goal, WideSet wide, std::span<const NodeId> free);
    /// The bound on its work ended it, so more ops may be wide than need be.
    bool stoppedEarly() const { return m_stoppedEarly; }

private:
    using Group = std::vector<NodeId>;

    std::vector<Group> worstFirst(const WideSet& widest, std::span<const NodeId> free);
    bool release(std::span<const NodeId> ops);
    void releaseByOpType(std::span<const NodeId> free);
    void releaseByHalves(std::vector<Group> groups);

    const FloatGraph& m_floats;
    Trials& m_trials;
    std::vector<PrecisionTrial>& m_log;
    Progress& m_progress;
    std::size_t m_mostTrials;
    double m_goal = 0;
    WideSet m_wide;  // it meets the goal
    bool m_stoppedEarly = false;
};

/// How many elements, or products, go into one element of the op's output.
std::int64_t sumLengthOf(const FloatGraph& floats, const Ranges& ranges, NodeId op);

}  // namespace kernelscope::precision
