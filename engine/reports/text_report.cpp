#include "engine/reports/text_report.h"

#include <ostream>

#include "engine/base/text.h"
#include "engine/reports/text_table.h"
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

void writeProblems(const ReportRequest& request, std::ostream& out) {
    constexpr std::size_t kShownConversions = 5;
    const std::vector<Problem> problems = problemsOf(request);
    if (!problems.empty()) out << "\nProblems, worst first\n";
    std::size_t conversions = 0;
    for (const Problem& problem : problems) {
        const bool isConversion = problem.kind == ProblemKind::Conversions;
        if (isConversion && ++conversions > kShownConversions) continue;
        out << fmt::format("  {}: {}", printable(problem.title), extentOf(problem));
        if (!problem.nodes.empty()) {
            out << (problem.nodes.size() > 1 ? ", such as " : ", namely ")
                << printable(request.analysis.graph[problem.nodes.front()].name);
        }
        out << '\n';
        if (!isConversion || request.analysis.session) out << "      " << printable(problem.cause) << '\n';
    }
    if (conversions > kShownConversions)
        out << fmt::format("  and {} of conversions\n", counted(conversions - kShownConversions, "smaller group"));
    if (!problems.empty())
        out << "`explain FILE NODE` gives a node's whole reason, and `suggest FILE` looks for fixes.\n";
}

/// Of a framework that optimises first, it matters which of the two graphs is meant.
std::string_view viewOf(const Analysis& analysis) {
    if (!runtimeFor(*analysis.document) || analysis.graph.ops().empty()) return "";
    return canShowAsItRuns(analysis) ? ", as it runs" : ", as written";
}

}  // namespace

// The findings come last, where a terminal leaves them in view.
void writeTextReport(const ReportRequest& request, std::ostream& out) {
    const Analysis& analysis = request.analysis;
    if (!request.ops().empty()) writeNodes(request, out);
    writeProblems(request, out);
    out << fmt::format(
        "\n{}: {}.\n{}.\nRules: {}.\n", printable(analysis.document->name) + std::string(viewOf(analysis)),
        outcomeLine(analysis.summary), conversionLine(analysis.summary), printable(analysis.provenance()));
    for (const std::string& caveat : caveatsOf(analysis)) out << "Note: " << printable(caveat) << '\n';
}

}  // namespace kernelscope
