#pragma once

#include "engine/ops/dialect.h"

namespace kernelscope::pytorch {

const Dialect& dialect();

}  // namespace kernelscope::pytorch
