#include <iostream>
#include "app/cli/commands.h"
#include "app/cli/opening.h"
#include "app/cli/terminal.h"
#include "engine/base/text.h"
#include "engine/run/input_samples.h"
#include "engine/run/run_report.h"

namespace kernelscope::cli {
namespace {

constexpr std::int64_t kMostThreads = 1024;

[[noreturn]] void refuse(std::string_view flag, std::string_view wanted, std::string_view found) {
    throw Error(
        {.place = std::string(flag), .cause = fmt::format("expected {}, found \"{}\"", wanted, printable(found))});
}

/// Whether the flag has the second of its two values.
bool choosesSecond(const Arguments& arguments, std::string_view flag, std::string_view first, std::string_view second) {
    const std::string value = lowered(arguments.value(flag));
    if (arguments.has(flag) && value != first && value != second)
        refuse(flag, fmt::format("{} or {}", first, second), value);
    return value == second;
}

std::int64_t numberOf(const Arguments& arguments, std::string_view flag, std::int64_t fallback, std::int64_t most) {
    const auto number = arguments.has(flag) ? parseInteger(arguments.value(flag)) : fallback;
    if (!number || *number < 0 || *number > most)
        refuse(flag, fmt::format("a whole number up to {}", most), arguments.value(flag));
    return *number;
}

std::vector<NodeId> chosenOps(const Analysis& analysis, const Arguments& arguments) {
    std::vector<NodeId> ops;
    for (const std::string& name : arguments.all("--node")) {
        std::vector<NodeId> named = opsNamed(analysis, name);
        if (named.empty()) named = {findNode(analysis, name)};
        if (analysis.graph[named[0]].isSource()) refuse("--node", "an op or a scope", name);
        ops.insert(ops.end(), named.begin(), named.end());
    }
    return arguments.has("--with-producers") ? withProducers(analysis, ops) : ops;
}

/// A run takes one sample. `NAME=` may also name a weight, or a value that the chosen ops read.
std::map<std::string, TensorRecipe, std::less<>> recipesOf(const Document& document, const Arguments& arguments) {
    std::vector<std::string> wholeSamples, named;
    for (const std::string& text : arguments.all("--input")) {
        std::error_code missing;
        (std::filesystem::exists(text, missing) ? wholeSamples : named).push_back(text);
    }
    const std::vector<InputSample> samples =
        wholeSamples.empty() ? document.samples : samplesFrom(document.graph, wholeSamples);
    if (samples.size() > 1)
        std::cerr << "warning: only the first of " << counted(samples.size(), "sample") << " is run\n";
    auto recipes = requestFor(samples.empty() ? InputSample() : samples.front()).recipes;
    for (const std::string& text : named) {
        const std::size_t equals = text.find('=');
        if (equals == std::string::npos || equals == 0)
            refuse("--input", "NAME=TENSOR, or a file or folder that exists", text);
        recipes[text.substr(0, equals)] = parseRecipe(text.substr(equals + 1));
    }
    return recipes;
}

int run(const Arguments& arguments) {
    const bool asJson = choosesSecond(arguments, "--format", "text", "json");
    const Pass saved = choosesSecond(arguments, "--save-as", "selected", "declared") ? Pass::Declared : Pass::Selected;
    RunRequest request{.seed = static_cast<std::uint64_t>(numberOf(arguments, "--seed", 1, INT64_MAX)),
                       .threads = static_cast<int>(numberOf(arguments, "--threads", 0, kMostThreads)),
                       .rankingSeconds = static_cast<double>(numberOf(arguments, "--rank-for", 10, INT32_MAX)),
                       .inRuntime = true};
    Document document = openDocument(arguments);
    request.recipes = recipesOf(document, arguments);
    InputGuard inputs = guardOf(document, arguments);
    inputs.add(request);
    if (!goesToStandardOutput(arguments)) inputs.check(arguments.value("--output"));
    const Analysis& analysis = analyseAndWarn(std::move(document));
    request.ops = chosenOps(analysis, arguments);

    // The analysis is never freed, so this pointer need not own it.
    const RunResult result = runGraph({std::shared_ptr<void>(), &analysis}, request, terminalProgress());
    clearProgress();
    if (arguments.has("--save")) {
        for (const auto& file : outputFiles(result, arguments.value("--save"))) inputs.check(file);
        saveOutputs(result, arguments.value("--save"), saved);
    }
    writeOutput(arguments, [&](std::ostream& out) {
        asJson ? writeRunJson(out, result) : writeRunText(out, result, arguments.has("--all"));
    });
    return analysis.summary.fails() ? Findings : Fine;
}

}  // namespace

Command runCommand() {
    return {"run", "Run the graph as declared and as selected, and compare the numbers",
            withModelParameters({
                {"--input", "NAME=TENSOR",
                 "A .npy, .npz or .pb file, random[:LOW,HIGH], ramp[:LOW,HIGH], edges or values:1,2,3", true},
                {"--node", "NAME", "Run only this op, or the ops in this scope", true},
                {"--with-producers", "", "Also run all that those ops depend on"},
                {"--save", "DIR", "Write output k as DIR/k.npy"},
                {"--save-as", "PASS", "Which outputs to write: selected (the default) or declared"},
                {"--seed", "N", "Of the random values; 1 by default"},
                {"--threads", "N", "By default, every core"},
                {"--rank-for", "SECONDS", "Time to spend on each node's effect on the outputs; 10 by default"},
                {"--all", "", "List every node"},
                {"--format", "F", "text or json"},
                outputParameter(),
            }),
            run};
}

}  // namespace kernelscope::cli
