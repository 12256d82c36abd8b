// A function's nodes are mended as a graph of their own. The call then gets a copy of the function, since other calls
// may have other dtypes.
#include <algorithm>

#include "engine/analysis/fixes/judging.h"
#include "engine/analysis/fixes/planner.h"
#include "engine/base/text.h"
#include "engine/writers/model_writer.h"

namespace kernelscope::fixes {

std::optional<Proposal> proposeInBodies(const Analysis& analysis, const Graph& typed, const Problem& problem,
                                        Progress& progress) {
    const Document& document = *analysis.document;
    if (problem.kind != ProblemKind::NoKernel || !writerFor(document)) return std::nullopt;
    Proposal proposal;
    for (const NodeId op : problem.nodes) {
        const Node& call = typed[op];
        if (!call.body) continue;
        const Document alone{
            .graph = *call.body, .target = document.target, .kernels = document.kernels, .dialect = document.dialect};
        const auto inside = tryDocument(analysis, alone, progress);
        // Recurses as deep as functions nest, which the readers bound.
        const Plan plan = searchForFixes(*inside, {.onlyFailures = true}, progress);
        if (plan.fixes.empty()) continue;
        const Analysis& mended = *plan.fixes.back().result;
        if (mended.summary.fails() || changesInterface(inside->graph, mended.graph)) continue;
        if (proposal.edits.empty())
            proposal.title = fmt::format("In the function {}: {}", call.op, plan.fixes.front().title);
        proposal.edits.emplace_back(
            edit::SetOp{op, Symbol(call.op.str() + "_mended"), std::make_shared<const Graph>(mended.document->graph)});
        std::ranges::copy(plan.changes, std::back_inserter(proposal.changes));
    }
    return proposal.edits.empty() ? std::nullopt : std::optional(std::move(proposal));
}

}  // namespace kernelscope::fixes
