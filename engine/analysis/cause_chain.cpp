#include "engine/analysis/cause_chain.h"

#include <algorithm>

#include "engine/base/text.h"
#include "engine/selection/execution.h"

namespace kernelscope {
namespace {

class Tracker {
public:
    Tracker(const Analysis& analysis, Aspect aspect, Port sought)
        : m_analysis(analysis), m_aspect(aspect), m_sought(sought) {
        for (const Placement& placement : analysis.placements)
            m_placedBy[indexOf(placement.source)] = placement.by.node;
    }

    bool has(Port port) const {
        return m_aspect == Aspect::DType ? port.dtype == m_sought.dtype : port.format == m_sought.format;
    }
    std::string_view name() const {
        return m_aspect == Aspect::DType ? nameOf(m_sought.dtype) : m_sought.format.view();
    }
    NodeId placerOf(NodeId source) const { return m_placedBy[indexOf(source)]; }

    /// The input from which the op's kernel took it over: one that lay so when the op was decided. Feature maps lead.
    std::optional<std::size_t> inheritedInput(NodeId op) const {
        const Trace& trace = m_analysis.trace(op);
        const Kernel* kernel = trace.selectedKernel();
        if (kernel && !couldDiffer(trace)) return std::nullopt;
        std::optional<std::size_t> found;
        for (std::size_t index = 0; index < std::min(trace.query.inputs.size(), m_analysis.graph[op].inputs.size());
             ++index) {
            const QueryInput& input = trace.query.inputs[index];
            const bool taken = !kernel || (index < kernel->inputs.size() && has(kernel->inputs[index]));
            if (!input.present || !taken || !brings(input, trace)) continue;
            if (!found || (input.featureMap && !trace.query.inputs[*found].featureMap)) found = index;
        }
        return found;
    }

    std::string whyItStarts(NodeId op, Value value) const {
        const Trace& trace = m_analysis.trace(op);
        const Node& node = m_analysis.graph[op];
        const bool ownDType = m_aspect == Aspect::DType && m_analysis.graph.typeOf(value).dtype == m_sought.dtype;
        if (ownDType) return fmt::format("{} starts it: the graph gives its result as {}.", node.op, name());
        if (m_aspect == Aspect::Format && m_analysis.session)
            return fmt::format("{} starts it: the session gives its result in {}.", node.op, name());
        if (m_aspect == Aspect::DType || !trace.selectedKernel())
            return fmt::format("{} starts it: {}.", node.op, describe(trace.verdict.why));
        if (!couldDiffer(trace) || !trace.verdict.decidedBy)
            return fmt::format("{} starts it: its only kernels for these dtypes use {}.", node.op, name());
        return fmt::format("{} starts it: {}.", node.op, describe(*trace.verdict.decidedBy));
    }

private:
    // An exact kernel follows the graph's dtypes, whatever lies on the device.
    bool brings(const QueryInput& input, const Trace& trace) const {
        if (m_aspect == Aspect::DType && trace.verdict.status != Status::Raised &&
            trace.verdict.status != Status::Reduced) {
            return input.type.dtype == m_sought.dtype;
        }
        return has(input.device) && (input.origin == NodeKind::Op || input.device.dtype != DType::Unknown);
    }

    // A kernel inherits nothing if it would have been the same whatever arrived.
    bool couldDiffer(const Trace& trace) const {
        if (m_aspect == Aspect::DType && trace.verdict.status == Status::Exact) return true;
        if (m_aspect == Aspect::Format && trace.followsInputFormat) return true;
        return std::ranges::any_of(trace.candidates, [this](const Candidate& other) {
            return other.credits && std::ranges::none_of(other.kernel.outputs, [this](Port port) { return has(port); });
        });
    }

    const Analysis& m_analysis;
    Aspect m_aspect;
    Port m_sought;
    std::vector<NodeId> m_placedBy = std::vector(m_analysis.graph.idLimit(), NodeId::None);
};

/// The written value that readers get in place of the result of an op that was dropped.
Value passedOn(const Analysis& analysis, Value value) {
    const Execution execution(analysis);
    const Rewrite* rewrite = execution.rewriteOf(value.node);
    // Of a whole session, only a twin is known to stand in for an op that does not run.
    const bool isDropped = rewrite && !analysis.rewrites.isWhole && rewrite->kind == Rewrite::Kind::Fold &&
                           execution.follow(value).launch != LaunchId::None;
    return isDropped ? analysis.graph[value.node].inputs.front() : Value();
}

std::vector<NodeId> heirsOf(const Analysis& analysis, const Tracker& tracker, NodeId origin) {
    std::vector<bool> holds(analysis.graph.idLimit());
    holds[indexOf(origin)] = true;
    std::vector<NodeId> heirs;
    for (const NodeId op : analysis.order) {
        const auto holdsIt = [&](Value input) {
            const NodeId placer = input.present() ? tracker.placerOf(input.node) : NodeId::None;
            return input.present() &&
                   (holds[indexOf(input.node)] || (placer != NodeId::None && holds[indexOf(placer)]));
        };
        const std::vector<Value>& inputs = analysis.graph[op].inputs;
        if (op == origin || std::ranges::none_of(inputs, holdsIt)) continue;
        if (const auto input = tracker.inheritedInput(op); input && holdsIt(inputs[*input])) {
            holds[indexOf(op)] = true;
            heirs.push_back(op);
        }
    }
    return heirs;
}

}  // namespace

CauseChain causeChain(const Analysis& analysis, Value value, Aspect aspect) {
    const Graph& graph = analysis.graph;
    const Port state = analysis.state(value);
    const Tracker tracker(analysis, aspect,
                          {state.dtype == DType::Unknown ? graph.typeOf(value).dtype : state.dtype, state.format});
    CauseChain chain;
    std::vector<bool> visited(graph.idLimit());
    while (value.present() && !visited[indexOf(value.node)]) {
        visited[indexOf(value.node)] = true;
        const Node& node = graph[value.node];
        Value next;
        std::string text;
        if (const Value passed = passedOn(analysis, value); passed.present() && tracker.has(analysis.state(passed))) {
            next = passed;
            text = fmt::format("{} does not run, so {} passes through it.", node.op, tracker.name());
        } else if (!node.isSource()) {
            const auto input = tracker.inheritedInput(value.node);
            if (input) next = node.inputs[*input];
            text = input ? fmt::format("{} keeps {} from input {}.", node.op, tracker.name(), *input)
                         : tracker.whyItStarts(value.node, value);
        } else if (const NodeId placer = tracker.placerOf(value.node);
                   placer != NodeId::None && !visited[indexOf(placer)] &&
                   !(aspect == Aspect::DType && tracker.has({node.outputs[0].dtype}))) {
            next = {placer};
            text = fmt::format("The kernel of {} placed this {} in {}.", graph[placer].op, nameOf(node.kind),
                               tracker.name());
        } else {
            text = fmt::format("This {} starts it: it is in {}.", nameOf(node.kind), tracker.name());
        }
        chain.links.push_back({value, std::move(text)});
        value = next;
    }
    if (!chain.links.empty()) chain.heirs = heirsOf(analysis, tracker, chain.links.back().value.node);
    return chain;
}

}  // namespace kernelscope
