#pragma once

#include "app/cli/command_line.h"
#include "engine/analysis/search.h"
#include "engine/catalog.h"
#include "engine/input_guard.h"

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
enum class Output : std::uint8_t { Report, GraphFile };

/// All that the command reads for this document.
InputGuard guardOf(const Document& document, const Arguments& arguments, Output output = Output::Report);
/// Throws `Error` if `--output` is one of those files.
void protectInput(const Document& document, const Arguments& arguments, Output output = Output::Report);
/// To `--output`: as a model if its name asks for one, else as a graph file with its references spelled from there.
void writeDocument(const Document& document, const Arguments& arguments);

}  // namespace kernelscope::cli
