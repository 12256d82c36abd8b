#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "engine/analysis/analysis.h"
#include "engine/run/sample_tensors.h"

namespace kernelscope {

struct RunRequest {
    std::vector<NodeId> ops;  ///< empty for the whole graph
    /// By the feed's name. One that is not listed takes the graph's own values, else random ones.
    std::map<std::string, TensorRecipe, std::less<>> recipes;
    std::uint64_t seed = 1;
    int threads = 0;  ///< 0 for every core
    /// Nodes keep their tensors for inspection until this many bytes are kept. `watched` keeps them in any case.
    std::int64_t keptBytes = 0;
    NodeId watched = NodeId::None;
    /// About how long to spend on measuring each node's effect on the outputs.
    double rankingSeconds = 0;
    /// Takes the tensors and times from the library that made the analysis's session, if one did.
    bool inRuntime = false;
};

/// A tensor that the ops read but do not make: a source, or the output of an op that does not run.
struct Feed {
    Value value;
    std::string name;
    TensorType type;
    NodeKind kind = NodeKind::Input;
    bool hasOwnValues = false;
};

struct RunPlan {
    std::vector<NodeId> ops;  ///< in running order
    std::vector<Feed> feeds;
    /// The graph's outputs; or of a part of it, the values that it does not read itself.
    std::vector<Value> outputs;
    bool wholeGraph = true;
};

RunPlan planRun(const Analysis& analysis, std::span<const NodeId> ops);
/// The real framework always runs the whole graph, and is fed only its inputs.
RunPlan planRunInRuntime(const Analysis& analysis);
/// These ops and every op that they depend on.
std::vector<NodeId> withProducers(const Analysis& analysis, std::span<const NodeId> ops);
/// The op of that name, or the ops in that scope; none if there are neither.
std::vector<NodeId> opsNamed(const Analysis& analysis, std::string_view nameOrScope);

/// Why the plan cannot run: it names every op that has no reference kernel, and every tensor that none could take.
std::optional<Diagnostic> obstacleTo(const Analysis& analysis, const RunPlan& plan);

/// The sizes that named dimensions have in this run. Any other that is not known counts as 1.
using DimSizes = std::map<Dim, Dim>;
Shape resolved(const Shape& shape, const DimSizes& sizes);
/// An estimate of the most bytes held at one time, from the declared shapes, kept tensors aside.
double peakBytesOf(const Analysis& analysis, const RunPlan& plan, const DimSizes& sizes);
/// By node id: the step after which nothing reads the node, or the number of steps if an output needs it.
std::vector<std::size_t> lastReads(const Analysis& analysis, const RunPlan& plan);

}  // namespace kernelscope
