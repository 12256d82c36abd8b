#pragma once

#include "engine/ops/dialect.h"

namespace kernelscope::cann {

/// The ops of CANN's graph engine.
const Dialect& dialect();

}  // namespace kernelscope::cann
