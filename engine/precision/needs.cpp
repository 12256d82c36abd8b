#include "engine/precision/needs.h"

#include <algorithm>

#include "engine/base/text.h"
#include "engine/catalog.h"
#include "engine/editing/casts.h"
#include "engine/framework.h"
#include "engine/precision/conversion.h"
#include "engine/retarget.h"

namespace kernelscope::precision {
namespace {

/// A constant with more elements is taken for a weight, and no table of frequencies or scales.
constexpr std::int64_t kLargestTable = 1024;

class ValueRules {
public:
    ValueRules(const FloatGraph& floats, const Ranges& ranges, double headroom)
        : m_floats(floats),
          m_graph(floats.graph()),
          m_ranges(ranges),
          m_headroom(headroom),
          m_needs(m_graph.idLimit()) {}

    Needs run() && {
        for (const auto* list : {&m_graph.sources(), &m_floats.order()}) {
            for (const NodeId id : *list) {
                for (Value value{id, 0}; value.output < m_graph[id].outputs.size(); ++value.output) {
                    if (m_floats.holdsFloat(value)) keepIfTooLarge(value);
                }
            }
        }
        for (const NodeId source : m_graph.sources()) keepIfVanishing(source);
        for (const NodeId op : m_floats.order()) keepIfQuantising(op);
        keepPositions();
        return std::move(m_needs);
    }

private:
    void keep(NodeId op, const Need& need) {
        std::optional<Need>& held = m_needs[indexOf(op)];
        if (!held || (held->cause == need.cause && held->severity < need.severity)) held = need;
    }

    void keepReaders(Value value, const Need& need) {
        for (const Use use : m_floats.readers().of(value.node)) {
            if (valueAt(m_graph, use) == value && m_floats.kindAt(use) == PortKind::Follows) keep(use.node, need);
        }
    }

    void keepValue(Value value, const Need& need) {
        if (m_floats.kindAt(value) == PortKind::Follows) keep(value.node, need);
        keepReaders(value, need);
    }

    void keepIfTooLarge(Value value) {
        const Range& range = m_ranges.of(value);
        const double largest = limitsOf(m_floats.narrow()).largest;
        if (range.magnitude() * (m_floats.isConstant(value.node) ? 1 : m_headroom) <= largest) return;
        keepValue(value,
                  {WideCause::Overflow,
                   fmt::format("{} reaches {}; {} ends at {}{}.", m_graph.referenceTo(value),
                               magnitudeText(range.extreme()), m_floats.narrow(), magnitudeText(largest),
                               range.magnitude() <= largest ? ", which leaves too little room for other inputs" : ""),
                   range.magnitude()});
    }

    /// A guarded value may be as small as its guard, until some op has computed with it.
    void keepIfVanishing(NodeId source) {
        const double magnitude = m_ranges.of({source}).magnitude(), smallest = limitsOf(m_floats.narrow()).smallest;
        if (!m_floats.isConstant(source) || magnitude == 0 || magnitude > smallest / 2) return;
        const Need need{WideCause::Underflow,
                        fmt::format("{} is {}, which {} rounds to zero; its least number is {}.", m_graph[source].name,
                                    magnitudeText(magnitude), m_floats.narrow(), magnitudeText(smallest))};
        std::vector<NodeId> carriers{source};
        for (std::size_t next = 0; next < carriers.size(); ++next) {
            for (const Use use : m_floats.readers().of(carriers[next])) {
                if (m_floats.kindAt(use) != PortKind::Follows || m_needs[indexOf(use.node)]) continue;
                keep(use.node, need);
                const NumericRole role = m_floats.roleOf(use.node);
                const bool isSmall = m_ranges.of({use.node}).elements == 1 || next > 0;
                if ((role == NumericRole::Moves && isSmall) || (role == NumericRole::Guards && next == 0))
                    carriers.push_back(use.node);
            }
        }
    }

    /// A Cast beside a quantiser would keep the runtime from using integer kernels.
    void keepIfQuantising(NodeId op) {
        if (m_floats.roleOf(op) != NumericRole::Quantises) return;
        const Need need{WideCause::Quantised,
                        "They quantise, or lie beside an op that does. A Cast there would stand in "
                        "the way of integer kernels."};
        keep(op, need);
        if (m_floats.holdsFloat({op})) keepValue({op}, need);
        if (!m_graph[op].inputs.empty() && m_floats.holdsFloat(m_graph[op].inputs[0]))
            keepValue(m_graph[op].inputs[0], need);
    }

    /// By node id: whether its floats come from the model's inputs or weights, and not just from counting.
    std::vector<bool> dataCarriers() const {
        std::vector<bool> carries(m_graph.idLimit());
        for (const NodeId source : m_graph.sources())
            carries[indexOf(source)] = !m_floats.isConstant(source) || m_ranges.of({source}).elements > kLargestTable;
        for (const NodeId op : m_floats.order()) {
            carries[indexOf(op)] = std::ranges::any_of(m_graph[op].inputs, [&](Value input) {
                return m_floats.holdsFloat(input) && carries[indexOf(input.node)];
            });
        }
        return carries;
    }

    /// Samples say little here: a longer input gives larger positions, and a size that is off by one breaks the model.
    void keepPositions() {
        const std::vector<bool> carries = dataCarriers();
        std::vector<NodeId> sinks(m_graph.idLimit(), NodeId::None);
        for (const NodeId op : std::vector(m_floats.order().rbegin(), m_floats.order().rend())) {
            const Node& node = m_graph[op];
            const bool needsDigits = m_floats.roleOf(op) == NumericRole::TakesAngle ||
                                     (isCast(node) && isInteger(m_graph.typeOf({op}).dtype));
            for (std::uint32_t index = 0; index < node.inputs.size(); ++index) {
                const Value input = node.inputs[index];
                if (!m_floats.holdsFloat(input) || carries[indexOf(input.node)] || m_graph[input.node].isSource())
                    continue;
                const bool isSink = needsDigits || (m_floats.kindAt(Use{op, index}) == PortKind::Fixed && !node.body);
                const NodeId sink = isSink ? op : sinks[indexOf(op)];
                if (sink == NodeId::None || m_floats.roleOf(op) == NumericRole::ReadsShape) continue;
                sinks[indexOf(input.node)] = sink;
                const Need need{
                    WideCause::Positions,
                    fmt::format("They compute sizes, positions or angles for {}, and {} holds whole numbers "
                                "only up to {}.",
                                m_graph[sink].name, m_floats.narrow(),
                                m_floats.narrow() == DType::Float16 ? "2,048" : "256")};
                keep(input.node, need);
                if (m_floats.kindAt(Use{op, index}) == PortKind::Follows) keep(op, need);
            }
        }
    }

    const FloatGraph& m_floats;
    const Graph& m_graph;
    const Ranges& m_ranges;
    double m_headroom;
    Needs m_needs;
};

/// A CPU computes most narrow ops in float32. Such a model is meant for another device, so that keeps nothing wide.
bool lacksNarrowKernel(const Analysis& wide, const Analysis& narrow, NodeId op, DType dtype) {
    if (!narrow.decision(op).trace || !wide.decision(op).trace || isFailure(wide.statusOf(op))) return false;
    const Trace& trace = narrow.trace(op);
    const Kernel* kernel = trace.selectedKernel();
    return isFailure(trace.verdict.status) || (trace.verdict.fellBack && !wide.trace(op).verdict.fellBack) ||
           (trace.verdict.status == Status::Raised && kernel && kernel->backend != "CPU" &&
            std::ranges::count(kernel->inputs, dtype, &Port::dtype) == 0);
}

}  // namespace

Needs needsOfValues(const FloatGraph& floats, const Ranges& ranges, double headroom) {
    return ValueRules(floats, ranges, headroom).run();
}

Needs needsOfTarget(const FloatGraph& floats, Progress& progress) {
    const Analysis& given = floats.analysis();
    const auto select = [&](const WideSet& wide) {
        return analyseWith(std::make_shared<const Document>(convert(floats, wide).document), *given.policy,
                           given.registry, progress);
    };
    const WideSet narrowest = floats.narrowest();
    const auto wide = select(WideSet(narrowest.size(), true)), narrow = select(narrowest);
    // Another framework's kernels may take a dtype for which the model's own op is not defined.
    auto native = narrow;
    if (const Framework* own = frameworkOfOps(*given.document); own && own != frameworkOf(*given.policy)) {
        Document document = retarget(*narrow->document, {.policy = std::string(own->policies.front()->info().name)});
        document.sessionRequest = nullptr;
        native = analyse(std::make_shared<const Document>(std::move(document)), progress);
    }

    Needs needs(narrowest.size());
    for (const NodeId op : floats.order()) {
        const Node& node = floats.graph()[op];
        std::string why;
        if (floats.roleOf(op) == NumericRole::Quantises) continue;
        if (node.body && narrowest[indexOf(op)]) {
            why = "The bodies of functions and fused ops are not converted.";
        } else if (narrowest[indexOf(op)] || (floats.canBeNarrow(op) && native->isRefused(op))) {
            const std::int64_t opset = floats.dialect().opsetOf(node, given.options["opsets"]);
            why = fmt::format("{} is not defined for {}{}.", node.op, floats.narrow(),
                              opset == INT32_MAX ? "" : fmt::format(" at opset {}", opset));
        } else if (floats.canBeNarrow(op) && lacksNarrowKernel(*wide, *narrow, op, floats.narrow())) {
            why = fmt::format("The target has no {} kernel for {} (registry {}).", floats.narrow(), node.op,
                              given.registry->info.name);
        }
        if (!why.empty()) needs[indexOf(op)] = Need{WideCause::NoKernel, std::move(why)};
    }
    return needs;
}

}  // namespace kernelscope::precision
