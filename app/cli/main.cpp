#include <iostream>
#include <new>

#include "app/cli/commands.h"
#include "app/cli/self_description.h"
#include "app/cli/terminal.h"
#include "engine/base/diagnostic.h"
#include "engine/base/output_file.h"
#include "engine/base/text.h"

int main(int argc, char** argv) {
    using namespace kernelscope::cli;
    std::ios::sync_with_stdio(false);
    kernelscope::removeDraftsOnSignals();
    std::vector<Command> commands{
        selectCommand(),    explainCommand(), convertCommand(), runCommand(),  suggestCommand(),
        precisionCommand(), diffCommand(),    costsCommand(),   listCommand(), layoutCommand(),
    };
    addSelfDescription(commands);
    try {
        const int status = runCommandLine(commands, argc, argv);
        flushStandardOutput();
        return status;
    } catch (const kernelscope::Error& error) {
        std::cerr << "error: " << error.what() << '\n';
    } catch (const std::bad_alloc&) {
        std::cerr << "error: out of memory\n";
    } catch (const std::filesystem::filesystem_error& error) {
        std::cerr << "error: " << kernelscope::printable(error.what()) << '\n';
    }
    return BadInput;
}
