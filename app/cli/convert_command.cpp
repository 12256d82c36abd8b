#include <iostream>

#include "app/cli/commands.h"
#include "app/cli/opening.h"
#include "app/cli/sample_flags.h"
#include "app/cli/terminal.h"
#include "engine/ops/prepare.h"

namespace kernelscope::cli {
namespace {

int convert(const Arguments& arguments) {
    Document document = openDocument(arguments);
    applySamples(document, arguments);
    protectInput(document, arguments, Output::GraphFile);
    if (arguments.has("--with-types")) {
        const Policy& policy = findPolicy(document.target.policy);
        document = withStatedTypes(std::move(document), policy.info().dialect, terminalProgress());
    }
    clearProgress();
    for (const Diagnostic& warning : document.warnings) std::cerr << "warning: " << toText(warning) << '\n';
    writeDocument(document, arguments);
    return Fine;
}

}  // namespace

Command convertCommand() {
    return {"convert", "Write any file that Kernelscope reads as a graph file, or a model as a model",
            withModelParameters({outputParameter(),
                                 samplesParameter(),
                                 {"--with-types", "", "Write out the inferred dtypes and shapes too"}}),
            convert};
}

}  // namespace kernelscope::cli
