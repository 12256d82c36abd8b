#pragma once

#include "app/cli/command_line.h"

namespace kernelscope::cli {

/// The hidden commands `manual` and `completion`, which print the man page and the bash completion. Both are made from
/// the table of commands, so neither can fall behind it. `commands` must outlive them.
void addSelfDescription(std::vector<Command>& commands);

}  // namespace kernelscope::cli
