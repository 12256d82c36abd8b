#include "engine/analysis/fixes/excerpt.h"

#include <algorithm>
#include <map>
#include <set>

namespace kernelscope::fixes {
namespace {

/// The neighbours tell which conversions a fix adds or saves. A wide one would be copied for each of its inputs' fixes.
std::vector<NodeId> withNeighbours(const Graph& typed, const Readers& readers, std::vector<NodeId> ops) {
    constexpr std::size_t kWidest = 64;
    std::set<NodeId> owners;
    for (const Subgraph& subgraph : typed.subgraphs) owners.insert(subgraph.owner);
    std::vector<NodeId> near;
    for (const NodeId op : ops) {
        for (const Value input : typed[op].inputs) near.push_back(input.node);
        for (const Use use : readers.of(op)) near.push_back(use.node);
    }
    std::ranges::copy_if(near, std::back_inserter(ops), [&](NodeId id) {
        return id != NodeId::None && !typed[id].isSource() && typed[id].inputs.size() <= kWidest &&
               !owners.contains(id);
    });
    std::ranges::sort(ops);
    ops.erase(std::unique(ops.begin(), ops.end()), ops.end());
    return ops;
}

}  // namespace

Excerpt::Excerpt(const Analysis& whole, const Graph& typed, const Readers& readers, std::vector<NodeId> ops,
                 Progress& progress) {
    const Document& document = *whole.document;
    Document part{
        .name = document.name, .target = document.target, .kernels = document.kernels, .dialect = document.dialect};
    Graph& graph = part.graph;
    ops = withNeighbours(typed, readers, std::move(ops));
    for (const NodeId op : ops) {
        Node node = typed[op];
        node.outputsDeclared = true;
        node.clash = {};
        m_ids[op] = add(graph, std::move(node), op);
    }
    std::map<std::pair<NodeId, std::uint32_t>, NodeId> standIns;
    const auto valueFor = [&](Value value) -> Value {
        if (!value.present()) return {};
        if (const auto own = m_ids.find(value.node); own != m_ids.end()) return {own->second, value.output};
        const auto [standIn, isNew] = standIns.try_emplace({value.node, value.output});
        if (!isNew) return {standIn->second};
        Node source = typed[value.node];
        if (!source.isSource()) {
            source = {.kind = NodeKind::Input, .name = typed.referenceTo(value), .outputs = {typed.typeOf(value)}};
            const bool isKnown =
                value.output < whole.graph[value.node].outputs.size() && whole.state(value).dtype != DType::Unknown;
            if (isKnown && whole.state(value) != Port{typed.typeOf(value).dtype}) source.device = whole.state(value);
        }
        standIn->second = add(graph, std::move(source), value.node);
        return {standIn->second};
    };
    for (const NodeId op : ops) {
        Node node = graph[m_ids.at(op)];
        std::ranges::transform(node.inputs, node.inputs.begin(), valueFor);
        graph.replace(m_ids.at(op), std::move(node));
        for (const Use use : readers.of(op)) {
            if (use.node == NodeId::None) graph.outputs.push_back(valueFor(typed.outputs[use.index]));
        }
    }
    m_analysis = tryDocument(whole, part, progress);
}

NodeId Excerpt::add(Graph& graph, Node node, NodeId inWhole) {
    node.subgraph = 0;
    m_idsInWhole.push_back(inWhole);
    return graph.add(std::move(node));
}

Problem Excerpt::inExcerpt(Problem problem) const {
    std::erase_if(problem.nodes, [this](NodeId op) { return !m_ids.contains(op); });
    for (NodeId& op : problem.nodes) op = m_ids.at(op);
    return problem;
}

std::vector<Edit> Excerpt::inWhole(std::vector<Edit> edits) const {
    const auto restore = [this](NodeId& id) { id = m_idsInWhole[indexOf(id)]; };
    for (Edit& edit : edits) {
        if (auto* set = std::get_if<edit::SetType>(&edit)) restore(set->value.node);
        if (auto* set = std::get_if<edit::SetAttribute>(&edit)) restore(set->node);
        if (auto* set = std::get_if<edit::SetOp>(&edit)) restore(set->node);
        if (auto* retarget = std::get_if<edit::RetargetCast>(&edit)) restore(retarget->cast);
        if (auto* run = std::get_if<edit::RunBetweenCasts>(&edit)) restore(run->node);
    }
    return edits;
}

}  // namespace kernelscope::fixes
