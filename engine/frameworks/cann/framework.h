#pragma once

#include "engine/framework.h"

namespace kernelscope {

Framework cannFramework();

}  // namespace kernelscope
