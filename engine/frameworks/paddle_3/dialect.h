#pragma once

#include "engine/ops/dialect.h"

namespace kernelscope::paddle3 {

const Dialect& dialect();

}  // namespace kernelscope::paddle3
