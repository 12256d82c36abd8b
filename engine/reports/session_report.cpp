#include "engine/reports/session_report.h"

#include <algorithm>

#include "engine/session/overruling.h"

namespace kernelscope {
namespace {

Json detailsOf(const Analysis& analysis, NodeId id) {
    const Session& session = *analysis.session;
    const Descent& descent = session.lineage.of(id);
    Json details;
    if (const Symbol domain = session.graph[id].domain; !domain.empty()) details.set("domain", domain.view());
    if (descent.inserted)
        details.set("serves", analysis.graph[descent.chief].name).set("why", toJson(session[id].whyInserted));
    std::vector<std::string> optimisers = session[id].optimisers;
    for (const NodeId op : descent.standsFor) {
        for (const std::string& name : session.optimisersOfOp[indexOf(op)]) {
            if (std::ranges::count(optimisers, name) == 0) optimisers.push_back(name);
        }
    }
    std::ranges::stable_sort(optimisers, {}, [&session](const std::string& name) {
        // A rule is not in the log, but runs before all that are.
        const auto logged = std::ranges::find(session.optimisers, name);
        return logged == session.optimisers.end() ? -1 : logged - session.optimisers.begin();
    });
    if (!optimisers.empty()) details.set("optimisers", Json::arrayOf(optimisers));
    if (session[id].partition > 0) details.set("partition", session[id].partition);
    if (session[id].backendIsAssumed) details.set("backend_assumed", true);
    if (!analysis.launchTimes.empty() && analysis.launchTimes[indexOf(id)])
        details.set("microseconds", *analysis.launchTimes[indexOf(id)]);
    return details;
}

}  // namespace

const Selection& executedSelectionOf(const Analysis& analysis) {
    return analysis.recordedRun && !analysis.rewrites.isWhole ? *analysis.recordedRun : analysis;
}

void appendLaunch(const Analysis& analysis, LaunchId id, const Launch& launch, std::string& line) {
    appendJsonString(line += "{\"name\": ", launch.name);
    appendJsonString(line += ", \"op\": ", launch.op.view());
    (launch.backend.empty() ? Json() : Json(launch.backend.view())).dumpTo(line += ", \"backend\": ");
    line += ", \"stands_for\": [";
    for (const NodeId op : launch.standsFor)
        appendJsonString(line += line.ends_with('[') ? "" : ", ", analysis.graph[op].name);
    line += ']';
    if (Execution(executedSelectionOf(analysis)).insertionAt(id).conversion) line += ", \"inserted\": true";
    if (analysis.rewrites.isWhole) {
        const Json details = detailsOf(analysis, sessionNodeOf(*analysis.session, id));
        for (const JsonMember& detail : details.members())
            detail.value.dumpTo(((line += ", \"") += detail.key) += "\": ");
    }
    line += '}';
}

Json sessionJson(const Analysis& analysis) {
    const Session* session = analysis.session.get();
    if (!session) return {};
    Json json;
    json.set("origin", session->origin).set("loads", !session->failure);
    if (session->failure) json.set("error", session->failure->message);
    return json.set("optimisers", Json::arrayOf(session->optimisers));
}

}  // namespace kernelscope
