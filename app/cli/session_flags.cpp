#include "app/cli/session_flags.h"

#include <algorithm>

#include "app/cli/terminal.h"
#include "engine/base/text.h"
#include "engine/session/as_it_runs.h"
#include "engine/session/runtime.h"

namespace kernelscope::cli {
namespace {

constexpr auto kFlagsOfARuntime = std::to_array<std::string_view>(
    {"--level", "--session-option", "--provider-option", "--plugin", "--time-limit", "--optimisers"});

std::string levelsText() {
    return listed(std::vector<std::string>(kOptimisationLevels.begin(), kOptimisationLevels.end()), "or");
}

void setLevel(SessionRequest& request, const std::string& level) {
    request.level = lowered(level);
    if (std::ranges::count(kOptimisationLevels, request.level) == 0)
        throw Error(
            {.place = "--level", .cause = fmt::format("expected {}, found \"{}\"", levelsText(), printable(level))});
}

}  // namespace

std::vector<Parameter> sessionParameters() {
    return {
        {"--runtime", "LIBRARY", "Ask this runtime what runs: its library, or a Python environment's folder"},
        {"--level", "LEVEL", "How far the runtime optimises: " + levelsText() + " (the default)"},
        {"--session-option", "KEY=VALUE", "An entry of the session's configuration", true},
        {"--provider-option", "KEY=VALUE", "An option of the first provider", true},
        {"--plugin", "LIBRARY", "A provider or custom ops for the runtime to load", true},
        {"--time-limit", "SECONDS", "How long to wait for each of the runtime's answers"},
        {"--optimisers", "", "Find the optimiser behind each change, however large the model is"},
        {"--optimised", "SAVED", "Join a graph that the framework saved after optimising"},
    };
}

void applySessionFlags(Document& document, const Arguments& arguments) {
    SessionRequest request = sessionRequestOf(document);
    if (arguments.has("--runtime")) {
        request.library = arguments.value("--runtime");
        request.saved.reset();
        if (request.library.empty()) throw Error({.place = "--runtime", .cause = "the name is empty"});
    }
    if (arguments.has("--level")) setLevel(request, arguments.value("--level"));
    if (arguments.has("--time-limit"))
        request.timeLimit = parseTimeLimit(arguments.value("--time-limit"), "--time-limit");
    for (const std::string& text : arguments.all("--session-option"))
        setOption(request.options, text, "--session-option");
    for (const std::string& text : arguments.all("--provider-option"))
        setOption(request.providerOptions, text, "--provider-option");
    for (const std::string& plugin : arguments.all("--plugin")) request.plugins.emplace_back(plugin);
    request.namesOptimisers |= arguments.has("--optimisers");
    for (const std::string_view flag : kFlagsOfARuntime) {
        // Our rules describe a session that is not optimised, and a saved graph is what it is.
        const bool goesWithout = flag == "--level" && (request.level == "disabled" || arguments.has("--optimised"));
        if (arguments.has(flag) && request.library.empty() && !goesWithout)
            throw Error(
                {.place = std::string(flag), .cause = "it needs a runtime to ask", .hint = "Name one with --runtime."});
    }
    document = withSessionRequest(std::move(document), request);
    if (arguments.has("--runtime")) document.companions.push_back(request.library);
    if (arguments.has("--optimised"))
        document = attachOptimised(document, Input::open(arguments.value("--optimised")), terminalProgress());
}

Parameter viewParameter() {
    return {"--as-it-runs", "", "Show the session's own nodes, not the written ones; with --runtime or --optimised"};
}

std::shared_ptr<const Analysis> chosenView(const Analysis& analysis, const Arguments& arguments) {
    if (arguments.has("--as-it-runs") && !analysis.document->sessionRequest)
        throw Error({.place = "--as-it-runs", .cause = "it needs --runtime or --optimised"});
    if (arguments.has("--as-it-runs") && canShowAsItRuns(analysis)) return asItRuns(analysis, terminalProgress());
    return {std::shared_ptr<void>(), &analysis};
}

}  // namespace kernelscope::cli
