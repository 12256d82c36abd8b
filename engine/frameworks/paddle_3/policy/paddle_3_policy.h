#pragma once

#include "engine/selection/policy.h"

namespace kernelscope::paddle3 {

const Policy& policy();

std::string settingText(const Json& options);
std::string_view uncheckedIn(const Json& options);

}  // namespace kernelscope::paddle3
