#include "engine/analysis/fixes/judging.h"

#include <algorithm>

namespace kernelscope::fixes {
namespace {

bool lacksKernel(const Analysis& analysis, NodeId op) { return isFailure(analysis.statusOf(op)); }

bool isNoAdvice(const Reason& warning) { return warning.rule->role != Rule::Role::Advice; }

}  // namespace

bool doesHarm(const Analysis& before, const Analysis& after) {
    if (before.session && !after.session) return true;
    if (after.summary.failedInSession && !before.summary.fails()) return true;
    std::size_t warnings = 0, oldWarnings = 0, doubts = 0;
    for (const NodeId op : after.graph.ops()) {
        const bool existed = before.graph.contains(op) && !before.graph[op].isSource();
        if (lacksKernel(after, op) && !(existed && lacksKernel(before, op))) return true;
        doubts += after.statusOf(op) == Status::Unknown &&
                  !(existed && (before.statusOf(op) == Status::Unknown || lacksKernel(before, op)));
        if (!existed || lacksKernel(before, op)) continue;
        warnings += std::ranges::count_if(after.trace(op).warnings, isNoAdvice);
        oldWarnings += std::ranges::count_if(before.trace(op).warnings, isNoAdvice);
    }
    return warnings > oldWarnings || doubts > 0 || after.warnings.size() > before.warnings.size();
}

bool helps(const Problem& problem, const Analysis& before, const Analysis& after) {
    const auto someNodeIs = [&](const auto& mended) {
        return std::ranges::any_of(problem.nodes, [&](NodeId op) { return !after.graph.contains(op) || mended(op); });
    };
    if (problem.kind == ProblemKind::NoKernel) {
        return after.summary.count(Status::Unmatched) < before.summary.count(Status::Unmatched) &&
               someNodeIs([&](NodeId op) { return !lacksKernel(after, op) && after.statusOf(op) != Status::Unknown; });
    }
    if (problem.kind == ProblemKind::FellBack) {
        return after.summary.fellBack < before.summary.fellBack &&
               someNodeIs([&](NodeId op) { return !after.trace(op).verdict.fellBack && !lacksKernel(after, op); });
    }
    return after.summary.conversions() < before.summary.conversions();
}

bool isWorse(const Summary& before, const Summary& after) {
    // Bytes also rise where only more sizes became known.
    const bool movesMore =
        after.convertedBytes > before.convertedBytes &&
        (after.unsizedConversions >= before.unsizedConversions || after.conversions() < before.conversions());
    return after.copies > before.copies || after.casts > before.casts || after.conversions() > before.conversions() ||
           after.fellBack > before.fellBack || movesMore;
}

std::string faultOf(const Problem& problem, std::size_t addedCasts, const Analysis& before, const Analysis& after) {
    if (!helps(problem, before, after)) return "leaves the trouble as it is";
    if (doesHarm(before, after)) return "makes trouble for another node";
    if (problem.kind == ProblemKind::NoKernel) return {};
    if (isWorse(before.summary, after.summary))
        return "makes the whole worse: " + effectText(before.summary, after.summary);
    const bool savesNoCopy = before.summary.copies > 0 && after.summary.copies == before.summary.copies;
    return addedCasts > 0 && savesNoCopy ? "adds Casts and saves no copy" : "";
}

bool changesInterface(const Graph& before, const Graph& after) {
    const auto feedsOther = [&](NodeId id) {
        return before[id].kind == NodeKind::Input && before[id].subgraph == 0 &&
               (!after.contains(id) || after.typeOf({id}).dtype != before.typeOf({id}).dtype);
    };
    const auto givesSame = [&](Value old, Value now) {
        return before.typeOf(old).dtype == after.typeOf(now).dtype || before.typeOf(old).dtype == DType::Unknown;
    };
    return std::ranges::any_of(before.sources(), feedsOther) ||
           !std::ranges::equal(before.outputs, after.outputs, givesSame);
}

}  // namespace kernelscope::fixes
