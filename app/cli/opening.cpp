#include "app/cli/opening.h"

#include <algorithm>
#include <iostream>

#include "app/cli/session_flags.h"
#include "app/cli/terminal.h"
#include "engine/base/json_parser.h"
#include "engine/base/text.h"
#include "engine/named_input.h"
#include "engine/retarget.h"
#include "engine/writers/model_writer.h"

namespace kernelscope::cli {
namespace {

std::pair<std::string, std::string> assignment(std::string_view flag, std::string_view text) {
    const std::size_t equals = text.rfind('=');
    if (equals == std::string_view::npos || equals == 0)
        throw Error({.place = std::string(flag), .cause = fmt::format("expected NAME=VALUE, found \"{}\"", text)});
    return {std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))};
}

/// Its JSON object, or else its lines.
Json optionInFile(const std::string& path) {
    const std::string text = Input::open(path).text();
    if (trimmed(text).starts_with('{')) return parseJson(text, path);
    Json::Array lines;
    for (const std::string_view line : split(text, '\n')) {
        if (!trimmed(line).empty()) lines.emplace_back(trimmed(line));
    }
    return lines;
}

void setOption(TargetChange& change, const Policy& policy, const std::string& text) {
    const auto [key, value] = assignment("--set", text);
    const auto& options = policy.info().options;
    std::vector<std::string_view> keys{"opsets", "dims", "disabled_backends"};
    for (const PolicyOption& option : options) keys.push_back(option.key);
    if (std::ranges::find(keys, key) == keys.end()) {
        throw Error({.place = "--set",
                     .cause = fmt::format("the policy has no option \"{}\"", key),
                     .hint = std::string(
                         trimmed(fmt::format("{} It has: {}.", didYouMean(key, keys), fmt::join(keys, ", "))))});
    }
    const auto option = std::ranges::find(options, key, &PolicyOption::key);
    if (value.starts_with('@')) {
        change.options.set(key, optionInFile(value.substr(1)));
    } else if (value.starts_with('{') || value.starts_with('[') || value == "true" || value == "false") {
        change.options.set(key, parseJson(value, "--set"));
    } else {
        const bool isList = key == "disabled_backends" || (option != options.end() && option->fallback.isArray());
        change.options.set(key, isList ? Json::arrayOf(split(value, ',')) : Json(value));
    }
}

/// Sets one member of an option, and keeps the others.
void setNumber(TargetChange& change, const Target& target, std::string_view key, std::string_view flag,
               const std::string& name, const std::string& text) {
    const auto number = parseInteger(text);
    if (!number || *number < 0)
        throw Error({.place = std::string(flag), .cause = fmt::format("expected a whole number, found \"{}\"", text)});
    const Json& options = change.options.find(key) ? change.options : target.options;
    change.options.set(key, Json(options[key]).set(name, *number));
}

}  // namespace

std::vector<Parameter> withModelParameters(std::vector<Parameter> own) {
    std::vector<std::string> policies;
    for (const Policy* policy : allPolicies()) policies.emplace_back(policy->info().name);
    own.insert(own.begin(), {"FILE", "", "A graph file, a model, an IR dump or a log"});
    own.insert(own.end(), {
                              {"--policy", "NAME", "Whose rules choose: " + listed(policies, "or")},
                              {"--registry", "NAME_OR_FILE", "The kernels to choose from"},
                              {"--no-reduce-precision", "", "Never let an op take a narrower kernel"},
                              {"--set", "KEY=VALUE",
                               "Set an option of the policy, or read it from @FILE; `list` shows them", true},
                              {"--disable", "BACKEND", "Take a backend's kernels away", true},
                              {"--dim", "NAME=SIZE", "Pin a symbolic dimension", true},
                              {"--opset", "VERSION", "Take the model to be of this opset"},
                              {"--log", "FILE", "Set the framework's errors and warnings beside the verdicts"},
                              {"--profile", "FILE", "Rank by the times that the framework's profiler measured"},
                          });
    std::ranges::move(sessionParameters(), std::back_inserter(own));
    return own;
}

void overrideTarget(Document& document, const Arguments& arguments) {
    const Target& target = document.target;
    TargetChange change;
    if (arguments.has("--policy")) change.policy = arguments.value("--policy");
    if (arguments.has("--registry")) {
        const std::string registry = arguments.value("--registry");
        loadRegistry(registry);
        std::error_code missing;
        change.registry =
            std::filesystem::exists(registry, missing) ? std::filesystem::absolute(registry).string() : registry;
    }
    if (arguments.has("--no-reduce-precision")) change.options.set("reduce_precision", false);
    for (const std::string& text : arguments.all("--set"))
        setOption(change, findPolicy(change.policy.value_or(target.policy)), text);
    if (arguments.has("--disable")) change.options.set("disabled_backends", Json::arrayOf(arguments.all("--disable")));
    for (const std::string& text : arguments.all("--dim")) {
        const auto [name, size] = assignment("--dim", text);
        setNumber(change, target, "dims", "--dim", name, size);
    }
    if (arguments.has("--opset")) setNumber(change, target, "opsets", "--opset", "", arguments.value("--opset"));
    document = retarget(std::move(document), change);
}

Document openDocument(const Arguments& arguments, std::string_view argument) {
    Document document = readDocument(openInput(arguments.value(argument)), terminalProgress());
    // The file's own registry stays an input when a flag puts another in its place.
    document.companions.push_back(registryFileOf(document));

    overrideTarget(document, arguments);
    applySessionFlags(document, arguments);
    if (arguments.has("--log")) {
        document = attachLog(document, Input::open(arguments.value("--log")), terminalProgress()).document;
        overrideTarget(document, arguments);  // The flags outrank the policy that the log suggests.
    }
    if (arguments.has("--profile")) {
        document = attachProfile(document, Input::open(arguments.value("--profile")), terminalProgress());
    }
    return document;
}

const Analysis& analyseAndWarn(Document document) {
    static auto* const kept = new std::vector<std::shared_ptr<const Analysis>>;
    kept->push_back(analyse(std::make_shared<const Document>(std::move(document)), terminalProgress()));
    clearProgress();
    for (const Diagnostic& warning : kept->back()->warnings) std::cerr << "warning: " << toText(warning) << '\n';
    return *kept->back();
}

InputGuard guardOf(const Document& document, const Arguments& arguments, Output output) {
    InputGuard guard;
    const bool savesGraph = output == Output::GraphFile;
    savesGraph ? guard.addForSaving(document) : guard.add(document);
    if (arguments.has("--baseline")) guard.add(std::filesystem::path(arguments.value("--baseline")));
    for (const std::string_view name : {"FILE", "[OTHER]", "--log", "--profile", "--optimised", "--baseline"}) {
        const bool maySaveOver = name == "FILE" && savesGraph && isGraphFile(document);
        if (arguments.value(name) == "-" && !maySaveOver) guard.add(std::filesystem::path("/dev/stdin"));
    }
    for (const std::string_view flag : {"--set", "--to-set"}) {
        for (const std::string& option : arguments.all(flag)) {
            const std::string value = assignment(flag, option).second;
            if (value.starts_with('@')) guard.add(std::filesystem::path(value.substr(1)));
        }
    }
    return guard;
}

void protectInput(const Document& document, const Arguments& arguments, Output output) {
    if (goesToStandardOutput(arguments)) return;
    const std::filesystem::path path = arguments.value("--output");
    if (output == Output::GraphFile && namesWritableModel(path)) {
        writerFor(document, path);
        output = Output::Report;
    } else if (output == Output::GraphFile) {
        refuseModelName(path);
    }
    guardOf(document, arguments, output).check(path);
}

void writeDocument(const Document& document, const Arguments& arguments) {
    if (namesWritableModel(arguments.value("--output"))) {
        const SavedModel saved =
            saveModel(document, arguments.value("--output"), guardOf(document, arguments), terminalProgress());
        clearProgress();
        if (saved.files.size() > 1)
            std::cerr << "The weights are in " << printable(saved.files.back().string())
                      << ". Keep the two files together.\n";
        for (const std::string& sentence : saved.leftOut) std::cerr << "warning: " << sentence << '\n';
        return;
    }
    const std::string path = goesToStandardOutput(arguments) ? "/dev/stdout" : arguments.value("--output");
    const std::string text = graphFileTextAt(document, path, terminalProgress());
    writeOutput(arguments, [&text](std::ostream& out) { out << text; });
}

}  // namespace kernelscope::cli
