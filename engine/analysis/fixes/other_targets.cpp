// Another release, opset or provider may mend a model that stays as it is.
#include <algorithm>

#include "engine/analysis/fixes/proposal.h"
#include "engine/catalog.h"
#include "engine/retarget.h"
#include "engine/session/session_request.h"

namespace kernelscope::fixes {
namespace {

/// Counts do not tell: once the model is read at all, the same nodes may fail for causes of their own.
bool stillCallsFor(const Reason& cure, const Analysis& analysis) {
    return std::ranges::any_of(findProblems(analysis), [&cure](const Problem& problem) {
        return std::ranges::count(problem.reasons, identityOf(cure), identityOf) > 0;
    });
}

bool isBetter(ProblemKind kind, const Summary& before, const Summary& after) {
    if (after.unknown > before.unknown) return false;
    if (kind == ProblemKind::NoKernel) return !after.fails();
    if (after.count(Status::Unmatched) > before.count(Status::Unmatched)) return false;
    if (kind == ProblemKind::FellBack) return after.fellBack < before.fellBack;
    return after.count(Status::Reduced) < before.count(Status::Reduced) && after.fellBack <= before.fellBack;
}

/// A recorded trouble that our rules give too is one of the old target. Stating an op anew sets its record aside.
std::vector<Edit> forgettingRecords(const Analysis& analysis, const Problem& problem) {
    const Graph& written = analysis.document->graph;
    std::vector<Edit> edits;
    for (const NodeId op : problem.nodes) {
        if (written.contains(op) && !written[op].pin && analysis.agreesWithRecord(op) == true)
            edits.emplace_back(edit::SetOp{op, written[op].op});
    }
    return edits;
}

}  // namespace

bool anotherTargetMayMend(ProblemKind kind) {
    return kind == ProblemKind::NoKernel || kind == ProblemKind::FellBack || kind == ProblemKind::LostPrecision;
}

std::vector<Fix> findOtherTargets(const Analysis& analysis, const Problem& problem, Progress& progress) {
    std::vector<Fix> found;
    for (const Reason& cure : problem.reasons) {
        std::optional<OtherTarget> other = analysis.policy->targetThatCures(cure, *analysis.document);
        if (!other) continue;
        Document changed = retarget(*analysis.document, {.registry = other->registry, .options = other->options});
        std::vector<Edit> edits = forgettingRecords(analysis, problem);
        if (!edits.empty()) changed = applyEdits(changed, edits, analysis.policy->info().dialect);
        // The runtime at hand is another one, or would be given a model that is not converted.
        if (!other->isInModel) changed = withSessionRequest(std::move(changed), {});
        const auto result = analyse(std::make_shared<const Document>(std::move(changed)), progress);
        const bool mends = other->isInModel ? !stillCallsFor(cure, *result)
                                            : isBetter(problem.kind, analysis.summary, result->summary);
        if (!mends) continue;
        edits.emplace_back(edit::SetTarget{result->document->target});
        found.push_back({.title = std::move(other->title),
                         .problem = problem.title,
                         .risk = std::move(other->risk),
                         .code = std::move(other->code),
                         .optional = !other->isInModel,
                         .edits = std::move(edits),
                         .effect = diff(analysis, *result),
                         .result = result,
                         .whereRun = std::move(other->whereRun),
                         .isAlternative = !other->isInModel,
                         .hasOwnLines = true});
    }
    return found;
}

}  // namespace kernelscope::fixes
