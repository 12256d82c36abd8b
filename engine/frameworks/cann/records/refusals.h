#pragma once

#include "engine/records/log_entry.h"

namespace kernelscope::cann {

/// Sets the diagnosis, and the input at fault, from the engines' reasons in EZ3002. Without any, no table lists the op.
void explainRefusals(std::string_view reasons, logs::LogEntry& entry);
/// `float16 or float32` for `DT_FLOAT16,DT_FLOAT,DT_FLOAT,`.
std::string dtypeListText(std::string_view list);

}  // namespace kernelscope::cann
