#pragma once

#include "engine/registry/registry_format.h"

namespace kernelscope::cann {

/// One file of AI Core's op information.
bool isOpInformation(std::string_view head);
Registry readOpInformation(const Input& file);
/// Every chip's tables and AI CPU's, from the `opp` folder of an installation or the folder above it. An entry's
/// `domain` is its chip's folder. Throws `Error`.
Registry readInstallation(const Input& folder);

}  // namespace kernelscope::cann
