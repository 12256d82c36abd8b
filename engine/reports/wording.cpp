#include "engine/reports/wording.h"

#include <algorithm>

#include "engine/base/text.h"
#include "engine/editing/casts.h"
#include "engine/selection/execution.h"
#include "engine/session/verdicts.h"

namespace kernelscope {

std::string outcomeLine(const Summary& summary) {
    std::string line = counted(summary.ops(), "op");
    if (summary.launches > 0) line += ", run as " + counted(summary.launches, "kernel");
    std::string_view separator = ": ";
    const auto add = [&](std::size_t count, std::string_view what) {
        if (count == 0) return;
        line += fmt::format("{}{} {}", separator, count, what);
        separator = ", ";
    };
    add(summary.refused, "refused");
    add(summary.count(Status::Unmatched) - summary.refused, "with no kernel");
    for (const Status status : {Status::Unmapped, Status::Reduced, Status::Raised, Status::Unknown, Status::Exact})
        add(summary.count(status), nameOf(status));
    separator = "; ";
    add(summary.fellBack, "fell back");
    add(summary.differsFromRecord, "not as recorded");
    add(summary.assumed, "resting on an assumption");
    if (summary.failedInSession) return line + "; but the real session fails";
    return summary.failedInLog ? line + "; but the log tells of a failure" : line;
}

std::string conversionLine(const Summary& summary) {
    if (summary.conversions() == 0) return summary.unknown > 0 ? "No conversions that we know of" : "No conversions";
    std::vector<std::string> kinds;
    for (const auto& [count, name] :
         {std::pair(summary.casts, "Cast"), {summary.transData, "TransData"}, {summary.copies, "copy"}}) {
        if (count > 0) kinds.push_back(fmt::format("{} {}", count, name));
    }
    const std::string line =
        fmt::format("{} ({})", counted(summary.conversions(), "conversion"), fmt::join(kinds, ", "));
    if (summary.unsizedConversions == summary.conversions()) return line + ", of unknown size";
    if (2 * summary.unsizedConversions > summary.conversions()) return line + ", most of unknown size";
    return fmt::format(
        "{}, about {} moved (an estimate{})", line, bytesText(summary.convertedBytes),
        summary.unsizedConversions > 0 ? fmt::format(" without {} of unknown size", summary.unsizedConversions) : "");
}

std::string extentOf(const Problem& problem) {
    if (problem.nodes.empty()) return "the whole model";
    const std::string nodes = counted(problem.nodes.size(), "node");
    if (problem.microseconds)
        return fmt::format("{}, {:.0f} µs measured{}", nodes, *problem.microseconds,
                           problem.harmless ? ": harmless" : "");
    return problem.kind == ProblemKind::Conversions && problem.bytes > 0 && !problem.someUnsized
               ? fmt::format("{}, about {}", nodes, bytesText(problem.bytes))
               : nodes;
}

std::string outcomeOf(const Analysis& analysis, NodeId op) {
    std::string text(nameOf(analysis.statusOf(op)));
    if (analysis.rewrites.isWhole && Execution(analysis).rewriteOf(op))
        text += fmt::format(", {}", sessions::fateWord(*analysis.session, analysis.graph, op));
    if (analysis.isRefused(op)) text += ", refused";
    if (analysis.trace(op).verdict.fellBack) text += ", fell back";
    if (analysis.agreesWithRecord(op) == false) text += ", differs";
    if (analysis.decision(op).assumed()) text += ", assumed";
    return text;
}

std::vector<std::string> caveatsOf(const Analysis& analysis) {
    std::vector<std::string> caveats = analysis.document->notices;
    if (analysis.session) std::ranges::copy(analysis.session->caveats, std::back_inserter(caveats));
    const bool ran = analysis.session && !analysis.session->failure;
    if (const std::size_t count = analysis.summary.conversionsOfWeights; count > 0 && !ran) {
        caveats.push_back(
            fmt::format("Weights and constants account for {} of the conversions. A framework that folds "
                        "constants does those once, on loading, and not in every run.",
                        count));
    }
    const auto isOwnCast = [&](NodeId op) {
        return isCast(analysis.graph[op]) && (!ran || !Execution(analysis).rewriteOf(op));
    };
    if (const std::size_t casts = std::ranges::count_if(analysis.graph.ops(), isOwnCast); casts > 0)
        caveats.push_back(
            fmt::format("The graph holds {} of its own, not counted as conversions.", counted(casts, "Cast")));
    if (analysis.session) return caveats;
    const auto& own = analysis.policy->info().caveats;
    caveats.insert(caveats.end(), own.begin(), own.end());
    return caveats;
}

std::vector<Problem> problemsOf(const ReportRequest& request) {
    std::vector<Problem> problems = findProblems(request.analysis);
    if (request.only.empty()) return problems;
    std::vector<bool> wanted(request.analysis.graph.idLimit());
    for (const NodeId op : request.only) wanted[indexOf(op)] = true;
    for (Problem& problem : problems) {
        // The totals were the whole group's.
        if (std::erase_if(problem.nodes, [&](NodeId node) { return !wanted[indexOf(node)]; }) > 0) {
            problem.bytes = 0;
            problem.microseconds.reset();
        }
    }
    std::erase_if(problems, [](const Problem& problem) { return problem.nodes.empty(); });
    return problems;
}

}  // namespace kernelscope
