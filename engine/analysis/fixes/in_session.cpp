// Fixes for the findings that only a session shows. The runtime is asked again about each.
#include <algorithm>

#include "engine/session/runtime.h"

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
                .whereRun = std::move(proposal.whereRun)};
        if (!analysis.session->canBeAskedAgain) {
            fix.optional = true;
            fix.checked = false;
            fix.effect = diff(analysis, analysis);
            fix.result = tryDocument(analysis, withSessionRequest(changed, {}), progress);
            return fix;
        }
        fix.result = tryDocument(analysis, changed, progress);
        if (doesHarm(analysis, *fix.result) || !eases(problem, *fix.result)) continue;
        fix.effect = diff(analysis, *fix.result);
        return fix;
    }
    return std::nullopt;
}

}  // namespace kernelscope::fixes
