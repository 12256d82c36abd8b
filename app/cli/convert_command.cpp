#include <iostream>

#include "app/cli/commands.h"
#include "app/cli/opening.h"
#include "app/cli/terminal.h"

namespace kernelscope::cli {
namespace {

int convert(const Arguments& arguments) {
    const Document document = openDocument(arguments);
    protectInput(document, arguments, true);
    clearProgress();
    for (const Diagnostic& warning : document.warnings) std::cerr << "warning: " << toText(warning) << '\n';
    writeOutput(arguments, [&](std::ostream& out) { out << graphFileText(document); });
    return Fine;
}

}  // namespace

Command convertCommand() {
    return {"convert", "Write any file that Kernelscope reads as a graph file",
            withModelParameters({outputParameter()}), convert};
}

}  // namespace kernelscope::cli
