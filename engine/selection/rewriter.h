#pragma once

#include "engine/selection/selection.h"

namespace kernelscope {

/// The graph with nothing decided: each op is one launch, and each value lies as it is written.
Selection unselected(Graph graph);

/// The one way to change what runs. A node is rewritten after it was decided.
class Rewriter {
public:
    explicit Rewriter(Selection& selection) : m_selection(selection) {}

    /// Adds a conversion, which no reader has yet, and gives its index. Its step is its reason.
    std::uint32_t insert(const Conversion& conversion);
    /// Makes `last` the conversion that this reader reads.
    void route(Use reader, std::uint32_t last);

    /// Nothing runs for the op. Its readers get `result`; by default a value that is known beforehand.
    void fold(NodeId op, Reason why, Link result = {});
    /// The launches of the body of the op's `Decision` run in its place.
    void expand(NodeId op, Reason why);
    /// One launch does the work of all these ops, with the kernel and the outputs of the last.
    void fuse(const std::vector<NodeId>& ops, std::vector<Link> inputs, Reason why);
    /// The op runs as it is written after all.
    void restore(NodeId op);

    /// Forgets all that was predicted to run. `record` then adds each launch of a real session, in order.
    void beginRecord(std::string origin);
    void record(Rewrites::Added launch) { add(std::move(launch)); }
    void recordFate(NodeId op, Rewrites::Fate fate, std::optional<Rewrite> rewrite);

private:
    LaunchId add(Rewrites::Added launch);
    std::size_t log(Rewrite rewrite);

    Selection& m_selection;
};

}  // namespace kernelscope
