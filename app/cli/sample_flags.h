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

}  // namespace kernelscope::cli
