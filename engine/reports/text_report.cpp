#include "engine/reports/text_report.h"

#include <ostream>

#include "engine/base/text.h"
#include "engine/reports/answer.h"
#include "engine/reports/text_table.h"
#include "engine/reports/verdict.h"
#include "engine/reports/wording.h"
#include "engine/session/as_it_runs.h"
#include "engine/session/runtime.h"

namespace kernelscope {
namespace {

void writeNodes(const ReportRequest& request, std::ostream& out) {
    const Analysis& analysis = request.analysis;
    TextTable table;
    table.add({"node", "op", "outcome", "backend", "kernel"});
    std::size_t done = 0;
    for (const NodeId op : request.ops()) {
        request.progress.step("Writing the report", done++, request.ops().size());
        const Kernel* kernel = analysis.trace(op).selectedKernel();
        table.add({analysis.graph[op].name, analysis.graph[op].op.view(), outcomeOf(analysis, op),
                   kernel ? kernel->backend.view() : "-", kernel ? signatureOf(*kernel) : std::string()},
                  escapeFor(analysis.statusOf(op), request.colour));
    }
    table.write(out, "");
}

/// Of a framework that optimises first, it matters which of the two graphs is meant.
std::string_view viewOf(const Analysis& analysis) {
    if (!runtimeFor(*analysis.document) || analysis.graph.ops().empty()) return "";
    return canShowAsItRuns(analysis) ? ", as it runs" : ", as written";
}

using Lines = std::vector<std::string>;

Lines linesOf(const ReportRequest& request, const Answer& answer, std::size_t index) {
    const Finding& finding = answer.findings[index];
    const std::string lead = finding.harmless ? "Needs no action:" : fmt::format("{}.", index + 1);
    Lines lines{fmt::format("{} {} ({})", lead, finding.title, costTextOf(finding))};
    const auto add = [&lines](const std::string& text) {
        if (!text.empty()) lines.push_back("   " + text);
    };
    add(finding.cause);
    if (!finding.nodes.empty() && (request.all || !finding.harmless))
        add("Nodes: " + nodesTextOf(request.analysis.graph, finding));
    add(answer.fixes[index].line());
    return lines;
}

/// The worst is written in any case.
Lines findingLines(const ReportRequest& request, const Answer& answer, std::size_t room) {
    Lines lines;
    for (std::size_t index = 0; index < answer.findings.size(); ++index) {
        const Lines more = linesOf(request, answer, index);
        if (!request.all && index > 0 && lines.size() + more.size() + 1 > room) {
            lines.push_back(
                fmt::format("And {}, which --all lists.", counted(answer.findings.size() - index, "more finding")));
            break;
        }
        lines.insert(lines.end(), more.begin(), more.end());
    }
    return lines;
}

/// A finding words only its largest problem.
void writeProblems(const ReportRequest& request, std::ostream& out) {
    const std::vector<Problem> problems = problemsOf(request);
    if (!problems.empty()) out << "\nBy op type\n";
    for (const Problem& problem : problems) {
        out << fmt::format("  {}: {}\n", printable(problem.title), extentOf(problem));
        if (problem.kind != ProblemKind::Conversions || request.analysis.session)
            out << "      " << printable(problem.cause) << '\n';
    }
}

Lines closingLines(const ReportRequest& request, const Answer& answer, bool hasTable) {
    const Analysis& analysis = request.analysis;
    Lines lines{"", fmt::format("{}{}: {}.", analysis.document->name, viewOf(analysis), outcomeLine(analysis.summary)),
                conversionLine(analysis.summary) + '.', fmt::format("Rules: {}.", analysis.provenance())};
    const std::vector<std::string> caveats = caveatsOf(analysis);
    for (const std::string& caveat : std::span(caveats).subspan(analysis.document->notices.size()))
        lines.push_back("Note: " + caveat);
    if (answer.findings.empty() && hasTable) return lines;
    lines.push_back(
        fmt::format("{}`explain FILE NODE` gives a node's whole reason, and `suggest FILE` checks and writes fixes.",
                    hasTable || analysis.graph.ops().empty() ? "" : "--all lists every node. "));
    return lines;
}

}  // namespace

void writeTextReport(const ReportRequest& request, std::ostream& out) {
    constexpr std::size_t kMostLines = 60, kMostOpsListed = 30, kMostNotices = 20;
    const Answer answer = answerOf(request, FixDepth::Named);
    Lines opening{answer.verdict};
    // A log's failure may be told nowhere else.
    const std::vector<std::string>& notices = request.analysis.document->notices;
    for (const std::string& notice : notices) {
        if (request.all || opening.size() <= kMostNotices) opening.push_back("Note: " + notice);
    }
    if (opening.size() <= notices.size())
        opening.push_back(
            fmt::format("And {}, which --all lists.", counted(notices.size() + 1 - opening.size(), "more note")));
    if (!answer.findings.empty()) opening.emplace_back();

    const std::size_t ops = request.ops().size();
    const bool hasTable = ops > 0 && (request.all || !request.only.empty() || ops <= kMostOpsListed);
    const Lines closing = closingLines(request, answer, hasTable);
    Lines run = request.run ? runLinesOf(*request.run) : Lines();
    if (!run.empty()) run.insert(run.begin(), "");
    const std::size_t taken =
        opening.size() + run.size() + closing.size() + (hasTable && ops <= kMostOpsListed ? ops + 2 : 0);
    const auto write = [&out](const Lines& lines) {
        for (const std::string& line : lines) out << printable(line) << '\n';
    };
    write(opening);
    write(findingLines(request, answer, kMostLines - std::min(taken, kMostLines)));
    write(run);
    if (request.all) writeProblems(request, out);
    if (hasTable) writeNodes(request, out << '\n');
    write(closing);
}

}  // namespace kernelscope
