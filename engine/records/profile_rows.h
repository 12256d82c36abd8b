#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/base/files.h"
#include "engine/base/progress.h"
#include "engine/graph/graph.h"

namespace kernelscope {

/// What a profile says of one node.
struct ProfileRow {
    struct Tensor {
        Port port;
        Shape shape;  ///< on the device
    };
    std::string name, op;
    Symbol backend;
    std::optional<double> microseconds;  ///< in one run, without the nodes that ran inside it
    std::optional<std::size_t> index;    ///< the node's place in its graph, where the profile gives it
    std::vector<Tensor> inputs, outputs;
    std::optional<std::size_t> within;  ///< the earlier row of the loop or branch that ran it
    bool dtypesCorrected = false;       ///< the profiler gave them wrong names

    /// With `attributes` it tells all that the choice hangs on, so our rules can say why.
    bool replayable = false;
    Json attributes;
    Json options;  ///< keys of the target that it shows
};

/// For each row, the op of the graph that it names, or None.
std::vector<NodeId> nodesOfRows(const std::vector<ProfileRow>& rows, const Graph& graph);

/// A kind of file that a framework's profiler writes.
struct ProfileFormat {
    std::string_view title;        ///< completes `Give ...`
    std::string_view namesAdvice;  ///< how to get a profile whose names are the model's
    std::string_view timesAdvice;  ///< what to do with one that has no times
    bool (*recognises)(std::string_view head);
    std::vector<ProfileRow> (*read)(const Input& input, Progress& progress);
    /// The policy that is nearest to the framework that wrote it.
    std::string_view (*policyFor)(const std::vector<ProfileRow>& rows, std::string_view fileName);
    /// The graph's shape behind a device shape, padding included.
    Shape (*graphShapeOf)(const ProfileRow::Tensor& tensor);
};

}  // namespace kernelscope
