#pragma once

#include "app/cli/command_line.h"

namespace kernelscope::cli {

Command selectCommand();
Command explainCommand();
Command convertCommand();
Command runCommand();
Command suggestCommand();
Command precisionCommand();
Command diffCommand();
Command costsCommand();
Command listCommand();
Command layoutCommand();

}  // namespace kernelscope::cli
