#pragma once

#include <span>

#include "engine/run/run_plan.h"

namespace kernelscope {

/// Each argument is `NAME=TENSOR`, or a file or folder that says itself which input gets what:
/// - an `.npz` with an array for each input is one sample, and so is any tensor file where there is just one input;
/// - `NAME.npy`, `NAME.pb` and `input_K.pb` go to that input;
/// - a folder of such files is one sample, and any other holds samples of these kinds.
/// A name that is given several times makes several samples, and one that is given once serves all. Throws `Error`.
std::vector<InputSample> samplesFrom(const Graph& graph, std::span<const std::string> arguments);
RunRequest requestFor(const InputSample& sample);
/// What to call it in a list.
std::string titleOf(const InputSample& sample);

}  // namespace kernelscope
