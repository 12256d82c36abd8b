// Fixes for the findings that only a session shows. The runtime is asked again about each.
#include <algorithm>

#include "engine/session/runtime.h"
#include "engine/session/verdicts.h"

namespace kernelscope::fixes {
namespace {

bool eases(const Problem& problem, const Analysis& after) {
    if (problem.nodes.empty()) return !after.summary.fails();
    return std::ranges::any_of(problem.nodes, [&](NodeId op) {
        const Trace& trace = after.trace(op);
        if (problem.kind == ProblemKind::FellBack) return !trace.verdict.fellBack;
        return problem.kind == ProblemKind::Warning ? trace.warnings.empty() : trace.verdict.status == Status::Exact;
    });
}

/// The kinds of kernel that only the second session has.
std::string gainOf(const Session& before, const Session& after) {
    std::set<Symbol> old;
    for (const NodeId id : before.graph.ops()) old.insert(before.graph[id].op);
    std::vector<NodeId> gained = after.graph.ops();
    std::erase_if(gained, [&](NodeId id) { return old.contains(after.graph[id].op); });
    return gained.empty() || before.failure ? "" : "now with " + sessions::opsText(after.graph, gained);
}

}  // namespace

std::optional<Fix> findFixInSession(const Analysis& analysis, const Problem& problem, Progress& progress) {
    for (Proposal& proposal : runtimeFor(*analysis.document)->propose(analysis, problem)) {
        Document changed = applyEdits(*analysis.document, proposal.edits, analysis.policy->info().dialect);
        if (proposal.request) changed.sessionRequest = proposal.request;
        Fix fix{.title = std::move(proposal.title),
                .problem = problem.title,
                .risk = std::move(proposal.risk),
                .code = std::move(proposal.code),
                .optional = proposal.optional,
                .edits = std::move(proposal.edits),
                .whereRun = std::move(proposal.whereRun),
                .hasOwnLines = true};
        if (!analysis.session->canBeAskedAgain) {
            fix.optional = true;
            fix.checked = false;
            fix.effect = diff(analysis, analysis);
            fix.result = tryDocument(analysis, withSessionRequest(changed, {}), progress);
            return fix;
        }
        fix.result = tryDocument(analysis, changed, progress);
        if (doesHarm(analysis, *fix.result) || !eases(problem, *fix.result)) continue;
        // A session's conversions are among its kernels, so one count holds what it gains and what it pays.
        const Summary &old = analysis.summary, &now = fix.result->summary;
        if (!old.fails() && (now.launches > old.launches || now.copies > old.copies)) continue;
        fix.effect = diff(analysis, *fix.result);
        fix.gain = gainOf(*analysis.session, *fix.result->session);
        return fix;
    }
    return std::nullopt;
}

}  // namespace kernelscope::fixes
