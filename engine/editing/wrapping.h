#pragma once

#include <functional>
#include <map>
#include <unordered_map>

#include "engine/editing/edit.h"

namespace kernelscope {

/// Puts ops between Casts. One pass at the end serves them all, so that many take linear time.
class Wrapping {
public:
    using MakeCast = std::function<Node(Value input, DType to)>;

    /// `node` is the op, with its outputs stated.
    void wrap(Graph& graph, Node node, const edit::RunBetweenCasts& run, std::string_view dialect,
              const MakeCast& makeCast);
    /// Has the readers read the Casts, and gives each Cast its place beside its op.
    void finish(Graph& graph);

private:
    struct Casts {
        std::vector<NodeId> before, after;
        std::vector<Value> outputs;  ///< what readers get in place of each; absent where that stays
    };

    std::unordered_map<NodeId, Casts> m_casts;
    std::map<std::tuple<NodeId, std::uint32_t, DType, std::uint32_t>, Value> m_inputCasts;  // readers share them
};

/// Where such a Cast only undoes the one before it, both go, so an island of ops has Casts only at its edge.
void cancelWrappingCasts(Graph& graph, const Graph& typed);

}  // namespace kernelscope
