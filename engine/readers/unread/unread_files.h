#pragma once

#include <optional>

#include "engine/base/diagnostic.h"
#include "engine/base/files.h"

namespace kernelscope {

/// For a file that no reader takes: what it is, if that can be told, and what to export instead.
std::optional<Diagnostic> describeUnreadFile(const Input& input);

}  // namespace kernelscope
