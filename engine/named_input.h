#pragma once

#include <string>

#include "engine/base/files.h"

namespace kernelscope {

/// What a command line names: a file, a folder or `sample:NAME`. Throws `Error`.
Input openInput(const std::string& name);

}  // namespace kernelscope
