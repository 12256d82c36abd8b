#include "engine/reports/answer.h"

#include <algorithm>

#include "engine/analysis/checking.h"
#include "engine/analysis/fixes/planner.h"
#include "engine/base/text.h"
#include "engine/reports/verdict.h"
#include "engine/run/run_report.h"

namespace kernelscope {
namespace {

// Each try selects the graph again. `suggest` has no such bounds.
constexpr std::size_t kMostOpsSearched = 5000, kMostFindingsSearched = 6;

FixText fixTextFor(const Analysis& analysis, const Finding& finding, FixDepth depth, Progress& progress) {
    FixOrReason found;
    try {
        if (depth == FixDepth::Proven) found = findFixOrReason(analysis, finding, progress);
        if (depth == FixDepth::Named) found.fix = fixes::searchForFix(analysis, finding, found.whyNone, progress);
    } catch (const Error& error) {
        // The report is still worth having.
        return {.whyNone = fmt::format("The search stopped: {}.", error.diagnostic().cause)};
    }
    if (!found.fix) return {.whyNone = std::move(found.whyNone)};
    Fix& fix = *found.fix;
    FixText text{std::move(fix.title), effectTextOf(fix), std::move(fix.risk)};
    if (fix.losesPrecision) text.effect += "; it gives up precision";
    if (depth == FixDepth::Named) return text;
    if (fix.checked) text.marks = marksLine(fix.marks);
    text.code = std::move(fix.code);
    return text;
}

void keepRequested(std::vector<Finding>& findings, const ReportRequest& request) {
    if (request.only.empty()) return;
    std::vector<bool> wanted(request.analysis.graph.idLimit());
    for (const NodeId op : request.only) wanted[indexOf(op)] = true;
    for (Finding& finding : findings) {
        if (std::erase_if(finding.nodes, [&](NodeId node) { return !wanted[indexOf(node)]; }) == 0) continue;
        // The totals were the whole group's.
        finding.bytes = 0;
        finding.conversions = 0;
        finding.microseconds.reset();
    }
    std::erase_if(findings, [](const Finding& finding) { return finding.nodes.empty(); });
}

}  // namespace

std::string FixText::line() const {
    if (!title.empty()) return fmt::format("Fix: {} ({}).", title, effect);
    return whyNone.empty() ? "" : "No fix was found. " + whyNone;
}

Answer answerOf(const ReportRequest& request, FixDepth depth) {
    const Analysis& analysis = request.analysis;
    Answer answer{.findings = findingsOf(analysis)};
    answer.verdict = verdictOf(analysis, answer.findings);
    keepRequested(answer.findings, request);
    answer.fixes.resize(answer.findings.size());
    // The nodes of a session's own graph cannot be edited.
    if (analysis.givenProblems || analysis.graph.ops().size() > kMostOpsSearched ||
        (analysis.session && depth == FixDepth::Named))
        return answer;
    for (std::size_t index = 0; index < std::min(answer.findings.size(), kMostFindingsSearched); ++index) {
        const Finding& finding = answer.findings[index];
        const bool needsUser =
            finding.harm == Harm::Unknown || (finding.kind == ProblemKind::Warning && !analysis.session);
        if (!finding.harmless && !needsUser)
            answer.fixes[index] = fixTextFor(analysis, finding, depth, request.progress);
    }
    return answer;
}

std::string verdictOf(const ReportRequest& request) {
    return verdictOf(request.analysis, findingsOf(request.analysis));
}

std::vector<std::string> runLinesOf(const RunResult& result) {
    std::vector<std::string> lines{headlineOf(result)};
    for (const RunOutput& output : result.outputs) {
        const Deviation& difference = output.difference;
        lines.push_back(fmt::format("Output {}: {}.", output.name,
                                    difference.breaks()      ? "values were lost"
                                    : difference.flipped > 0 ? counted(difference.flipped, "element") + " flipped"
                                    : difference.any()       ? "relative error " + errorText(difference.relative)
                                                             : "unchanged"));
    }
    lines.insert(lines.end(), result.notes.begin(), result.notes.end());
    if (result.ranIn.empty()) lines.emplace_back(kRunCaveat);
    return lines;
}

std::string nodesTextOf(const Graph& graph, const Finding& finding, std::size_t most) {
    std::vector<std::string> names;
    for (const NodeId node : std::span(finding.nodes).first(std::min(finding.nodes.size(), most)))
        names.push_back(graph[node].name);
    if (finding.nodes.size() > most) names.push_back(fmt::format("{} more", finding.nodes.size() - most));
    return listed(names);
}

}  // namespace kernelscope
