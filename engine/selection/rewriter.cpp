#include "engine/selection/rewriter.h"

#include <unordered_map>
#include <utility>

#include "engine/selection/execution.h"

namespace kernelscope {
namespace {

/// By the launch of a body, or by its parameter: what gives that value outside.
using Renumbering = std::unordered_map<LaunchId, Link>;

Renumbering parametersOf(const Graph& body, NodeId op, std::size_t inputs) {
    Renumbering outside;
    std::uint32_t index = 0;
    for (const NodeId source : body.sources()) {
        const bool isParameter = body[source].kind == NodeKind::Input && body[source].subgraph == 0;
        if (isParameter && index < inputs) outside[static_cast<LaunchId>(source)] = Use{op, index++};
    }
    return outside;
}

Link renumbered(LaunchOutput inner, const Renumbering& outside) {
    const auto found = outside.find(inner.launch);
    if (found == outside.end()) return {};
    Link link = found->second;
    if (auto* output = std::get_if<LaunchOutput>(&link)) output->output = inner.output;
    return link;
}

}  // namespace

Selection unselected(Graph graph) {
    Selection selection;
    selection.graph = std::move(graph);
    const Graph& own = selection.graph;
    selection.decisions.resize(own.idLimit());
    selection.slots.reserve(own.idLimit() + 1);
    selection.states.reserve(own.idLimit());
    std::uint32_t inputs = 0;
    for (std::size_t index = 0; index < own.idLimit(); ++index) {
        selection.slots.push_back({static_cast<std::uint32_t>(selection.states.size()), inputs});
        if (!own.contains(static_cast<NodeId>(index))) continue;
        const Node& node = own[static_cast<NodeId>(index)];
        inputs += node.inputs.size();
        const bool undecided = node.isSource() && node.kind != NodeKind::Input;
        for (const TensorType& type : node.outputs) {
            selection.states.push_back(node.device.value_or(Port{undecided ? DType::Unknown : type.dtype}));
        }
    }
    selection.slots.push_back({static_cast<std::uint32_t>(selection.states.size()), inputs});
    selection.lastConversion.resize(inputs + own.outputs.size());
    return selection;
}

std::uint32_t Rewriter::insert(const Conversion& conversion) {
    m_selection.conversions.push_back(conversion);
    return m_selection.conversions.size() - 1;
}

void Rewriter::route(Use reader, std::uint32_t last) {
    m_selection.lastConversion[m_selection.slotOf(reader)] = last;
    for (std::optional step = last; step; step = m_selection.conversions[*step].previous) {
        NodeId& first = m_selection.conversions[*step].firstReader;
        if (first == NodeId::None) first = reader.node;
    }
}

LaunchId Rewriter::add(Rewrites::Added launch) {
    m_selection.rewrites.added.push_back(std::move(launch));
    return static_cast<LaunchId>(kFirstAddedLaunch + m_selection.rewrites.added.size() - 1);
}

std::size_t Rewriter::log(Rewrite rewrite) {
    m_selection.rewrites.log.push_back(std::move(rewrite));
    return m_selection.rewrites.log.size() - 1;
}

void Rewriter::fold(NodeId op, Reason why, Link result) {
    m_selection.rewrites.fates[op] = {log({Rewrite::Kind::Fold, std::move(why), {op}}), {}, {result}};
}

void Rewriter::expand(NodeId op, Reason why) {
    const Node& node = m_selection.graph[op];
    const Selection& body = *m_selection.decision(op).body;
    const Execution inner(body);
    Renumbering outside = parametersOf(body.graph, op, node.inputs.size());
    Rewrites::Fate fate;
    for (const LaunchId id : inner.launches()) {
        Rewrites::Added added{.launch = inner[id], .insertion = inner.insertionAt(id)};
        added.launch.name.insert(0, node.name + "/");
        if (added.insertion.conversion) {
            added.insertion.owner = op;
        } else {
            added.launch.standsFor = {op};
        }
        for (const LaunchOutput input : std::exchange(added.launch.inputs, {})) {
            added.inputs.push_back(renumbered(input, outside));
        }
        fate.launches.push_back(add(std::move(added)));
        outside[id] = LaunchOutput{fate.launches.back()};
    }
    for (std::uint32_t index = 0; index < body.graph.outputs.size(); ++index) {
        fate.outputs.push_back(renumbered(inner.follow(Use{NodeId::None, index}), outside));
    }
    fate.rewrite = log({Rewrite::Kind::Expand, std::move(why), {op}, fate.launches});
    m_selection.rewrites.fates[op] = std::move(fate);
}

void Rewriter::fuse(const std::vector<NodeId>& ops, std::vector<Link> inputs, Reason why) {
    const NodeId last = ops.back();
    Launch launch = Execution(m_selection)[static_cast<LaunchId>(last)];
    launch.standsFor = ops;
    launch.inputs.clear();
    const LaunchId id = add({std::move(launch), std::move(inputs)});
    const std::size_t rewrite = log({Rewrite::Kind::Fuse, std::move(why), ops, {id}});
    for (const NodeId op : ops) {
        Rewrites::Fate& fate = m_selection.rewrites.fates[op];
        fate.rewrite = rewrite;
        fate.launches.push_back(id);
    }
    std::vector<Link>& outputs = m_selection.rewrites.fates[last].outputs;
    outputs.clear();
    for (std::uint32_t index = 0; index < m_selection.graph[last].outputs.size(); ++index) {
        outputs.emplace_back(LaunchOutput{id, index});
    }
}

void Rewriter::restore(NodeId op) { m_selection.rewrites.fates.erase(op); }

void Rewriter::beginRecord(std::string origin) {
    m_selection.rewrites = {.recordedBy = std::move(origin), .isWhole = true};
    m_selection.conversions.clear();
    std::ranges::fill(m_selection.lastConversion, std::nullopt);
}

void Rewriter::recordFate(NodeId op, Rewrites::Fate fate, std::optional<Rewrite> rewrite) {
    if (rewrite) fate.rewrite = log(std::move(*rewrite));
    m_selection.rewrites.fates[op] = std::move(fate);
}

}  // namespace kernelscope
