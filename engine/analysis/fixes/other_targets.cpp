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
        return std::ranges::count(problem.reasons, cure.rule, &Reason::rule) > 0;
    });
}

}  // namespace

std::vector<Fix> findOtherTargets(const Analysis& analysis, const Problem& problem, Progress& progress) {
    std::vector<Fix> found;
    for (const Reason& cure : problem.reasons) {
        std::optional<OtherTarget> other = analysis.policy->targetThatCures(cure, *analysis.document);
        if (!other) continue;
        Document changed = retarget(*analysis.document, {.registry = other->registry, .options = other->options});
        // The runtime at hand is another one, or would be given a model that is not converted.
        if (!other->isInModel) changed = withSessionRequest(std::move(changed), {});
        const auto result = analyse(std::make_shared<const Document>(std::move(changed)), progress);
        const bool mends = other->isInModel
                               ? !stillCallsFor(cure, *result)
                               : !result->summary.fails() && result->summary.unknown <= analysis.summary.unknown;
        if (!mends) continue;
        found.push_back({.title = std::move(other->title),
                         .problem = problem.title,
                         .risk = std::move(other->risk),
                         .code = std::move(other->code),
                         .optional = !other->isInModel,
                         .edits = {edit::SetTarget{result->document->target}},
                         .effect = diff(analysis, *result),
                         .result = result,
                         .whereRun = std::move(other->whereRun),
                         .isAlternative = !other->isInModel,
                         .hasOwnLines = true});
    }
    return found;
}

}  // namespace kernelscope::fixes
