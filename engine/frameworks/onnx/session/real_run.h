#pragma once

#include "engine/run/executor.h"

namespace kernelscope::onnxruntime {

/// `declared` is then a session without optimisation, `selected` the session as asked, and the times are those of a
/// profile of the latter. Throws `Error`.
RunResult runInRuntime(const Analysis& analysis, const RunRequest& request, Progress& progress);

std::vector<Tensor> outputsInRuntime(const Analysis& analysis, const RunRequest& request, Progress& progress);

}  // namespace kernelscope::onnxruntime
