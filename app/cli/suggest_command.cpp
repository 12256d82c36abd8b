#include <algorithm>
#include <iostream>

#include "app/cli/commands.h"
#include "app/cli/opening.h"
#include "app/cli/sample_flags.h"
#include "app/cli/terminal.h"
#include "engine/base/text.h"
#include "engine/reports/change_reports.h"
#include "engine/reports/fix_report.h"
#include "engine/writers/model_writer.h"

namespace kernelscope::cli {
namespace {

/// The numbers are those of the whole plan. The chosen fixes are then found and checked again, without the others.
Repair chosenRepair(const Analysis& analysis, const Repair& whole, RepairRequest request, const Arguments& arguments) {
    for (const std::string& text : arguments.all("--fix")) {
        const auto number = parseInteger(text);
        if (!number || *number < 1 || *number > std::ssize(whole.fixes) || whole.fixes[*number - 1].isAlternative) {
            throw Error({.place = "--fix",
                         .cause = fmt::format("there is no fix \"{}\"", printable(text)),
                         .hint = "`suggest` without --fix lists them with their numbers."});
        }
        request.problems.insert(whole.fixes[*number - 1].problem);
    }
    Repair chosen = planRepair(analysis, request, terminalProgress());
    for (const std::string& problem : request.problems) {
        if (std::ranges::any_of(chosen.fixes, [&](const Fix& fix) { return fix.problem == problem && !fix.optional; }))
            continue;
        throw Error({.place = "--fix",
                     .cause = fmt::format("the fix for \"{}\" cannot be applied by itself", printable(problem)),
                     .hint = "Choose the fixes before it too."});
    }
    if (chosen.withdrawn.empty()) chosen.withdrawn = "It is not among those that you chose to mend.";
    return chosen;
}

int suggest(const Arguments& arguments) {
    const bool json = wantsJson(arguments), applies = arguments.has("--apply");
    if (applies && !arguments.has("--output"))
        throw Error({.place = "--apply", .cause = "it needs -o OUT, the model or the graph file to write"});
    if (!applies && namesWritableModel(arguments.value("--output")))
        throw Error({.file = arguments.value("--output"),
                     .cause = "a report would be written there",
                     .hint = "For the mended model, add --apply."});
    const RepairRequest request{.tolerance = toleranceOf(arguments)};
    Document document = openDocument(arguments);
    applySamples(document, arguments);
    protectInput(document, arguments, applies ? Output::GraphFile : Output::Report);
    const Analysis& analysis = analyseAndWarn(std::move(document));
    Repair repair = planRepair(analysis, request, terminalProgress());
    if (arguments.has("--fix")) repair = chosenRepair(analysis, repair, request, arguments);
    const Analysis& fixed = afterFixes(analysis, repair.fixes);

    const auto report = [&](std::ostream& out) {
        (json ? writeRepairAsJson : writeRepairAsText)(analysis, repair, out);
    };
    if (!applies) {
        writeOutput(arguments, report);
        return analysis.summary.fails() ? Findings : Fine;
    }
    writeDocument(*fixed.document, arguments);
    report(arguments.value("--output") == "-" ? std::cerr : std::cout);
    if (!fixed.summary.fails()) return Fine;
    const Problem first =
        findProblems(fixed).empty() ? Problem{.title = "the log tells of a failure"} : findProblems(fixed).front();
    std::cerr << printable(trimmed(fmt::format("Not mended: {}. {}", first.title, repair.whyNoFixFor(first)))) << '\n';
    return Findings;
}

}  // namespace

Command suggestCommand() {
    return {"suggest", "Propose fixes, say what each was checked by, and write the mended model",
            withModelParameters({textOrJsonParameter(),
                                 {"--apply", "", "Write the mended model, or a graph file, to OUT"},
                                 {"--fix", "N", "Take only the fix of this number, even an optional one", true},
                                 samplesParameter(),
                                 toleranceParameter(),
                                 outputParameter()}),
            suggest};
}

}  // namespace kernelscope::cli
