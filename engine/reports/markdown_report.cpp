#include <ostream>
#include <set>

#include "engine/analysis/explanation.h"
#include "engine/base/text.h"
#include "engine/reports/table_reports.h"
#include "engine/reports/wording.h"

namespace kernelscope {
namespace {

std::string markdown(std::string_view text) {
    std::string escaped;
    for (const char letter : printable(text)) {
        if (letter == '<' || letter == '>' || letter == '&') {
            escaped += letter == '<' ? "&lt;" : letter == '>' ? "&gt;" : "&amp;";
            continue;
        }
        if (std::string_view("\\`*_[]|#~!@$").find(letter) != std::string_view::npos) escaped += '\\';
        escaped += letter;
    }
    return escaped;
}

void writeNode(const Analysis& analysis, NodeId op, std::ostream& out) {
    constexpr std::size_t kShownCandidates = 10;
    const Trace& trace = analysis.trace(op);
    const Explanation explanation = explain(analysis, op);
    out << fmt::format("\n### {} ({}): {}\n\n", markdown(analysis.graph[op].name),
                       markdown(analysis.graph[op].op.view()), outcomeOf(analysis, op));
    for (const std::string* line : {&explanation.answer, &explanation.decidedBy, &explanation.recorded}) {
        if (!line->empty()) out << markdown(*line) << '\n';
    }
    for (const std::string& assumption : explanation.assumptions) out << "Assumed: " << markdown(assumption) << '\n';
    if (trace.candidates.empty()) return;

    out << "\n| # | backend | kernel | counts | result |\n|---|---|---|---|---|\n";
    const CandidateList ranked = rankedCandidates(trace);
    for (const std::size_t index : std::span(ranked).first(std::min(ranked.size(), kShownCandidates))) {
        const Kernel& kernel = trace.candidates[index].kernel;
        out << fmt::format("| {} | {} | {} | {} | {} |\n", index, markdown(kernel.backend.view()),
                           markdown(signatureOf(kernel)),
                           fmt::join(trace.counts(index).value_or(std::vector<int>()), " "),
                           markdown(whyNot(*analysis.policy, trace, index)));
    }
    if (ranked.size() > kShownCandidates)
        out << fmt::format("\n{} further off.\n", counted(ranked.size() - kShownCandidates, "more candidate"));
}

}  // namespace

void writeMarkdownReport(const ReportRequest& request, std::ostream& out) {
    const Analysis& analysis = request.analysis;
    out << fmt::format("# Kernel selection for {}\n\n- {}\n- {}\n- Rules: {}\n", markdown(analysis.document->name),
                       outcomeLine(analysis.summary), conversionLine(analysis.summary),
                       markdown(analysis.provenance()));
    for (const std::string& caveat : caveatsOf(analysis)) out << "- Note: " << markdown(caveat) << '\n';

    const std::vector<Problem> problems = problemsOf(request);
    out << (problems.empty() ? "\nNo problems.\n"
                             : "\n## Problems\n\n| problem | extent | worst node | cause |\n|---|---|---|---|\n");
    std::vector<NodeId> detailed = request.only;
    std::set<NodeId> seen;
    for (const Problem& problem : problems) {
        const NodeId worst = problem.nodes.empty() ? NodeId::None : problem.nodes.front();
        out << fmt::format("| {} | {} | {} | {} |\n", markdown(problem.title), extentOf(problem),
                           worst == NodeId::None ? "" : markdown(analysis.graph[worst].name), markdown(problem.cause));
        if (request.only.empty() && worst != NodeId::None && problem.kind != ProblemKind::Conversions &&
            seen.insert(worst).second)
            detailed.push_back(worst);
    }
    if (!detailed.empty()) out << "\n## Nodes\n";
    for (const NodeId op : detailed) writeNode(analysis, op, out);
}

}  // namespace kernelscope
