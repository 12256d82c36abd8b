#include "engine/session/session_times.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "engine/base/text.h"

namespace kernelscope {
namespace {

/// A profile calls a node without a name by its op and its number. The model's own nodes keep their numbers.
NodeId unnamedLaunchOf(NodeId written, const ProfileRow& row, const Session& session) {
    if (written == NodeId::None) return NodeId::None;
    // Which of two twins is left may differ from one session to the next.
    const Fate& fate = session.lineage.fateOf(written);
    for (const NodeId launch : (fate.kind == Fate::Kind::Merged ? session.lineage.fateOf(fate.twin) : fate).launches) {
        if (session.lineage.of(launch).unnamed && session.graph[launch].op == row.op) return launch;
    }
    return NodeId::None;
}

/// The rest of the unnamed nodes run in the order in which they were saved.
void joinInOrder(const std::vector<ProfileRow>& rows, const Session& session, std::vector<NodeId>& launches) {
    std::vector<bool> isJoined(session.graph.idLimit());
    std::map<std::string_view, std::pair<std::vector<std::size_t>, std::vector<NodeId>>> leftByOp;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        if (launches[row] != NodeId::None) isJoined[indexOf(launches[row])] = true;
        const bool isUnnamed =
            rows[row].index && rows[row].name == fmt::format("{}_{}", rows[row].op, *rows[row].index);
        if (launches[row] == NodeId::None && isUnnamed) leftByOp[rows[row].op].first.push_back(row);
    }
    for (const NodeId id : session.graph.ops()) {
        if (session.lineage.of(id).unnamed && !isJoined[indexOf(id)])
            leftByOp[session.graph[id].op.view()].second.push_back(id);
    }
    for (const auto& [op, left] : leftByOp) {
        if (left.first.size() != left.second.size()) continue;
        for (std::size_t index = 0; index < left.first.size(); ++index)
            launches[left.first[index]] = left.second[index];
    }
}

}  // namespace

SessionTimes joinTimes(const std::vector<ProfileRow>& rows, const Session& session, const Graph& written) {
    std::unordered_map<std::string_view, NodeId> byName;
    for (const NodeId id : session.graph.ops()) {
        if (!session.lineage.of(id).unnamed) byName.emplace(session.graph[id].name, id);
    }
    std::vector<NodeId> launches = nodesOfRows(rows, written);
    for (std::size_t row = 0; row < rows.size(); ++row) {
        const auto named = byName.find(rows[row].name);
        const bool isNamed = named != byName.end() && session.graph[named->second].op == rows[row].op;
        launches[row] = isNamed ? named->second : unnamedLaunchOf(launches[row], rows[row], session);
    }
    joinInOrder(rows, session, launches);

    SessionTimes times{std::vector<std::optional<double>>(session.graph.idLimit())};
    for (std::size_t row = 0; row < rows.size(); ++row) {
        const double time = rows[row].microseconds.value_or(0);
        times.total += time;
        if (launches[row] == NodeId::None) {
            times.unjoined += time;
            ++times.unjoinedRows;
        } else {
            std::optional<double>& sum = times.microseconds[indexOf(launches[row])];
            sum = sum.value_or(0) + time;
        }
    }
    return times;
}

void joinProfileThroughSession(Analysis& analysis) {
    const Session& session = *analysis.session;
    const std::shared_ptr<const Profile> own = analysis.profile;
    if (!own || !own->rows || session.failure) return;
    SessionTimes times = joinTimes(*own->rows, session, analysis.graph);
    Profile profile{.origin = own->origin, .total = times.total, .rows = own->rows, .unjoined = times.unjoined};
    for (const NodeId id : session.graph.ops()) {
        const NodeId chief = session.lineage.of(id).chief;
        if (times.microseconds[indexOf(id)] && chief != NodeId::None)
            profile.microseconds[analysis.graph[chief].name] += *times.microseconds[indexOf(id)];
    }
    std::erase_if(analysis.warnings, [&own](const Diagnostic& warning) { return warning.cause == own->warning; });
    if (times.unjoinedRows > 0) {
        analysis.warnings.push_back(
            {.file = own->origin,
             .cause = fmt::format("{} of the profile's {} name no node of the session, and take {:.1f}% of the time",
                                  times.unjoinedRows, counted(own->rows->size(), "op"),
                                  times.total > 0 ? 100 * times.unjoined / times.total : 0),
             .hint = "The profile may be of another release, level, provider or processor."});
    }
    analysis.profile = std::make_shared<const Profile>(std::move(profile));
    analysis.launchTimes = std::move(times.microseconds);
}

}  // namespace kernelscope
