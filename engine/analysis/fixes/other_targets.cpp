// Another release, opset or provider may mend a model that stays as it is.
#include "engine/analysis/fixes/judging.h"
#include "engine/catalog.h"
#include "engine/retarget.h"
#include "engine/session/session_request.h"

namespace kernelscope::fixes {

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
                               ? helps(problem, analysis, *result)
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
