#include "engine/precision/float_graph.h"

#include <algorithm>

#include "engine/analysis/fixes/proposal.h"
#include "engine/editing/casts.h"
#include "engine/editing/rewiring.h"
#include "engine/ops/inference.h"

namespace kernelscope::precision {
namespace {

bool isChoosable(DType dtype) { return dtype == DType::Float32 || dtype == DType::Float16 || dtype == DType::BFloat16; }

void removeCastsBetweenFloats(Graph& graph, const Graph& typed) {
    const auto goes = [&typed](NodeId id) {
        return isCast(typed[id]) && isChoosable(typed.typeOf({id}).dtype) &&
               isChoosable(typed.typeOf(typed[id].inputs[0]).dtype);
    };
    std::vector<Value> origins(graph.idLimit());
    const auto originOf = [&origins](Value value) {
        return origins[indexOf(value.node)].present() ? origins[indexOf(value.node)] : value;
    };
    std::vector<NodeId> casts = selectionOrder(typed);
    std::erase_if(casts, std::not_fn(goes));
    for (const NodeId cast : casts) origins[indexOf(cast)] = originOf(typed[cast].inputs[0]);
    rewire(graph, [&](NodeId /*reader*/, Value value) { return originOf(value); });
    graph.remove(casts);
}

}  // namespace

FloatLimits limitsOf(DType narrow) {
    return narrow == DType::Float16 ? FloatLimits{65504, 0x1p-24} : FloatLimits{0x1.FEp127, 0x1p-133};
}

FloatGraph::FloatGraph(const Analysis& analysis, Document document, DType narrow, bool narrowsInterface,
                       Progress& progress)
    : m_dialect(dialectNamed(fixes::dialectOf(analysis))), m_narrow(narrow), m_narrowsInterface(narrowsInterface) {
    const OpLanguage language = fixes::languageOf(analysis);
    m_typed = inferTypes(document.graph, language, progress).graph;

    m_declared = m_typed;
    removeCastsBetweenFloats(document.graph, m_declared);
    removeCastsBetweenFloats(m_typed, m_declared);
    m_readers = Readers(m_typed);
    m_order = selectionOrder(m_typed);
    m_ports.resize(m_typed.idLimit());
    m_roles.resize(m_typed.idLimit());
    for (const NodeId op : m_order) {
        if (!m_typed[op].body) m_roles[indexOf(op)] = m_dialect.numericRoleOf(m_typed[op].op);
        m_ports[indexOf(op)] = portsOf(op, language);
    }
    m_analysis = analyseWith(std::make_shared<const Document>(std::move(document)), *analysis.policy, analysis.registry,
                             progress);
}

FloatGraph::Ports FloatGraph::portsOf(NodeId op, const OpLanguage& language) const {
    const Node& node = m_typed[op];
    const PortTies ties = tiesOf(node, language);
    const bool readsAny = isCast(node) || roleOf(op) == NumericRole::ReadsShape;
    const bool statesOutput = isCast(node) || m_dialect.statingAttribute(node, m_narrow);
    // A function's body has dtypes of its own, and a quantiser's scale must keep its digits.
    const bool isFrozen = node.body || roleOf(op) == NumericRole::Quantises;
    const auto kindOf = [&](Value value, bool follows) {
        if (!holdsFloat(value)) return PortKind::NoFloat;
        return follows && !isFrozen ? PortKind::Follows : PortKind::Fixed;
    };
    Ports ports;
    for (std::size_t index = 0; index < node.inputs.size(); ++index) {
        const PortKind kind = kindOf(node.inputs[index], !ties.inputs[index].empty());
        ports.inputs.push_back(readsAny && kind != PortKind::NoFloat ? PortKind::AsItLies : kind);
    }
    for (std::uint32_t index = 0; index < node.outputs.size(); ++index) {
        const Symbol variable = ties.outputs[index];
        const bool isTied = !variable.empty() && std::ranges::count(ties.inputs, variable) > 0;
        ports.outputs.push_back(kindOf({op, index}, isTied || (index == 0 && statesOutput)));
    }
    return ports;
}

bool FloatGraph::holdsFloat(Value value) const { return isChoosable(m_typed.typeOf(value).dtype); }

PortKind FloatGraph::kindAt(Use use) const {
    if (use.node != NodeId::None) return m_ports[indexOf(use.node)].inputs[use.index];
    return holdsFloat(m_typed.outputs[use.index]) ? PortKind::Fixed : PortKind::NoFloat;
}

PortKind FloatGraph::kindAt(Value value) const {
    const std::vector<PortKind>& outputs = m_ports[indexOf(value.node)].outputs;
    return value.output < outputs.size() ? outputs[value.output] : PortKind::NoFloat;
}

bool FloatGraph::canBeNarrow(NodeId op) const {
    const Ports& ports = m_ports[indexOf(op)];
    return std::ranges::count(ports.inputs, PortKind::Follows) + std::ranges::count(ports.outputs, PortKind::Follows) >
           0;
}

bool FloatGraph::counts(NodeId op) const {
    const Ports& ports = m_ports[indexOf(op)];
    const auto isOwn = [](PortKind kind) { return kind == PortKind::Follows || kind == PortKind::Fixed; };
    return !isCast(m_typed[op]) &&
           (std::ranges::any_of(ports.inputs, isOwn) || std::ranges::any_of(ports.outputs, isOwn));
}

std::size_t FloatGraph::countOf(const WideSet& wide) const {
    return std::ranges::count_if(m_order, [&](NodeId op) { return wide[indexOf(op)] && counts(op); });
}

WideSet FloatGraph::narrowest() const {
    WideSet wide(m_typed.idLimit());
    for (const NodeId op : m_order) {
        const auto isWide = [this](Value input) { return m_typed.typeOf(input).dtype == DType::Float32; };
        wide[indexOf(op)] =
            counts(op) && !canBeNarrow(op) && (isWide({op}) || std::ranges::any_of(m_typed[op].inputs, isWide));
    }
    return wide;
}

/// It is stored wide if any reader wants that, so that the others' Casts lose nothing.
DType FloatGraph::dtypeOfConstant(NodeId source, const WideSet& wide) const {
    const DType declared = m_typed.typeOf({source}).dtype;
    DType chosen = DType::Unknown;
    for (const Use use : m_readers.of(source)) {
        const DType wanted = wantedAt(use, wide);
        if (wanted == DType::Unknown || wanted == chosen) continue;
        if (chosen != DType::Unknown) return declared;
        chosen = wanted;
    }
    return chosen == DType::Unknown ? declared : chosen;
}

DType FloatGraph::dtypeOf(Value value, const WideSet& wide) const {
    const DType declared = m_typed.typeOf(value).dtype;
    if (!holdsFloat(value)) return declared;
    if (isConstant(value.node)) return dtypeOfConstant(value.node, wide);
    if (m_typed[value.node].isSource()) return m_narrowsInterface ? m_narrow : declared;
    if (kindAt(value) != PortKind::Follows) return declared;
    return wide[indexOf(value.node)] ? DType::Float32 : m_narrow;
}

DType FloatGraph::wantedAt(Use use, const WideSet& wide) const {
    const PortKind kind = kindAt(use);
    if (kind == PortKind::NoFloat || kind == PortKind::AsItLies) return DType::Unknown;
    if (use.node == NodeId::None && m_narrowsInterface) return m_narrow;
    if (kind == PortKind::Fixed) return m_declared.typeOf(valueAt(m_declared, use)).dtype;
    return wide[indexOf(use.node)] ? DType::Float32 : m_narrow;
}

}  // namespace kernelscope::precision
