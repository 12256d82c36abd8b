#include "app/cli/commands.h"
#include "app/cli/opening.h"
#include "app/cli/session_flags.h"
#include "app/cli/terminal.h"
#include "engine/base/text.h"
#include "engine/reports/change_reports.h"

namespace kernelscope::cli {
namespace {

constexpr std::string_view kSecond = "--to-";

// The `--to-` flags under their usual names.
Arguments secondTarget(const Arguments& arguments) {
    Arguments second;
    for (const auto& [name, values] : arguments.values) {
        if (name.starts_with(kSecond)) second.values["--" + name.substr(kSecond.size())] = values;
    }
    return second;
}

int compare(const Arguments& arguments) {
    const bool json = wantsJson(arguments);
    const Arguments second = secondTarget(arguments);
    if (!arguments.has("[OTHER]") && second.values.empty()) {
        throw Error({.cause = "there is nothing to compare FILE with",
                     .hint = "Give a second file, or a second target with --to-policy or --to-set."});
    }
    Document first = openDocument(arguments);
    Document other = arguments.has("[OTHER]") ? openDocument(arguments, "[OTHER]") : first;
    overrideTarget(other, second);
    applySessionFlags(other, second);
    for (const Document* document : {&first, &other}) protectInput(*document, arguments);

    const Analysis& before = analyseAndWarn(std::move(first));
    const Analysis& after = analyseAndWarn(std::move(other));
    const Difference difference = diff(before, after);
    writeOutput(arguments,
                [&](std::ostream& out) { (json ? writeDiffAsJson : writeDiffAsText)(before, after, difference, out); });
    return difference.empty() ? Fine : Findings;
}

}  // namespace

Command diffCommand() {
    return {"diff", "Compare two graphs, or one under two targets; exits with 1 if they differ",
            withModelParameters({{"[OTHER]", "", "The second file; without it, FILE again"},
                                 {"--to-policy", "NAME", "The second side's policy"},
                                 {"--to-registry", "NAME_OR_FILE", "The second side's registry"},
                                 {"--to-set", "KEY=VALUE", "An option of the second side", true},
                                 {"--to-disable", "BACKEND", "A backend that the second side lacks", true},
                                 {"--to-opset", "VERSION", "The second side's opset"},
                                 {"--to-runtime", "LIBRARY", "The second side's runtime"},
                                 {"--to-level", "LEVEL", "The second side's level of optimisation"},
                                 {"--to-session-option", "KEY=VALUE", "A session option of the second side", true},
                                 {"--to-optimised", "SAVED", "The second side's optimised graph"},
                                 textOrJsonParameter(),
                                 outputParameter()}),
            compare};
}

}  // namespace kernelscope::cli
