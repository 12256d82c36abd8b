#include "app/cli/commands.h"
#include "app/cli/opening.h"
#include "app/cli/session_flags.h"
#include "app/cli/terminal.h"
#include "engine/reports/text_report.h"
#include "engine/session/session_request.h"

namespace kernelscope::cli {
namespace {

int explainNode(const Arguments& arguments) {
    const ReportFormat* format = arguments.has("--format") ? &findReportFormat(arguments.value("--format")) : nullptr;
    Document document = openDocument(arguments);
    protectInput(document, arguments);
    SessionRequest request = sessionRequestOf(document);
    request.namesOptimisers = true;
    const auto shown = chosenView(analyseAndWarn(withSessionRequest(std::move(document), request)), arguments);
    const Analysis& analysis = *shown;
    const NodeId node = findNode(analysis, arguments.value("NODE"));
    const bool asText = !format || format->name == kTextReport.name;
    if (!asText && analysis.graph[node].isSource())
        throw Error({.place = "--format", .cause = "a source is explained only as text"});
    writeOutput(arguments, [&](std::ostream& out) {
        if (asText) return writeExplanation(analysis, node, wantsColour(arguments), out);
        format->write({analysis, terminalProgress(), {node}}, out);
    });
    return analysis.summary.fails() ? Findings : Fine;
}

}  // namespace

Command explainCommand() {
    return {"explain", "Say why one node got its kernel",
            withModelParameters({{"NODE", "", "Its name, or the last part of it"},
                                 {"--format", "F", "As for select"},
                                 outputParameter(),
                                 viewParameter()}),
            explainNode};
}

}  // namespace kernelscope::cli
