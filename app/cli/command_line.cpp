#include "app/cli/command_line.h"

#include <CLI/CLI.hpp>
#include <iostream>

#include "engine/base/resources.h"
#include "engine/base/text.h"

namespace kernelscope::cli {
namespace {

constexpr const char* kFooter =
    "FILE is a graph file, a model, an IR dump or a log, told apart by content; - is standard input, and sample:NAME "
    "a\n"
    "bundled example. Exit status: 0 every node has a kernel, 1 some node has none, 2 the input or the call was wrong.";

void declare(CLI::App& app, const Parameter& parameter, Arguments& arguments) {
    const std::string names(parameter.names), key(split(parameter.names, ',').back());
    if (names.starts_with('-') && parameter.valueName.empty()) {
        app.add_flag_callback(names, [&arguments, key] { arguments.values[key] = {""}; }, parameter.help);
        return;
    }
    const auto keep = [&arguments, key](const CLI::results_t& results) {
        arguments.values[key] = results;
        return true;
    };
    const bool optional = names.starts_with('[');
    app.add_option(optional ? names.substr(1, names.size() - 2) : names, keep, parameter.help)
        ->type_name(std::string(parameter.valueName))
        ->required(!names.starts_with('-') && !optional)
        ->multi_option_policy(parameter.repeats ? CLI::MultiOptionPolicy::TakeAll : CLI::MultiOptionPolicy::TakeLast);
}

// The parser's own words for a stray word do not say what was meant.
std::string hintFor(std::span<const Command> commands, std::span<char*> words) {
    std::vector<std::string_view> names;
    for (const Command& command : commands) {
        names.push_back(command.name);
        if (words.empty() || command.name != words[0]) continue;
        names.clear();
        for (const Parameter& parameter : command.parameters) names.push_back(split(parameter.names, ',').back());
        for (const std::string_view word : words) {
            const std::string_view flag = split(word, '=').front();
            if (flag.starts_with("--") && nearestWord(flag, names) != flag) return didYouMean(flag, names);
        }
        return {};
    }
    return words.empty() ? "" : didYouMean(words[0], names);
}

}  // namespace

int runCommandLine(std::span<const Command> commands, int argc, char** argv) {
    CLI::App app("Shows why a deep-learning framework chose the kernel that it chose for each op.", "kernelscope-cli");
    app.set_version_flag("--version", fmt::format("kernelscope-cli {}", programVersion()));
    app.require_subcommand(1);
    app.footer(kFooter);
    Arguments arguments;
    for (const Command& command : commands) {
        CLI::App* sub = app.add_subcommand(std::string(command.name), std::string(command.help));
        if (command.help.empty()) sub->group("");
        for (const Parameter& parameter : command.parameters) declare(*sub, parameter, arguments);
    }
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const CLI::ParseError& error) {
        const std::string hint = hintFor(commands, std::span(argv + 1, argv + argc));
        std::cerr << "kernelscope-cli: " << printable(error.what()) << '\n'
                  << (hint.empty() ? "See kernelscope-cli --help." : hint) << '\n';
        return BadInput;
    }
    for (const Command& command : commands) {
        if (app.got_subcommand(std::string(command.name))) return command.run(arguments);
    }
    return BadInput;
}

}  // namespace kernelscope::cli
