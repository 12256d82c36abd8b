#include <ostream>
#include <set>

#include "engine/analysis/explanation.h"
#include "engine/base/text.h"
#include "engine/reports/answer.h"
#include "engine/reports/table_reports.h"
#include "engine/reports/verdict.h"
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

void writeFinding(const Analysis& analysis, const Finding& finding, const FixText& fix, std::ostream& out) {
    out << fmt::format("\n### {}{}\n\n{}\n\n- {}\n", finding.harmless ? "Needs no action: " : "",
                       markdown(finding.title), markdown(finding.cause), markdown(costTextOf(finding)));
    if (!finding.nodes.empty()) out << "- Nodes: " << markdown(nodesTextOf(analysis.graph, finding)) << '\n';
    if (const std::string line = fix.line(); !line.empty()) out << "- " << markdown(line) << '\n';
    if (!fix.risk.empty()) out << "- Risk: " << markdown(fix.risk) << '\n';
    if (!fix.marks.empty()) out << "- Checks: " << fix.marks << '\n';
    if (fix.code.empty()) return;
    // Unlike a fence, an indented block cannot be ended by what it holds.
    out << "\nThe lines to write:\n\n";
    for (const std::string& line : fix.code) out << "    " << printable(line) << '\n';
}

}  // namespace

void writeMarkdownReport(const ReportRequest& request, std::ostream& out) {
    const Analysis& analysis = request.analysis;
    const Answer answer = answerOf(request, FixDepth::Proven);
    out << fmt::format("# Kernel selection for {}\n\n**{}**\n", markdown(analysis.document->name),
                       markdown(answer.verdict));
    if (!answer.findings.empty()) out << "\n## Findings\n";
    std::vector<NodeId> detailed = request.only;
    std::set<NodeId> seen;
    for (std::size_t index = 0; index < answer.findings.size(); ++index) {
        const Finding& finding = answer.findings[index];
        writeFinding(analysis, finding, answer.fixes[index], out);
        if (request.only.empty() && !finding.nodes.empty() && finding.kind != ProblemKind::Conversions &&
            seen.insert(finding.nodes.front()).second)
            detailed.push_back(finding.nodes.front());
    }
    if (request.run) {
        out << "\n## The run\n\n";
        for (const std::string& line : runLinesOf(*request.run)) out << "- " << markdown(line) << '\n';
    }
    out << fmt::format("\n## The whole graph\n\n- {}\n- {}\n- Rules: {}\n", outcomeLine(analysis.summary),
                       conversionLine(analysis.summary), markdown(analysis.provenance()));
    for (const std::string& caveat : caveatsOf(analysis)) out << "- Note: " << markdown(caveat) << '\n';
    if (!detailed.empty()) out << "\n## Nodes\n";
    for (const NodeId op : detailed) writeNode(analysis, op, out);
}

}  // namespace kernelscope
