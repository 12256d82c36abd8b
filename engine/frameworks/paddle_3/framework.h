#pragma once

#include "engine/framework.h"

namespace kernelscope {

Framework paddle3Framework();

}  // namespace kernelscope
