#include "engine/selection/walk.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <cassert>

#include "engine/base/hashing.h"
#include "engine/selection/pin.h"
#include "engine/selection/traffic.h"

namespace kernelscope {
namespace {

constexpr Rule kUnmapped{
    "unmapped", "{op} has no counterpart that we know of in this framework, so nothing is known of its kernel", ""};

constexpr Rule kFolded{"folded", "{op} needs no kernel here: this framework works it out, or drops it, while compiling",
                       ""};

std::size_t hashOf(std::size_t seed, const TensorType& type) {
    seed = mixHash(seed, static_cast<std::size_t>(type.dtype));
    for (const Dim dim : type.shape.dims) seed = mixHash(seed, dim);
    return seed;
}

std::size_t hashOf(const Query& query) {
    std::size_t seed = mixHash(mixHash(query.op.id(), query.attributes.hash()), query.hints.hash());
    for (const QueryInput& input : query.inputs) {
        seed = mixHash(hashOf(seed, input.type), input.device.format.id());
        seed = mixHash(seed, static_cast<std::size_t>(input.device.dtype) * 2 + input.featureMap);
    }
    for (const TensorType& output : query.outputs) seed = hashOf(seed, output);
    return seed;
}

// Neighbours' states count only in scoring, so a lone survivor is chosen whatever they are.
bool dependsOnNeighbours(const Trace& trace) {
    const auto scored =
        std::ranges::count_if(trace.candidates, [](const Candidate& c) { return c.credits.has_value(); });
    return scored >= 2 || trace.facts["follows_input_format"].isTrue();
}

}  // namespace

/// By the query's hash; of two queries with one hash, the later takes the next free number.
struct TraceCache::Table : tsl::robin_map<std::size_t, std::shared_ptr<const Trace>> {};

TraceCache::TraceCache() : m_table(std::make_unique<Table>()) {}
TraceCache::~TraceCache() = default;

std::shared_ptr<const Trace> TraceCache::find(const Query& query, std::size_t hash) const {
    for (auto found = m_table->find(hash); found != m_table->end(); found = m_table->find(++hash)) {
        if (found->second->query == query) return found->second;
    }
    return nullptr;
}

void TraceCache::add(std::shared_ptr<const Trace> trace, std::size_t hash) {
    while (m_table->contains(hash)) ++hash;
    m_table->emplace(hash, std::move(trace));
}

Walk::Walk(Graph graph, const WalkContext& context) : m_context(context), m_order(selectionOrder(graph)) {
    assert(m_order.size() == graph.ops().size());
    m_result.graph = std::move(graph);
    const Graph& own = m_result.graph;
    m_result.decisions.resize(own.idLimit());
    m_result.slots.reserve(own.idLimit() + 1);
    m_result.states.reserve(own.idLimit());
    std::uint32_t inputs = 0;
    for (std::size_t index = 0; index < own.idLimit(); ++index) {
        m_result.slots.push_back({static_cast<std::uint32_t>(m_result.states.size()), inputs});
        if (!own.contains(static_cast<NodeId>(index))) continue;
        const Node& node = own[static_cast<NodeId>(index)];
        inputs += node.inputs.size();
        const bool undecided = node.isSource() && node.kind != NodeKind::Input;
        for (const TensorType& type : node.outputs) {
            m_result.states.push_back(node.device.value_or(Port{undecided ? DType::Unknown : type.dtype}));
        }
    }
    m_result.slots.push_back({static_cast<std::uint32_t>(m_result.states.size()), inputs});
    m_newestConversion.resize(m_result.states.size());
    m_result.lastConversion.resize(inputs + own.outputs.size());
}

void Walk::setState(Value value, Port port) {
    if (value.present() && value.output < graph()[value.node].outputs.size())
        m_result.states[m_result.slotOf(value)] = port;
}

void Walk::place(NodeId source, Port port, Use by, Reason why) {
    setState({source}, port);
    m_result.placements.push_back({source, port, by, std::move(why)});
}

Query& Walk::queryFor(NodeId id) {
    const Node& node = graph()[id];
    m_query.op = node.op;
    m_query.domain = node.domain;
    m_query.attributes = node.attributes;
    m_query.inputs.resize(node.inputs.size());
    for (std::size_t index = 0; index < node.inputs.size(); ++index) {
        const Value value = node.inputs[index];
        QueryInput& input = m_query.inputs[index];
        input.type = graph().typeOf(value);
        input.device = state(value);
        input.origin = value.present() ? graph()[value.node].kind : NodeKind::Op;
        input.present = value.present();
        input.featureMap = false;
    }
    m_query.outputs = node.outputs;
    m_query.absentOutputs = node.absentOutputs;
    m_query.slots = node.slots;
    m_query.pin = node.pin;
    m_query.hints = {};
    return m_query;
}

std::shared_ptr<const Trace> Walk::select(const Query& query) {
    const std::size_t hash = hashOf(query);
    if (auto known = m_context.cache.find(query, hash)) return known;
    std::shared_ptr<const Trace> trace = m_context.previous ? m_context.previous->find(query, hash) : nullptr;
    if (!trace) {
        Trace fresh = m_context.policy.select(query, setting());
        fresh.query = query;
        applyPin(fresh);
        trace = std::make_shared<const Trace>(std::move(fresh));
    }
    m_context.cache.add(trace, hash);
    return trace;
}

const Trace& Walk::decide(NodeId node, const Query& query) {
    if (const bool folded = graph()[node].folded; folded || graph()[node].unmapped) {
        const Verdict verdict{.status = folded ? Status::Exact : Status::Unmapped,
                              .why = {folded ? &kFolded : &kUnmapped, std::nullopt, {{"op", query.op}}}};
        Trace trace{.query = query, .verdict = verdict};
        // What is dropped leaves its input lying as it lay.
        const Value input = graph()[node].inputs.empty() ? Value() : graph()[node].inputs.front();
        const bool passesOn = folded && input.present() && result().decision(input.node).trace &&
                              graph().typeOf(input) == graph().typeOf({node});
        if (passesOn) trace.facts.set("follows_input_format", true);
        record(node, std::make_shared<const Trace>(std::move(trace)));
        if (passesOn) setState({node}, state(input));
    } else {
        record(node, select(query));
    }
    return m_result.trace(node);
}

void Walk::record(NodeId node, std::shared_ptr<const Trace> trace) {
    m_context.progress.step("Selecting kernels", m_result.order.size(), m_order.size());
    Decision& decision = m_result.decisions[indexOf(node)];
    if (!decision.trace) m_result.order.push_back(node);
    const Kernel* kernel = trace->selectedKernel();
    const std::vector<TensorType>& outputs = graph()[node].outputs;
    for (std::uint32_t index = 0; index < outputs.size(); ++index) {
        setState({node, index},
                 kernel && index < kernel->outputs.size() ? kernel->outputs[index] : Port{outputs[index].dtype});
    }
    decision.trace = std::move(trace);
}

void Walk::setBody(NodeId node, Selection body) {
    m_result.decisions[indexOf(node)].body = std::make_shared<const Selection>(std::move(body));
}

void Walk::convert(Value value, std::optional<Use> reader, std::span<const ConversionStep> steps, const Shape* shape) {
    std::vector<Conversion>& all = m_result.conversions;
    // An edge may name an output that inference did not find.
    if (value.output >= graph()[value.node].outputs.size()) steps = {};
    std::optional<std::uint32_t> previous;
    for (const ConversionStep& step : steps) {
        std::optional<std::uint32_t>& newest = m_newestConversion[m_result.slotOf(value)];
        std::optional<std::uint32_t> shared = newest;
        while (shared && (all[*shared].previous != previous || all[*shared].step != step))
            shared = m_olderConversion[*shared];
        if (!shared) {
            const auto bytes = bytesMovedBy(step, shape ? *shape : graph().typeOf(value).shape, m_context.policy);
            m_olderConversion.resize(all.size());
            m_olderConversion.push_back(newest);
            shared = newest = all.size();
            all.push_back({step, value, previous, bytes, reader ? reader->node : NodeId::None});
        }
        previous = shared;
    }
    if (reader) m_result.lastConversion[m_result.slotOf(*reader)] = previous;
}

std::uint32_t Walk::addConversion(Value value, std::optional<std::uint32_t> previous, const ConversionStep& step) {
    m_result.conversions.push_back(
        {step, value, previous, bytesMovedBy(step, graph().typeOf(value).shape, m_context.policy)});
    return m_result.conversions.size() - 1;
}

void Walk::route(Use reader, std::uint32_t last) {
    m_result.lastConversion[m_result.slotOf(reader)] = last;
    for (std::optional step = last; step; step = m_result.conversions[*step].previous) {
        NodeId& first = m_result.conversions[*step].firstReader;
        if (first == NodeId::None) first = reader.node;
    }
}

void Walk::completeType(Value value, DType dtype) {
    if (dtype == DType::Unknown || graph().typeOf(value).dtype != DType::Unknown) return;
    Node node = graph()[value.node];
    node.outputs[value.output].dtype = dtype;
    m_result.graph.replace(value.node, std::move(node));
}

// A result is in doubt where an input's state is: where that state came from a kernel that rests on an assumption.
void Walk::spreadAssumptions() {
    std::vector<Decision>& decisions = m_result.decisions;
    std::vector<bool> assumes(decisions.size());
    for (const NodeId op : m_order) assumes[indexOf(op)] = !decisions[indexOf(op)].trace->assumptions.empty();
    const auto doubtOf = [&](NodeId node) {
        return assumes[indexOf(node)] ? node : decisions[indexOf(node)].assumedFrom;
    };
    std::vector<NodeId> placedBy(graph().idLimit(), NodeId::None);
    for (const Placement& placement : m_result.placements) placedBy[indexOf(placement.source)] = placement.by.node;

    for (const NodeId op : m_order) {
        Decision& decision = decisions[indexOf(op)];
        NodeId doubt = decision.assumedFrom;
        for (const Value input : graph()[op].inputs) {
            if (!input.present() || doubt != NodeId::None) continue;
            const NodeId decider = decisions[indexOf(input.node)].trace ? input.node : placedBy[indexOf(input.node)];
            if (decider != NodeId::None && decider != op) doubt = doubtOf(decider);
        }
        if (doubt != NodeId::None && dependsOnNeighbours(*decision.trace)) decision.assumedFrom = doubt;
    }
    for (const NodeId source : graph().sources()) {
        if (const NodeId decider = placedBy[indexOf(source)]; decider != NodeId::None) {
            decisions[indexOf(source)].assumedFrom = doubtOf(decider);
        }
    }
}

Selection Walk::finish() && {
    assert(m_result.order.size() == m_order.size());
    spreadAssumptions();
    return std::move(m_result);
}

}  // namespace kernelscope
