#include "app/cli/self_description.h"

#include <iostream>

#include "engine/base/resources.h"
#include "engine/base/text.h"
#include "engine/catalog.h"

namespace kernelscope::cli {
namespace {

constexpr auto kManualHead = R"(.TH KERNELSCOPE-CLI 1 "" "Kernelscope {}" "User Commands"
.SH NAME
kernelscope\-cli \- show why a deep-learning framework chose each kernel
.SH SYNOPSIS
.B kernelscope\-cli
.I COMMAND
[\fIARGUMENT\fR...] [\fIOPTION\fR...]
.SH DESCRIPTION
Replays a framework's kernel selection on a graph, without the framework and without a device.
.I FILE
is a graph file, a model, an IR dump or a log, told apart by content;
.B \-
is standard input, and
.BI sample: NAME
a bundled example.
.SH COMMANDS
)";

constexpr auto kManualTail = R"(.SH EXIT STATUS
.TP
0
Every node has a kernel.
.TP
1
Some node has none, or the command found what it looks for, such as a difference. The report is still whole.
.TP
2
The input or the call was wrong. Standard error names the file, the place and the cause.
.SH ENVIRONMENT
.TP
.B NO_COLOR
If set, output has no colour even on a terminal.
.SH EXAMPLES
.EX
kernelscope\-cli select model.onnx
kernelscope\-cli select sample:resnet50 \-\-format json \-o report.json
.EE
.SH SEE ALSO
.BR kernelscope (1)
)";

constexpr auto kCompletion =
    R"(# bash completion for kernelscope-cli and kernelscope; printed by `kernelscope-cli completion`.

_kernelscope() {{
    # Bash splits words at colons, so the line is split again to see sample:NAME whole.
    local before=${{COMP_LINE:0:COMP_POINT}} words= files=
    local word=${{before##*[[:space:]]}} previous=${{COMP_WORDS[COMP_CWORD-1]}} command=${{COMP_WORDS[1]}}
    [[ $1 == *-cli ]] || command=window
    if [[ $command != window && $COMP_CWORD == 1 ]]; then
        words='{commands} --help --version'
    elif [[ $word == -* ]]; then
        case $command in
{options}        window) words='--select --screenshot --theme --help --version' ;;
        esac
    else
        case $command$previous in
        select--format) words='{formats}' ;;
        *--format) words='text json' ;;
        *--policy) words='{policies}' ;;
        *--theme) words='light dark' ;;
        *--registry) words='{registries}' files=1 ;;
        *) files=1; [[ $word == sample* ]] && words='{samples}' ;;
        esac
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
    [[ $word == *:* && $COMP_WORDBREAKS == *:* ]] && COMPREPLY=("${{COMPREPLY[@]#*:}}")
    if [[ $files && $word != sample:* ]]; then
        compopt -o filenames 2>/dev/null
        mapfile -t -O "${{#COMPREPLY[@]}}" COMPREPLY < <(compgen -f -- "$2")
    fi
    return 0
}}
complete -F _kernelscope kernelscope-cli kernelscope
)";

std::string roff(std::string_view text) {
    std::string escaped = text.starts_with('.') || text.starts_with('\'') ? "\\&" : "";
    for (const char letter : text) {
        escaped += letter == '-' ? "\\-" : letter == '\\' ? "\\e" : letter == '\n' ? " " : std::string(1, letter);
    }
    return escaped;
}

void writeManual(std::span<const Command> commands) {
    std::cout << fmt::format(kManualHead, programVersion());
    for (const Command& command : commands) {
        if (command.help.empty()) continue;
        std::cout << ".SS " << command.name << '\n' << roff(command.help) << ".\n";
        for (const Parameter& parameter : command.parameters) {
            const std::string names = fmt::format("{}", fmt::join(split(parameter.names, ','), ", "));
            std::cout << fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}.{}\n", roff(names), roff(parameter.valueName),
                                     roff(parameter.help), parameter.repeats ? " May be repeated." : "");
        }
    }
    std::cout << ".SH POLICIES\n";
    for (const Policy* policy : allPolicies()) {
        const PolicyInfo& info = policy->info();
        std::cout << fmt::format(".TP\n.B {}\n{}, by the rules of {}.\n", roff(info.name), roff(info.title),
                                 roff(info.rules));
    }
    std::cout << kManualTail;
}

void writeCompletion(std::span<const Command> commands) {
    std::string names, options, formats, policies, registries, samples;
    const auto add = [](std::string& words, std::string_view word) { (words += words.empty() ? "" : " ") += word; };
    for (const Command& command : commands) {
        if (command.help.empty()) continue;
        add(names, command.name);
        std::string flags;
        for (const Parameter& parameter : command.parameters) {
            if (parameter.names.starts_with('-')) add(flags, split(parameter.names, ',').back());
        }
        add(flags, "--help");
        options += fmt::format("        {}) words='{}' ;;\n", command.name, flags);
    }
    for (const ReportFormat& format : allReportFormats()) add(formats, format.name);
    for (const Policy* policy : allPolicies()) {
        add(policies, policy->info().name);
        for (const std::string& registry : builtInRegistries(*policy)) add(registries, registry);
    }
    for (const Sample& sample : allSamples()) add(samples, "sample:" + sample.name);
    std::cout << fmt::format(kCompletion, fmt::arg("commands", names), fmt::arg("options", options),
                             fmt::arg("formats", formats), fmt::arg("policies", policies),
                             fmt::arg("registries", registries), fmt::arg("samples", samples));
}

}  // namespace

void addSelfDescription(std::vector<Command>& commands) {
    for (const auto& [name, write] : {std::pair("manual", &writeManual), std::pair("completion", &writeCompletion)}) {
        commands.push_back({.name = name, .run = [&commands, write = write](const Arguments&) {
                                write(commands);
                                return Fine;
                            }});
    }
}

}  // namespace kernelscope::cli
