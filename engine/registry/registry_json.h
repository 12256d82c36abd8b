#pragma once

#include "engine/base/files.h"
#include "engine/registry/registry.h"

namespace kernelscope {

// Our own registry file:
//   {"kernelscope_registry": 1, "name", "family", "framework", "version", "origin", "licence",
//    "ops": [{"op", "domain", "backend", "kernels": [{"inputs": [ports], "outputs": [ports], ...}], ...}], ...}
// Further keys at each level become that level's `details`. A kernel's backend defaults to its entry's.
bool isRegistryJson(std::string_view head);
Registry readRegistryJson(const Input& input);

}  // namespace kernelscope
