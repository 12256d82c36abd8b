#include <algorithm>
#include <iostream>

#include "app/cli/commands.h"
#include "app/cli/opening.h"
#include "app/cli/sample_flags.h"
#include "app/cli/session_flags.h"
#include "app/cli/terminal.h"
#include "engine/analysis/gate.h"
#include "engine/analysis/search.h"
#include "engine/base/text.h"
#include "engine/run/executor.h"
#include "engine/run/input_samples.h"

namespace kernelscope::cli {
namespace {

const ReportFormat& formatOf(const Arguments& arguments) {
    if (arguments.has("--format")) return findReportFormat(arguments.value("--format"));
    const std::string output = lowered(arguments.value("--output"));
    const auto formats = allReportFormats();
    const auto named = std::ranges::find_if(
        formats, [&](const ReportFormat& format) { return output.ends_with(fmt::format(".{}", format.extension)); });
    return named == formats.end() ? formats.front() : *named;
}

std::vector<NodeId> chosenOps(const Analysis& analysis, const Arguments& arguments) {
    if (!arguments.has("--only")) return {};
    std::vector<NodeId> ops = searchNodes(analysis, arguments.value("--only"));
    std::erase_if(ops, [&](NodeId id) { return analysis.graph[id].isSource(); });
    if (ops.empty())
        throw Error({.place = "--only", .cause = fmt::format("no op matches \"{}\"", arguments.value("--only"))});
    return ops;
}

int passGate(const Analysis& analysis, const Gate& gate) {
    constexpr std::size_t kShown = 20;
    const std::vector<GateFinding> findings = newFindings(analysis, gate);
    for (const GateFinding& finding : std::span(findings).first(std::min(findings.size(), kShown))) {
        std::cerr << fmt::format("{}: {}\n", nameOf(finding.kind), printable(analysis.graph[finding.node].name));
    }
    if (analysis.summary.failedInLog) std::cerr << "The log tells of a failure.\n";
    if (analysis.summary.failedInSession) std::cerr << "The real session fails.\n";
    if (findings.empty()) return analysis.summary.failedInLog || analysis.summary.failedInSession ? Findings : Fine;
    std::cerr << "Failed on " << counted(findings.size(), gate.baseline.empty() ? "finding" : "new finding") << ".\n";
    return Findings;
}

RunResult runFirstSample(const Analysis& analysis) {
    RunRequest request = requestFor(analysis.document->samples.at(0));
    request.inRuntime = true;
    // The analysis is never freed, so this pointer need not own it.
    return runGraph({std::shared_ptr<void>(), &analysis}, request, terminalProgress());
}

int select(const Arguments& arguments) {
    const ReportFormat& format = formatOf(arguments);
    Gate gate;
    for (const std::string& list : arguments.all("--fail-on")) gate.failOn(list);
    if (arguments.has("--baseline")) gate.excuse(Input::open(arguments.value("--baseline")));
    Document document = openDocument(arguments);
    applySamples(document, arguments);
    protectInput(document, arguments);

    const Analysis& analysis = analyseAndWarn(std::move(document));
    const std::shared_ptr<const Analysis> shown = chosenView(analysis, arguments);
    const std::optional<RunResult> run =
        arguments.has("--input") ? std::optional(runFirstSample(analysis)) : std::nullopt;
    const ReportRequest request{*shown,
                                terminalProgress(),
                                chosenOps(*shown, arguments),
                                wantsColour(arguments),
                                arguments.has("--all"),
                                run ? &*run : nullptr};
    writeOutput(arguments, [&](std::ostream& out) { format.write(request, out); });
    if (arguments.has("--fail-on") || arguments.has("--baseline")) return passGate(analysis, gate);
    return analysis.summary.fails() ? Findings : Fine;
}

}  // namespace

Command selectCommand() {
    std::vector<std::string> formats;
    for (const ReportFormat& format : allReportFormats()) formats.emplace_back(format.name);
    return {"select", "Say whether the graph runs, and give each cause of trouble with its fix",
            withModelParameters(
                {{"--format", "F", listed(formats, "or") + "; by default as OUT ends, else text"},
                 outputParameter(),
                 viewParameter(),
                 {"--all", "", "As text, list every finding and every node"},
                 {"--input", "SAMPLE", "Run the graph on this input too, and report the result", true},
                 {"--only", "QUERY", "Report only the ops that a search finds, such as \"layer1 status:reduced\""},
                 {"--fail-on", "KINDS",
                  "Exit with 1 on these too: reduced, raised, fallback, unknown (unmatched always counts)", true},
                 {"--baseline", "REPORT", "A JSON report whose findings do not fail"}}),
            select};
}

}  // namespace kernelscope::cli
