#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kernelscope::cli {

enum ExitStatus : int { Fine = 0, Findings = 1, BadInput = 2 };

struct Parameter {
    /// `FILE` for an argument by position, `[OTHER]` for an optional one, else `--flag` or `-o,--output`.
    std::string_view names;
    std::string_view valueName;  ///< empty for a switch
    std::string help;
    bool repeats = false;
};

/// What was given, under each parameter's last name (`FILE`, `--output`).
class Arguments {
public:
    bool has(std::string_view name) const { return values.contains(name); }
    /// Empty if not given.
    std::string value(std::string_view name) const { return has(name) ? values.find(name)->second.back() : ""; }
    std::vector<std::string> all(std::string_view name) const {
        return has(name) ? values.find(name)->second : std::vector<std::string>();
    }

    std::map<std::string, std::vector<std::string>, std::less<>> values;
};

struct Command {
    std::string_view name;
    std::string_view help;  ///< empty hides the command
    std::vector<Parameter> parameters;
    /// Throws `Error` for bad input.
    std::function<int(const Arguments&)> run;
};

/// Answers --help and --version, refuses a wrong call, or runs the command.
int runCommandLine(std::span<const Command> commands, int argc, char** argv);

}  // namespace kernelscope::cli
