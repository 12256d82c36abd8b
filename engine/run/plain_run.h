#pragma once

#include "engine/run/run_plan.h"

namespace kernelscope {

/// What becomes of a value that the graph declares as a 16-bit float.
enum class Halves : std::uint8_t {
    Rounded,  ///< as on a device that has a kernel for every op
    Widened,  ///< it stays in float32, which is what such a model means
};

/// Whether some op gives a 16-bit float.
bool hasHalves(const Graph& typed);
/// Whether the reference kernels can run the whole graph.
bool runsPlainly(const Analysis& analysis);
/// The outputs of one pass in the graph's own dtypes, whatever kernels were selected. Throws `Error`.
std::vector<Tensor> runPlainly(const Analysis& analysis, const RunRequest& request, Progress& progress,
                               Halves halves = Halves::Rounded);
/// False if all is empty or NaN, with which anything would seem to agree.
bool holdsNumbers(const std::vector<Tensor>& outputs);
/// The worst output's largest difference over its largest magnitude. It is 1 where a truth value, an index or a count
/// differs, and infinite where values were lost.
double errorOf(const std::vector<Tensor>& truth, const std::vector<Tensor>& outputs);
/// For an op that a reference kernel refused.
Error refusalAt(const Analysis& analysis, NodeId op, std::string cause);

}  // namespace kernelscope
