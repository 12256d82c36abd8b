#include "engine/frameworks/cann/policy/spreading.h"

#include <algorithm>
#include <map>
#include <set>

#include "engine/frameworks/cann/formats.h"
#include "engine/frameworks/cann/policy/layouts.h"

namespace kernelscope::cann {
namespace {

class Spreader {
public:
    explicit Spreader(Walk& walk)
        : m_walk(walk),
          m_graph(walk.graph()),
          m_readers(m_graph),
          m_hasFloat32Cube(chipIn(walk.setting().options).hasFloat32Cube),
          m_outputVisited(walk.result().states.size()),
          m_inputVisited(walk.result().lastConversion.size()) {}

    void run() {
        for (const NodeId op : m_walk.order()) {
            if (!startsWalk(op)) continue;
            m_walk.context().progress.step("Spreading formats");
            leave(op, nullptr, NodeId::None);
            while (!m_offers.empty()) {
                const Offer offer = m_offers.back();
                m_offers.pop_back();
                m_graph[offer.node].isSource() ? passOn(offer) : consider(offer);
            }
        }
        for (const auto& [op, change] : m_changes) decideAgain(op, change);
    }

private:
    struct Offer {
        NodeId node;
        PortRef port;
        Symbol format;
        NodeId sender;
    };
    struct Change {
        Kernel ports;
        Symbol format;
        std::size_t row = 0;
    };

    const Trace& traceOf(NodeId op) const { return m_walk.result().trace(op); }
    bool isOnAiCore(NodeId op) const { return traceOf(op).selectedKernel() && traceOf(op).facts.find("judged"); }
    bool isHeavyOp(NodeId op) const { return traceOf(op).facts["heavy"].isTrue(); }

    const Kernel& portsOf(NodeId op) const {
        const auto changed = m_changes.find(op);
        return changed == m_changes.end() ? *traceOf(op).selectedKernel() : changed->second.ports;
    }

    bool startsWalk(NodeId op) const {
        if (!isHeavyOp(op) || !isOnAiCore(op)) return false;
        const Kernel& ports = portsOf(op);
        const auto startsWide = [](const std::vector<Port>& side) {
            return !side.empty() && side[0].dtype == DType::Float32;
        };
        return !(m_hasFloat32Cube && isCubeOp(m_graph[op].op) && startsWide(ports.inputs) && startsWide(ports.outputs));
    }

    /// Nodes that share a trace share these too.
    const std::vector<Kernel>& rowsOf(NodeId op, Symbol format) {
        const auto [entry, isNew] = m_rows.try_emplace({&traceOf(op), format.id()});
        if (isNew) {
            const Subject subject(traceOf(op).query);
            entry->second = rowsWith(tableFor(subject, m_walk.setting()), subject, format);
        }
        return entry->second;
    }

    /// No offer goes back to the node from which the sender was reached.
    void offerToReaders(Value value, Symbol format, NodeId reachedFrom) {
        for (const Use use : m_readers.of(value.node)) {
            if (use.node != NodeId::None && use.node != reachedFrom && valueAt(m_graph, use) == value)
                m_offers.push_back({use.node, inputPort(use.index), format, value.node});
        }
    }

    /// `taken` is the row that the node has just chosen, if it has.
    void leave(NodeId op, const Change* taken, NodeId reachedFrom) {
        const Subject subject(traceOf(op).query);
        const auto formatAt = [&](PortRef port) {
            if (!taken || subject.isScalar(port) || taken->ports.at(port).format == kNd)
                return portsOf(op).at(port).format;
            Change& change = m_changes.try_emplace(op, Change{portsOf(op)}).first->second;
            std::tie(change.format, change.row) = std::pair(taken->format, taken->row);
            return portOf(change.ports, port).format = taken->ports.at(port).format;
        };
        const Node& node = m_graph[op];
        const std::size_t queued = m_offers.size();
        for (std::uint32_t index = 0; index < node.outputs.size(); ++index) {
            if (!visit(m_outputVisited, m_walk.result().slotOf(Value{op, index}))) {
                m_offers.resize(queued);
                break;
            }
            if (const Symbol format = formatAt(outputPort(index)); isHeavy(format))
                offerToReaders({op, index}, format, reachedFrom);
        }
        for (std::uint32_t index = 0; index < node.inputs.size(); ++index) {
            const Value input = node.inputs[index];
            if (!input.present()) continue;
            if (!visit(m_inputVisited, m_walk.result().slotOf(Use{op, index}))) break;
            const Symbol format = formatAt(inputPort(index));
            if (isHeavy(format) && input.node != reachedFrom && input.output < m_graph[input.node].outputs.size())
                m_offers.push_back({input.node, outputPort(input.output), format, op});
        }
    }

    /// False if it had been visited.
    static bool visit(std::vector<bool>& visited, std::size_t slot) {
        if (visited[slot]) return false;
        visited[slot] = true;
        return true;
    }

    bool everyReaderHas(NodeId weight, Symbol format) {
        return std::ranges::all_of(m_readers.of(weight), [&](Use use) {
            return use.node != NodeId::None && isOnAiCore(use.node) &&
                   std::ranges::any_of(rowsOf(use.node, format),
                                       [&](const Kernel& row) { return row.inputs[use.index].format == format; });
        });
    }

    /// A source stays as it is.
    void passOn(const Offer& offer) {
        const std::size_t slot = m_walk.result().slotOf(Value{offer.node});
        if (m_outputVisited[slot] || !m_asked.emplace(offer.node, offer.format.id()).second) return;
        if (m_graph[offer.node].kind != NodeKind::Input && !everyReaderHas(offer.node, offer.format)) return;
        m_outputVisited[slot] = true;
        offerToReaders({offer.node}, offer.format, offer.sender);
    }

    void consider(const Offer& offer) {
        const NodeId op = offer.node;
        if (!isOnAiCore(op) || isHeavyOp(op) || m_graph[op].pin) return;
        const Kernel& present = portsOf(op);
        const auto isNz = [&present](PortRef port) { return present.at(port).format == kFractalNz; };
        if (isMatMul(m_graph[op].op) && std::ranges::any_of(present.ports(), isNz)) return;
        const std::vector<Kernel>& rows = rowsOf(op, offer.format);
        const auto row = rowForOffer(Subject(traceOf(op).query), rows, present, offer.port, offer.format);
        if (!row) return;
        const Change taken{rows[*row], offer.format, *row};
        leave(op, &taken, offer.sender);
    }

    void decideAgain(NodeId op, const Change& change) {
        if (traceOf(op).verdict.selected == change.row && change.ports == *traceOf(op).selectedKernel()) return;
        Query query = traceOf(op).query;
        Json::Array formats;
        const Subject subject(query);
        for (const PortRef port : subject.ports()) formats.emplace_back(change.ports.at(port).format.view());
        query.hints.set(
            hint::kSpread,
            Json().set("format", change.format.view()).set("row", change.row).set("formats", std::move(formats)));
        m_walk.decide(op, query);
    }

    Walk& m_walk;
    const Graph& m_graph;
    Readers m_readers;
    bool m_hasFloat32Cube;
    std::vector<bool> m_outputVisited, m_inputVisited;  // by slot, across all walks
    std::vector<Offer> m_offers;
    std::unordered_map<NodeId, Change> m_changes;
    std::map<std::pair<const Trace*, std::uint32_t>, std::vector<Kernel>> m_rows;
    std::set<std::pair<NodeId, std::uint32_t>> m_asked;
};

}  // namespace

void spreadHeavyFormats(Walk& walk) { Spreader(walk).run(); }

}  // namespace kernelscope::cann
