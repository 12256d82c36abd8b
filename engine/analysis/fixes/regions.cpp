#include "engine/analysis/fixes/regions.h"

#include <algorithm>
#include <numeric>

#include "engine/editing/casts.h"
#include "engine/ops/dialect.h"

namespace kernelscope::fixes {

Regions::Regions(const Graph& typed, const OpLanguage& language) : m_graph(typed), m_firstSlot(typed.idLimit() + 1) {
    for (std::size_t index = 0; index < typed.idLimit(); ++index) {
        const auto id = static_cast<NodeId>(index);
        m_firstSlot[index + 1] = m_firstSlot[index] + (typed.contains(id) ? typed[id].outputs.size() : 0);
    }
    m_regionOf.resize(m_firstSlot.back());
    std::iota(m_regionOf.begin(), m_regionOf.end(), 0);
    std::vector<Value> fixed, crossing;
    for (const NodeId op : typed.ops()) tiePorts(op, language, fixed);
    tieSubgraphs(crossing);

    std::vector<std::size_t> numbers(m_regionOf.size());
    for (std::size_t slot = 0; slot < numbers.size(); ++slot) {
        const std::size_t root = rootOf(slot);
        if (root == slot) m_regions.emplace_back();
        numbers[slot] = root == slot ? m_regions.size() - 1 : numbers[root];
    }
    m_regionOf = std::move(numbers);

    for (const NodeId id : typed.sources()) {
        if (typed[id].outputs.empty()) continue;
        m_regions[of({id})].sources.push_back(id);
        m_regions[of({id})].dtype = typed.typeOf({id}).dtype;
    }
    for (const NodeId op : typed.ops()) {
        for (const Value value : portsOf(op)) {
            Region& region = m_regions[of(value)];
            region.dtype = typed.typeOf(value).dtype;
            if (region.ops.empty() || region.ops.back() != op) region.ops.push_back(op);
        }
        if (isCast(typed[op]) && !typed[op].outputs.empty()) m_regions[of({op})].casts.push_back(op);
    }
    for (const Value value : fixed) m_regions[of(value)].isFixed = true;
    for (const Value value : crossing) {
        m_regions[of(value)].crossesSubgraphs = true;
        // A loop's counter and condition are among these.
        m_regions[of(value)].isFixed |= !isFloat(typed.typeOf(value).dtype);
    }
}

std::vector<Value> Regions::portsOf(NodeId op) const {
    std::vector<Value> ports = m_graph[op].inputs;
    for (std::uint32_t output = 0; output < m_graph[op].outputs.size(); ++output) ports.push_back({op, output});
    std::erase_if(
        ports, [this](Value value) { return !value.present() || value.output >= m_graph[value.node].outputs.size(); });
    return ports;
}

std::vector<std::size_t> Regions::around(NodeId op) const {
    std::vector<std::size_t> regions;
    for (const Value value : portsOf(op)) regions.push_back(of(value));
    std::ranges::sort(regions);
    regions.erase(std::unique(regions.begin(), regions.end()), regions.end());
    return regions;
}

std::size_t Regions::rootOf(std::size_t slot) {
    while (m_regionOf[slot] != slot) slot = m_regionOf[slot] = m_regionOf[m_regionOf[slot]];
    return slot;
}

void Regions::tie(Value left, Value right) {
    const std::size_t one = rootOf(slotOf(left)), other = rootOf(slotOf(right));
    m_regionOf[std::max(one, other)] = std::min(one, other);
}

void Regions::tiePorts(NodeId op, const OpLanguage& language, std::vector<Value>& fixed) {
    const Node& node = m_graph[op];
    if (isCast(node)) return;
    const PortTies ties = tiesOf(node, language);
    std::map<std::pair<Symbol, DType>, Value> firsts;
    const auto join = [&](Value value, Symbol variable) {
        if (!value.present() || value.output >= m_graph[value.node].outputs.size()) return;
        if (variable.empty()) return fixed.push_back(value);
        tie(firsts.try_emplace({variable, m_graph.typeOf(value).dtype}, value).first->second, value);
    };
    for (std::size_t index = 0; index < node.inputs.size(); ++index) {
        // A value of another dtype than the op demands is just what may have to change.
        if (!ties.inputs[index].empty()) join(node.inputs[index], ties.inputs[index]);
    }
    for (std::uint32_t index = 0; index < node.outputs.size(); ++index) join({op, index}, ties.outputs[index]);
}

/// All values of one dtype that go into or come out of an owner's subgraphs are taken to be tied.
void Regions::tieSubgraphs(std::vector<Value>& crossing) {
    std::map<std::pair<NodeId, DType>, Value> firsts;
    const auto join = [&](NodeId owner, Value value) {
        if (!value.present() || value.output >= m_graph[value.node].outputs.size()) return;
        tie(firsts.try_emplace({owner, m_graph.typeOf(value).dtype}, value).first->second, value);
        crossing.push_back(value);
    };
    for (const Subgraph& subgraph : m_graph.subgraphs) {
        for (const Value output : subgraph.outputs) join(subgraph.owner, output);
        for (const Value port : m_graph.contains(subgraph.owner) ? portsOf(subgraph.owner) : std::vector<Value>())
            join(subgraph.owner, port);
    }
    for (const NodeId id : m_graph.sources()) {
        const Node& source = m_graph[id];
        if (source.kind == NodeKind::Input && source.subgraph != 0)
            join(m_graph.subgraphs[source.subgraph - 1].owner, {id});
    }
}

}  // namespace kernelscope::fixes
