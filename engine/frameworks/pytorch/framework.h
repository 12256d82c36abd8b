#pragma once

#include "engine/framework.h"

namespace kernelscope {

Framework pyTorchFramework();

}  // namespace kernelscope
