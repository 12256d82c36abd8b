#include "engine/precision/search.h"

#include <algorithm>
#include <map>
#include <utility>

namespace kernelscope::precision {
namespace {

constexpr std::size_t kStretches = 16;
// The bound is on work and not on time, so that every machine gives the same model.
constexpr double kMostWork = 2e10, kWorkOfAnOp = 2000, kProductsPerUnit = 40;
constexpr std::size_t kFewestTrials = 64, kMostTrials = 600;

WideSet with(WideSet wide, std::span<const NodeId> ops, bool state) {
    for (const NodeId op : ops) wide[indexOf(op)] = state;
    return wide;
}

/// Roughly, the elements that it writes.
double workOf(const FloatGraph& floats, const Ranges& ranges, NodeId op) {
    const auto products = static_cast<double>(sumLengthOf(floats, ranges, op));
    return kWorkOfAnOp + static_cast<double>(ranges.of({op}).elements) * (1 + products / kProductsPerUnit);
}

}  // namespace

std::int64_t sumLengthOf(const FloatGraph& floats, const Ranges& ranges, NodeId op) {
    const std::vector<Value>& inputs = floats.graph()[op].inputs;
    const NumericRole role = floats.roleOf(op);
    const std::size_t operand = role == NumericRole::Convolves ? 1 : 0;
    if (operand >= inputs.size()) return 0;
    const Range& range = ranges.of(inputs[operand]);
    if (range.elements == 0 || range.shape.rank() == 0) return 0;
    if (role == NumericRole::Sums) return range.elements / std::max<std::int64_t>(ranges.of({op}).elements, 1);
    if (role == NumericRole::Multiplies) return range.shape.dims.back();
    return role == NumericRole::Convolves ? range.elements / range.shape[0] : 0;
}

Search::Search(const FloatGraph& floats, Trials& trials, std::vector<PrecisionTrial>& log, Progress& progress)
    : m_floats(floats), m_trials(trials), m_log(log), m_progress(progress) {
    double work = 1;
    for (const NodeId op : floats.order()) work += workOf(floats, trials.ranges(), op);
    work *= static_cast<double>(trials.truth().size());
    m_mostTrials = std::clamp(static_cast<std::size_t>(kMostWork / work), kFewestTrials, kMostTrials);
}

Outcome Search::run(const WideSet& wide) {
    m_progress.step("Trying which ops can be narrow", std::min(m_log.size(), m_mostTrials), m_mostTrials);
    const Outcome outcome = m_trials.run(wide);
    m_log.push_back({m_floats.countOf(wide), outcome.error});
    return outcome;
}

/// One op alone gains nothing by being wide, since its neighbours round its ports. So stretches of them are measured:
/// each by the error that it makes when only it is narrow.
std::vector<Search::Group> Search::worstFirst(const WideSet& widest, std::span<const NodeId> free) {
    const std::size_t count = std::min(kStretches, free.size());
    std::multimap<double, Group, std::greater<>> ranked;
    // From the last, so that each run reuses the one before it.
    for (std::size_t index = count; index-- > 0;) {
        const Group group(free.begin() + index * free.size() / count, free.begin() + (index + 1) * free.size() / count);
        ranked.emplace(run(with(widest, group, false)).meanSquare, group);
    }
    std::vector<Group> groups;
    for (auto& [error, group] : ranked) groups.push_back(std::move(group));
    return groups;
}

bool Search::release(std::span<const NodeId> ops) {
    const WideSet narrower = with(m_wide, ops, false);
    if (narrower == m_wide) return true;
    m_stoppedEarly = m_log.size() >= m_mostTrials;
    if (m_stoppedEarly || run(narrower).error > m_goal) return false;
    m_wide = narrower;
    return true;
}

/// Ops of one type tend to be alike in what they need. The costliest come first, since they gain most by being narrow.
void Search::releaseByOpType(std::span<const NodeId> free) {
    std::map<std::string_view, std::pair<double, Group>> types;
    for (const NodeId op : free) {
        if (!m_wide[indexOf(op)]) continue;
        auto& [work, ops] = types[m_floats.graph()[op].op.view()];
        work += workOf(m_floats, m_trials.ranges(), op);
        ops.push_back(op);
    }
    std::multimap<double, const Group*, std::greater<>> ranked;
    for (const auto& [type, entry] : types) ranked.emplace(entry.first, &entry.second);
    for (const auto& [work, ops] : ranked) release(*ops);
}

/// Large groups first, so that the bound cuts off only the small gains.
void Search::releaseByHalves(std::vector<Group> groups) {
    for (std::size_t next = 0; next < groups.size() && !m_stoppedEarly; ++next) {
        Group group = std::move(groups[next]);
        std::erase_if(group, [this](NodeId op) { return !m_wide[indexOf(op)]; });
        if (release(group) || group.size() == 1) continue;
        const auto middle = group.begin() + std::ssize(group) / 2;
        groups.emplace_back(middle, group.end());
        groups.emplace_back(group.begin(), middle);
    }
}

WideSet Search::widenUntil(double goal, WideSet wide, std::span<const NodeId> free) {
    constexpr double kNearEnough = 1.1;
    const double first = run(wide).error;
    if (first <= goal || free.empty()) return wide;
    const WideSet widest = with(wide, free, true);
    const double least = run(widest).error;
    m_goal = least <= goal ? goal : kNearEnough * least;
    if (first <= m_goal) return wide;

    std::vector<Group> groups = worstFirst(widest, free);
    const auto widened = [&](std::size_t count) {
        WideSet result = wide;
        for (const Group& group : std::span(groups).first(count)) result = with(std::move(result), group, true);
        return result;
    };
    std::size_t tooFew = 0, enough = groups.size();
    while (tooFew + 1 < enough) {
        const std::size_t middle = (tooFew + enough) / 2;
        (run(widened(middle)).error <= m_goal ? enough : tooFew) = middle;
    }
    m_wide = widened(enough);
    groups.resize(enough);
    std::ranges::reverse(groups);
    releaseByOpType(free);
    // What was needed beside one group may be spare once another has gone.
    for (WideSet before; !m_stoppedEarly && std::exchange(before, m_wide) != m_wide;) releaseByHalves(groups);
    return m_wide;
}

}  // namespace kernelscope::precision
