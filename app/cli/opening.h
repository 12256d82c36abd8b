#pragma once

#include "app/cli/command_line.h"
#include "engine/analysis/search.h"
#include "engine/catalog.h"

/// What the commands that read a model share.
namespace kernelscope::cli {

/// `FILE`, then `own`, then the flags that override the file's target.
std::vector<Parameter> withModelParameters(std::vector<Parameter> own);
/// The flags as a target, on top of `document`'s.
void overrideTarget(Document& document, const Arguments& arguments);

/// The file named by the argument, with the flags applied.
Document openDocument(const Arguments& arguments, std::string_view argument = "FILE");
/// Prints the warnings. The result is never freed: at a million nodes that alone would take seconds.
const Analysis& analyseAndWarn(Document document);
/// Throws `Error` if `--output` is the model itself, which writing would destroy.
void protectInput(const Document& document, const Arguments& arguments, bool writesGraphFile);

}  // namespace kernelscope::cli
