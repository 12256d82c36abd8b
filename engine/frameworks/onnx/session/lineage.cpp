#include "engine/frameworks/onnx/session/lineage.h"

#include <unordered_set>

#include "engine/base/text.h"
#include "engine/frameworks/onnx/session/graph_queries.h"
#include "engine/frameworks/onnx/session/value_pairs.h"

namespace kernelscope::onnxruntime {
namespace {

std::uint64_t keyOf(Value value) { return std::uint64_t{indexOf(value.node)} << 32U | value.output; }

/// Whether the names are those that inlining gives to the nodes of this op, or of a function that it calls.
bool expandsTo(const Node& op, const std::string& names) {
    const auto isInner = [&](NodeId id) { return expandsTo((*op.body)[id], names); };
    return names.find(fmt::format("_inlfunc_{}_", op.op)) != std::string::npos ||
           (op.body && std::ranges::any_of(op.body->ops(), isInner));
}

std::vector<bool> ownersIn(const Graph& graph) {
    std::vector<bool> owners(graph.idLimit());
    for (const Subgraph& subgraph : graph.subgraphs) {
        if (graph.contains(subgraph.owner)) owners[indexOf(subgraph.owner)] = true;
    }
    return owners;
}

/// For each node, the first that computes the same from the same values, which may be itself.
std::vector<NodeId> twinsIn(const Graph& graph, const std::vector<NodeId>& order, const std::vector<bool>& owners) {
    constexpr std::size_t kMostComparedBytes = 256;
    std::vector<NodeId> twins(graph.idLimit(), NodeId::None);
    std::unordered_map<std::string, NodeId> firsts;
    for (const NodeId id : graph.sources()) {
        const Node& source = graph[id];
        twins[indexOf(id)] = id;
        if (source.kind == NodeKind::Input || !source.data || !source.data->file.empty() ||
            source.data->bytes.size() > kMostComparedBytes)
            continue;
        const TensorType& type = source.outputs.front();
        const std::string key = fmt::format("{} {} {}", type.dtype, toText(type.shape), source.data->bytes);
        twins[indexOf(id)] = firsts.try_emplace(key, id).first->second;
    }
    for (const NodeId id : order) {
        const Node& op = graph[id];
        std::string key = fmt::format("\n{} {} {} {}", op.op.id(), op.domain.id(), op.subgraph, op.attributes.dump());
        for (const Value input : op.inputs)
            key += input.present() ? fmt::format(" {}", keyOf({twins[indexOf(input.node)], input.output})) : " -";
        twins[indexOf(id)] = isRandom(op) || owners[indexOf(id)] ? id : firsts.try_emplace(key, id).first->second;
    }
    return twins;
}

class Tracer {
public:
    Tracer(const NamedGraph& written, const NamedGraph& optimised)
        : m_written(written.graph),
          m_graph(optimised.graph),
          m_writtenWiring(m_written),
          m_wiring(m_graph),
          m_writtenOrder(selectionOrder(m_written)),
          m_order(selectionOrder(m_graph)),
          m_owners(ownersIn(m_written)),
          m_twins(twinsIn(m_written, m_writtenOrder, m_owners)),
          m_pairing(pairValues(written, optimised)),
          m_isConstant(m_written.idLimit()),
          m_isOfShapes(m_written.idLimit()) {}

    Lineage run(Progress& progress) && {
        findWhatRemains();
        findShapeArithmetic();
        for (const NodeId id : m_order) {
            progress.step("Joining the optimised graph");
            if (!descentOf(id).inserted) descentOf(id).standsFor = originsOf(id);
        }
        for (const NodeId id : m_order) inheritFromProducer(id);
        const std::vector<NodeId> backwards(m_order.rbegin(), m_order.rend());
        for (const NodeId id : backwards) inheritFromReaders(id);
        for (const NodeId id : m_order) placeUnread(id);
        for (const NodeId id : backwards) chooseChief(id);
        for (const NodeId id : m_order) serveProducer(id);
        std::vector<Fate> fates = tellFates();
        return {std::move(m_pairing.descents), std::move(fates)};
    }

private:
    Descent& descentOf(NodeId id) { return m_pairing.descents[indexOf(id)]; }
    std::uint64_t twinKeyOf(Value value) const { return keyOf({m_twins[indexOf(value.node)], value.output}); }

    void findWhatRemains() {
        for (const NodeId source : m_written.sources())
            m_isConstant[indexOf(source)] = m_written[source].kind != NodeKind::Input;
        for (const auto* list : {&m_graph.sources(), &m_graph.ops()}) {
            for (const NodeId id : *list) {
                for (const Value held : descentOf(id).holds) {
                    if (!held.present()) continue;
                    m_remaining.insert(twinKeyOf(held));
                    if (m_graph[id].isSource() && m_graph[id].kind != NodeKind::Input)
                        m_isConstant[indexOf(held.node)] = true;
                }
            }
        }
        for (const NodeId id : m_writtenOrder) {
            const Node& op = m_written[id];
            const auto isKnown = [&](Value input) {
                const bool needsOnlyShape =
                    isOneOf(op.op, {"Shape", "Size"}) && m_written.typeOf(input).shape.isStatic();
                return !input.present() || m_isConstant[indexOf(input.node)] || needsOnlyShape;
            };
            // ONNX Runtime leaves a DequantizeLinear of weights for the fusion that may follow.
            const bool mayFold = !isRandom(op) && !m_owners[indexOf(id)] && op.op != "DequantizeLinear";
            if (mayFold && std::ranges::all_of(op.inputs, isKnown)) m_isConstant[indexOf(id)] = true;
            if (m_isConstant[indexOf(m_twins[indexOf(id)])]) m_isConstant[indexOf(id)] = true;
        }
    }

    void findShapeArithmetic() {
        const auto isOfShapes = [this](Value input) -> bool {
            return input.present() && m_isOfShapes[indexOf(input.node)];
        };
        const auto needsNoData = [&](Value input) {
            return !input.present() || isOfShapes(input) || m_isConstant[indexOf(input.node)];
        };
        for (const NodeId id : m_writtenOrder) {
            const Node& op = m_written[id];
            m_isOfShapes[indexOf(id)] = op.op == "Shape" || (m_written.typeOf({id}).dtype == DType::Int64 &&
                                                             std::ranges::any_of(op.inputs, isOfShapes) &&
                                                             std::ranges::all_of(op.inputs, needsNoData));
        }
    }

    /// Walks the model back from what the node gives, up to the values that others still give.
    std::vector<NodeId> originsOf(NodeId id) {
        const Node& node = m_graph[id];
        const NodeId namesake = m_pairing.namesakes[indexOf(id)];
        const std::vector<Value>& holds = descentOf(id).holds;
        const bool keepsOp = namesake != NodeId::None && m_written[namesake].op == node.op;
        const auto givesOwnValue = [&](Value held) {
            return !held.present() || held.node == namesake || m_owners[indexOf(held.node)];
        };
        if (keepsOp && std::ranges::all_of(holds, givesOwnValue)) return {namesake};

        const auto isIdle = [this](NodeId op) { return isOneOf(m_written[op].op, {"Identity", "Dropout"}); };
        std::vector<NodeId> origins, waiting;
        std::unordered_set<NodeId> seen;
        const auto meet = [&](NodeId op) {
            if (op != NodeId::None && !m_written[op].isSource() && seen.insert(op).second) waiting.push_back(op);
        };
        for (const Value held : holds) {
            if (!arrives(id, held)) meet(insideBranch(node, held).node);
        }
        meet(namesake);
        const std::size_t firsts = waiting.size();
        for (std::size_t next = 0; next < waiting.size(); ++next) {
            const NodeId op = waiting[next];
            if (next < firsts || !isIdle(op)) origins.push_back(op);
            for (const Value input : m_written[op].inputs) {
                if (!input.present() || m_remaining.contains(twinKeyOf(input)) || m_isConstant[indexOf(input.node)])
                    continue;
                // A shape that an optimiser worked out, or found no need for, is not computed by the node.
                if (!m_isOfShapes[indexOf(input.node)] || m_isOfShapes[indexOf(op)]) meet(input.node);
            }
        }
        // An op that has only taken over the result's name from an idle one does not do that one's work.
        const auto wasIdle = [&](NodeId op) {
            const Symbol type = m_written[op].op;
            return type != node.op && isOneOf(type, {"Identity", "Dropout", "Transpose", "Cast", "Expand", "Slice"});
        };
        if (keepsOp) std::erase_if(origins, wasIdle);
        if (!std::ranges::all_of(origins, isIdle))
            std::erase_if(origins, [&](NodeId op) { return isIdle(op) && m_written[op].op != node.op; });
        std::ranges::sort(origins);
        return origins;
    }

    /// Where a branch has taken the place of its If, the If's result is that branch's.
    Value insideBranch(const Node& node, Value held) const {
        if (!held.present() || node.op == "If") return held;
        std::string names = node.name;
        for (const Value input : node.inputs) names += m_graph.nameInModel(input);
        for (const Subgraph& branch :
             m_owners[indexOf(held.node)] ? std::span(m_written.subgraphs) : std::span<const Subgraph>()) {
            const std::string mark = "_if_" + branch.name.substr(branch.name.rfind('/') + 1);
            if (branch.owner == held.node && names.find(mark) != std::string::npos &&
                held.output < branch.outputs.size())
                return insideBranch(node, branch.outputs[held.output]);
        }
        return held;
    }

    bool arrives(NodeId id, Value held) {
        return held.present() && std::ranges::any_of(m_graph[id].inputs, [&](Value input) {
                   return input.present() && std::ranges::count(descentOf(input.node).holds, held) > 0;
               });
    }

    /// A node that only finishes its producer's work, as the Gather after the Shape of a transposed value does.
    void inheritFromProducer(NodeId id) {
        Descent& descent = descentOf(id);
        if (descent.inserted || !descent.standsFor.empty() || descent.holds.empty() || !arrives(id, descent.holds[0]))
            return;
        if (!m_written[descent.holds[0].node].isSource()) descent.standsFor = {descent.holds[0].node};
    }

    /// The readers that do work, behind any conversions.
    std::vector<NodeId> workersAfter(NodeId id) {
        std::vector<NodeId> workers;
        for (std::vector<NodeId> waiting{id}; !waiting.empty();) {
            const NodeId giver = waiting.back();
            waiting.pop_back();
            for (Value value{giver, 0}; value.output < m_graph[giver].outputs.size(); ++value.output) {
                for (const NodeId reader : m_wiring.readersOf(value))
                    (descentOf(reader).inserted ? waiting : workers).push_back(reader);
            }
        }
        return workers;
    }

    /// A node that gives no written value is one of a group, which stands for the same nodes.
    void inheritFromReaders(NodeId id) {
        std::vector<NodeId>& origins = descentOf(id).standsFor;
        if (descentOf(id).inserted || !origins.empty()) return;
        for (const NodeId reader : workersAfter(id))
            std::ranges::copy(descentOf(reader).standsFor, std::back_inserter(origins));
        std::ranges::sort(origins);
        origins.erase(std::unique(origins.begin(), origins.end()), origins.end());
    }

    /// A node of a function's body whose result nothing reads. Its name, or its value's, tells the function.
    void placeUnread(NodeId id) {
        Descent& descent = descentOf(id);
        if (descent.inserted || !descent.standsFor.empty()) return;
        const std::string names = m_graph[id].name + m_graph.nameInModel({id});
        const auto isItsCall = [&](NodeId op) { return expandsTo(m_written[op], names); };
        if (std::ranges::count_if(m_written.ops(), isItsCall) == 1)
            descent.standsFor = {*std::ranges::find_if(m_written.ops(), isItsCall)};
        for (Value input : m_graph[id].inputs) {
            while (input.present() && descentOf(input.node).inserted) input = m_graph[input.node].inputs.front();
            // A value with no written counterpart lies inside what its producer stands for.
            const bool isInner = input.present() && !descentOf(input.node).holds[input.output].present();
            if (isInner && descent.standsFor.empty()) descent.standsFor = descentOf(input.node).standsFor;
        }
    }

    void chooseChief(NodeId id) {
        Descent& descent = descentOf(id);
        if (descent.inserted) return chooseServed(id);
        const auto weightOf = [&](NodeId op) {
            const Symbol type = m_written[op].op;
            const bool isHeavy = type.view().starts_with("MatMul") || type.view().starts_with("Conv") || type == "Gemm";
            return std::tuple(op == m_pairing.namesakes[indexOf(id)], isHeavy, type == plainOpOf(m_graph[id].op),
                              !type.view().ends_with("uantizeLinear"), op);
        };
        if (!descent.standsFor.empty()) descent.chief = *std::ranges::max_element(descent.standsFor, {}, weightOf);
    }

    /// A conversion serves its first reader, or where it only ends the graph, what gave its value.
    void chooseServed(NodeId id) {
        Descent& descent = descentOf(id);
        for (const NodeId reader : workersAfter(id)) {
            if (descent.chief == NodeId::None) descent.chief = descentOf(reader).chief;
        }
        const NodeId giver = descent.holds[0].node;
        if (descent.chief == NodeId::None && giver != NodeId::None && !m_written[giver].isSource())
            descent.chief = giver;
        // ONNX Runtime leaves behind some that nothing reads any more.
        const std::vector<NodeId> former = m_writtenWiring.readersOf(descent.holds[0]);
        if (descent.chief == NodeId::None && !former.empty()) descent.chief = former.front();
    }

    /// For a conversion that serves nothing yet. One that has no producer either is of unknown origin.
    void serveProducer(NodeId id) {
        Descent& descent = descentOf(id);
        if (!descent.inserted || descent.chief != NodeId::None) return;
        descent.chief = descentOf(m_graph[id].inputs.front().node).chief;
        if (descent.chief == NodeId::None) descent.inserted.reset();
    }

    std::vector<Fate> tellFates() {
        std::vector<Fate> fates(m_written.idLimit());
        std::vector<NodeId> runningTwin(m_written.idLimit(), NodeId::None);
        for (const NodeId id : m_graph.ops()) {
            for (const NodeId op : descentOf(id).standsFor) {
                fates[indexOf(op)].kind = Fate::Kind::Runs;
                fates[indexOf(op)].launches.push_back(id);
                runningTwin[indexOf(m_twins[indexOf(op)])] = op;
            }
        }
        for (const NodeId op : m_written.ops()) {
            Fate& fate = fates[indexOf(op)];
            if (fate.kind == Fate::Kind::Runs) continue;
            fate.twin = runningTwin[indexOf(m_twins[indexOf(op)])];
            if (m_isConstant[indexOf(op)]) fate.kind = Fate::Kind::Folded;
            if (fate.twin != NodeId::None) fate.kind = Fate::Kind::Merged;
        }
        for (const NodeId id : m_graph.ops()) {
            const NodeId cast =
                descentOf(id).inserted == ConversionKind::Cast ? descentOf(id).holds[0].node : NodeId::None;
            if (cast == NodeId::None || m_written[cast].op != "Cast" ||
                fates[indexOf(cast)].kind != Fate::Kind::Removed)
                continue;
            const DType from = m_graph.typeOf(m_graph[id].inputs[0]).dtype;
            fates[indexOf(cast)].inConversion |= from == m_written.typeOf(m_written[cast].inputs[0]).dtype;
        }
        return fates;
    }

    const Graph &m_written, &m_graph;
    Wiring m_writtenWiring, m_wiring;
    std::vector<NodeId> m_writtenOrder, m_order;
    std::vector<bool> m_owners;  // of subgraphs
    std::vector<NodeId> m_twins;
    Pairing m_pairing;
    std::vector<bool> m_isConstant, m_isOfShapes;
    std::unordered_set<std::uint64_t> m_remaining;  // the written values that the optimised graph holds, by first twin
};

}  // namespace

Lineage traceLineage(const NamedGraph& written, const NamedGraph& optimised, Progress& progress) {
    return Tracer(written, optimised).run(progress);
}

}  // namespace kernelscope::onnxruntime
