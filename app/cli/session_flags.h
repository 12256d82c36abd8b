#pragma once

#include "app/cli/command_line.h"
#include "engine/analysis/analysis.h"

/// The flags that bring in what the real framework makes of a model.
namespace kernelscope::cli {

std::vector<Parameter> sessionParameters();
/// On top of the document's own request. Throws `Error`.
void applySessionFlags(Document& document, const Arguments& arguments);

Parameter viewParameter();
/// The analysis itself, which must outlive the result, or with that flag its session's own graph.
std::shared_ptr<const Analysis> chosenView(const Analysis& analysis, const Arguments& arguments);

}  // namespace kernelscope::cli
