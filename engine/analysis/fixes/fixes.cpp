#include "engine/analysis/fixes.h"

#include <algorithm>
#include <set>

#include "engine/analysis/fixes/proposal.h"
#include "engine/analysis/pin_names.h"
#include "engine/framework.h"
#include "engine/graph/narrowing.h"
#include "engine/ops/inference.h"
#include "engine/session/consultation.h"

namespace kernelscope {
namespace {

using fixes::Loss;
using fixes::Proposal;

bool lacksKernel(const Analysis& analysis, NodeId op) { return isFailure(analysis.statusOf(op)); }

bool hasKernel(const Analysis& analysis, NodeId op) {
    return !lacksKernel(analysis, op) && analysis.statusOf(op) != Status::Unknown;
}

bool isNoAdvice(const Reason& warning) { return warning.rule->role != Rule::Role::Advice; }

bool helps(const Problem& problem, const Analysis& before, const Analysis& after) {
    const Summary &old = before.summary, &now = after.summary;
    const auto someNodeIs = [&](const auto& mended) {
        return std::ranges::any_of(problem.nodes, [&](NodeId op) { return !after.graph.contains(op) || mended(op); });
    };
    if (problem.kind == ProblemKind::NoKernel) return someNodeIs([&](NodeId op) { return hasKernel(after, op); });
    if (problem.kind == ProblemKind::FellBack) {
        return now.fellBack < old.fellBack && someNodeIs([&](NodeId op) { return !after.trace(op).verdict.fellBack; });
    }
    return now.fellBack <= old.fellBack && now.conversions() < old.conversions() &&
           now.convertedBytes <= old.convertedBytes;
}

// Smaller is better. Among equals the earlier proposal stays, and those at the cause come first.
auto meritOf(const Proposal& proposal, const Analysis& after) {
    const Summary& summary = after.summary;
    return std::tuple(summary.count(Status::Unmatched), proposal.loss() == Loss::Truncation, summary.fellBack,
                      proposal.loss(), after.graph.ops().size());
}

bool isMendable(ProblemKind kind) {
    return kind != ProblemKind::Unmapped && kind != ProblemKind::DiffersFromRecord && kind != ProblemKind::Warning &&
           kind != ProblemKind::Unknown;
}

}  // namespace

bool fixes::doesHarm(const Analysis& before, const Analysis& after) {
    if (before.session && !after.session) return true;
    if (after.summary.failedInSession && !before.summary.failedInSession) return true;
    std::size_t warnings = 0, oldWarnings = 0;
    for (const NodeId op : after.graph.ops()) {
        const bool existed = before.graph.contains(op) && !before.graph[op].isSource();
        if (lacksKernel(after, op) && !(existed && lacksKernel(before, op))) return true;
        if (!existed || lacksKernel(before, op)) continue;
        warnings += std::ranges::count_if(after.trace(op).warnings, isNoAdvice);
        oldWarnings += std::ranges::count_if(before.trace(op).warnings, isNoAdvice);
    }
    return warnings > oldWarnings || after.summary.unknown > before.summary.unknown ||
           after.warnings.size() > before.warnings.size();
}

std::shared_ptr<const Analysis> fixes::tryDocument(const Analysis& analysis, const Document& document,
                                                   Progress& progress) {
    return analyseAtDepth(std::make_shared<const Document>(document), *analysis.policy, analysis.registry, Depth::Trial,
                          progress, &analysis);
}

std::shared_ptr<const Analysis> whatIf(const Analysis& analysis, std::span<const Edit> edits, Progress& progress) {
    Document edited = applyEdits(*analysis.document, edits, analysis.policy->info().dialect);
    auto result = fixes::tryDocument(analysis, edited, progress);
    if (!hasUnnamedPins(edited.graph)) return result;
    namePins(edited.graph, *result);
    return fixes::tryDocument(*result, edited, progress);
}

std::string effectTextOf(const Fix& fix) {
    return fix.checked ? effectText(fix.effect.before, fix.effect.after)
                       : "not checked, since only a runtime can be asked again, and a saved graph cannot";
}

std::optional<Fix> findFix(const Analysis& analysis, const Problem& problem, Progress& progress) {
    if (analysis.session) {
        if (auto fix = fixes::findFixInSession(analysis, problem, progress)) return fix;
        // The other proposals rest on our rules, which know nothing of some backends.
        const bool isModelled = analysis.session->failure || findBackend(analysis.session->firstBackend);
        if (problem.nodes.empty() || !analysis.session->canBeAskedAgain || !isModelled) return std::nullopt;
    }
    // An edit forgets declared types, so any change would seem to mend a clash with one.
    if (std::ranges::any_of(problem.nodes,
                            [&](NodeId op) { return analysis.graph[op].clash && analysis.isRefused(op); }))
        return std::nullopt;
    const Document& document = *analysis.document;
    if (!isMendable(problem.kind) || !document.graph.contains(problem.nodes.front())) return std::nullopt;
    // The model's own ops, which under another framework's policy are not the analysed ones.
    const Graph typed =
        inferTypes(document.graph, {fixes::dialectOf(analysis), document.target.options["opsets"]}, progress).graph;
    const bool onlyCosts = problem.kind != ProblemKind::NoKernel && problem.kind != ProblemKind::FellBack;

    std::vector<Proposal> proposals = fixes::proposeAtCause(analysis, typed, problem);
    if (auto casts = onlyCosts ? std::nullopt : fixes::proposeCasts(analysis, typed, problem, progress))
        proposals.push_back(std::move(*casts));

    std::erase_if(proposals, [](const Proposal& proposal) {
        return std::ranges::any_of(proposal.changes,
                                   [](fixes::DTypeChange c) { return castRuinsValues(c.from, c.to); });
    });

    const Proposal* best = nullptr;
    std::shared_ptr<const Analysis> bestResult;
    for (const Proposal& proposal : proposals) {
        auto result = whatIf(analysis, proposal.edits, progress);
        if (fixes::doesHarm(analysis, *result) || !helps(problem, analysis, *result)) continue;
        if (best && meritOf(proposal, *result) >= meritOf(*best, *bestResult)) continue;
        best = &proposal;
        bestResult = std::move(result);
    }
    if (!best) return std::nullopt;
    Fix fix{.title = best->title,
            .problem = problem.title,
            .risk = fixes::riskOf(*best, analysis, *bestResult),
            .code = best->code,
            .optional = onlyCosts && best->loss() != Loss::None,
            .edits = best->edits,
            .effect = diff(analysis, *bestResult),
            .result = bestResult,
            .whereRun = fixes::whereLinesWereRun(analysis)};
    std::ranges::move(fixes::outputLines(analysis, *bestResult), std::back_inserter(fix.code));
    fix.losesPrecision = fix.optional;
    if (fix.optional) fix.risk.insert(0, "This saves conversions, and restores no precision. ");
    return fix;
}

std::vector<Fix> planFixes(const Analysis& analysis, Progress& progress) {
    constexpr std::size_t kMostCostProblems = 8;  // they come costliest first, and mostly share one cause
    std::vector<Fix> plan, optional;
    std::set<std::tuple<ProblemKind, NodeId, std::string>> hopeless;
    for (bool improved = true; improved;) {
        improved = false;
        optional.clear();
        const Analysis& current = plan.empty() ? analysis : *plan.back().result;
        std::size_t costProblems = 0;
        for (const Problem& problem : findProblems(current)) {
            const std::tuple key(problem.kind, problem.nodes.empty() ? NodeId::None : problem.nodes.front(),
                                 problem.title);
            if (problem.harmless || !(isMendable(problem.kind) || current.session) || hopeless.contains(key) ||
                (problem.kind > ProblemKind::FellBack && ++costProblems > kMostCostProblems))
                continue;
            std::optional<Fix> fix = findFix(current, problem, progress);
            if (!fix) {
                hopeless.insert(key);
            } else if (!fix->optional) {
                // Each such fix lowers the count of unmatched nodes, of fallbacks or of conversions, so the loop ends.
                plan.push_back(std::move(*fix));
                improved = true;
                break;
            } else if (std::ranges::find(optional, fix->title, &Fix::title) == optional.end()) {
                optional.push_back(std::move(*fix));
            }
        }
    }
    std::ranges::move(optional, std::back_inserter(plan));
    return plan;
}

}  // namespace kernelscope
