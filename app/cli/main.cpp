#include <iostream>
#include <new>

#include "app/cli/commands.h"
#include "app/cli/self_description.h"
#include "engine/base/diagnostic.h"

int main(int argc, char** argv) {
    using namespace kernelscope::cli;
    std::ios::sync_with_stdio(false);
    std::vector<Command> commands{
        selectCommand(), explainCommand(), convertCommand(), runCommand(),    suggestCommand(),
        diffCommand(),   costsCommand(),   listCommand(),    layoutCommand(),
    };
    addSelfDescription(commands);
    try {
        return runCommandLine(commands, argc, argv);
    } catch (const kernelscope::Error& error) {
        std::cerr << "error: " << error.what() << '\n';
    } catch (const std::bad_alloc&) {
        std::cerr << "error: out of memory\n";
    }
    return BadInput;
}
