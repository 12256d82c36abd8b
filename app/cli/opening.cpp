#include "app/cli/opening.h"

#include <algorithm>
#include <iostream>

#include "app/cli/terminal.h"
#include "engine/base/json_parser.h"
#include "engine/base/text.h"
#include "engine/named_input.h"

namespace kernelscope::cli {
namespace {

std::pair<std::string, std::string> assignment(std::string_view flag, std::string_view text) {
    const std::size_t equals = text.rfind('=');
    if (equals == std::string_view::npos || equals == 0)
        throw Error({.place = std::string(flag), .cause = fmt::format("expected NAME=VALUE, found \"{}\"", text)});
    return {std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))};
}

void setOption(Target& target, const std::string& text) {
    const auto [key, value] = assignment("--set", text);
    const auto& options = findPolicy(target.policy).info().options;
    std::vector<std::string_view> keys{"opsets", "dims", "disabled_backends"};
    for (const PolicyOption& option : options) keys.push_back(option.key);
    if (std::ranges::find(keys, key) == keys.end()) {
        throw Error({.place = "--set",
                     .cause = fmt::format("the policy has no option \"{}\"", key),
                     .hint = fmt::format("It has: {}.", fmt::join(keys, ", "))});
    }
    const auto option = std::ranges::find(options, key, &PolicyOption::key);
    if (value.starts_with('{') || value.starts_with('[') || value == "true" || value == "false") {
        target.options.set(key, parseJson(value, "--set"));
    } else {
        const bool isList = key == "disabled_backends" || (option != options.end() && option->fallback.isArray());
        target.options.set(key, isList ? Json::arrayOf(split(value, ',')) : Json(value));
    }
}

void setNumber(Json& options, std::string_view key, std::string_view flag, const std::string& name,
               const std::string& text) {
    const auto number = parseInteger(text);
    if (!number || *number < 0)
        throw Error({.place = std::string(flag), .cause = fmt::format("expected a whole number, found \"{}\"", text)});
    options.set(key, Json(options[key]).set(name, *number));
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
                              {"--set", "KEY=VALUE", "Set an option of the policy; `list` shows them", true},
                              {"--disable", "BACKEND", "Take a backend's kernels away", true},
                              {"--dim", "NAME=SIZE", "Pin a symbolic dimension", true},
                              {"--opset", "VERSION", "Take the model to be of this ONNX opset"},
                              {"--log", "FILE", "Set the framework's errors and warnings beside the verdicts"},
                              {"--profile", "FILE", "Rank by the times of ONNX Runtime's JSON or MindSpore's CSV"},
                          });
    return own;
}

void overrideTarget(Document& document, const Arguments& arguments) {
    Target& target = document.target;
    if (arguments.has("--policy")) {
        const PolicyInfo& policy = findPolicy(arguments.value("--policy")).info();
        // The file's registry was chosen for the file's policy.
        if (!target.policy.empty() && policy.name != target.policy) target.registry.clear();
        // The ops stay the framework's that they were written for, unless the file brings kernels for them.
        for (const Policy* own : allPolicies()) {
            const bool leaves = own->info().name == target.policy && own->info().dialect != policy.dialect;
            if (leaves && document.dialect.empty() && document.kernels.empty()) document.dialect = own->info().dialect;
        }
        target.policy = policy.name;
    }
    if (arguments.has("--registry")) {
        const std::string registry = arguments.value("--registry");
        loadRegistry(registry);
        target.registry = std::filesystem::exists(registry) ? std::filesystem::absolute(registry).string() : registry;
    }
    if (arguments.has("--no-reduce-precision")) target.options.set("reduce_precision", false);
    for (const std::string& text : arguments.all("--set")) setOption(target, text);
    if (arguments.has("--disable")) target.options.set("disabled_backends", Json::arrayOf(arguments.all("--disable")));
    for (const std::string& text : arguments.all("--dim")) {
        const auto [name, size] = assignment("--dim", text);
        setNumber(target.options, "dims", "--dim", name, size);
    }
    if (arguments.has("--opset")) setNumber(target.options, "opsets", "--opset", "", arguments.value("--opset"));
}

Document openDocument(const Arguments& arguments, std::string_view argument) {
    Document document = readDocument(openInput(arguments.value(argument)), terminalProgress());
    overrideTarget(document, arguments);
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

void protectInput(const Document& document, const Arguments& arguments, bool writesGraphFile) {
    const std::string ending = lowered(std::filesystem::path(arguments.value("--output")).extension().string());
    if (writesGraphFile && (ending == ".onnx" || ending == ".mindir" || ending == ".pdmodel" || ending == ".pb")) {
        throw Error(
            {.file = arguments.value("--output"),
             .cause = "Kernelscope writes only its own graph files, not models",
             .hint = "End the name in .graph.json. To mend the model itself, use the lines that `suggest` prints."});
    }
    std::error_code ignored;
    if (!std::filesystem::equivalent(document.path, arguments.value("--output"), ignored) ||
        (writesGraphFile && isGraphFile(document)))
        return;
    throw Error({.file = arguments.value("--output"),
                 .cause = "this is the input, which would be lost",
                 .hint = "Give -o another name."});
}

}  // namespace kernelscope::cli
