#pragma once

#include "app/cli/command_line.h"
#include "engine/graph/document.h"

/// For the commands that compare numbers on sample inputs.
namespace kernelscope::cli {

Parameter samplesParameter();
Parameter toleranceParameter();
/// Those of `--input` take the place of the ones that the graph remembers.
void applySamples(Document& document, const Arguments& arguments);
double toleranceOf(const Arguments& arguments);
/// Throws `Error` for a value that is no such number.
double numberOf(const Arguments& arguments, std::string_view flag, double usual, double least);

}  // namespace kernelscope::cli
