#include "engine/frameworks/onnx/session/value_pairs.h"

#include <set>
#include <unordered_set>

#include "engine/frameworks/onnx/session/graph_queries.h"

namespace kernelscope::onnxruntime {
namespace {

constexpr std::string_view kBlockedDomain = "com.microsoft.nchwc";

std::optional<ConversionKind> conversionKindOf(Symbol op) {
    if (op == "Cast") return ConversionKind::Cast;
    if (isOneOf(op, {"MemcpyFromHost", "MemcpyToHost"})) return ConversionKind::Copy;
    if (isOneOf(op, {"Transpose", "ReorderInput", "ReorderOutput"})) return ConversionKind::TransData;
    return std::nullopt;
}

bool worksChannelsLast(const Node& node) {
    return node.attributes["channels_last"].isTrue() || node.op.view().starts_with("Nhwc") ||
           node.domain == "com.ms.internal.nhwc";
}

/// Whether a Transpose takes axis 1 to the end, or with `back` the last axis to 1.
bool movesChannels(const Node& transpose, bool back) {
    std::vector<std::int64_t> perm = transpose.attributes["perm"].asInts().value_or(std::vector<std::int64_t>());
    if (perm.size() < 3) return false;
    std::rotate(perm.begin() + 1, back ? perm.begin() + 2 : perm.end() - 1, perm.end());
    return std::ranges::is_sorted(perm);
}

class Pairer {
public:
    Pairer(const NamedGraph& written, const NamedGraph& optimised)
        : m_written(written.graph),
          m_named(optimised),
          m_graph(optimised.graph),
          m_names(written, m_graph),
          m_order(selectionOrder(m_graph)),
          m_result{std::vector<Descent>(m_graph.idLimit()), std::vector<NodeId>(m_graph.idLimit(), NodeId::None)},
          m_keepsName(m_graph.idLimit()),
          m_isClaimed(written.graph.idLimit()) {}

    Pairing run() && {
        for (const auto* list : {&m_graph.sources(), &m_graph.ops()}) {
            for (const NodeId id : *list) pairByName(id);
        }
        findNamesakes();
        for (const NodeId id : std::vector(m_order.rbegin(), m_order.rend())) passBack(id);
        for (const NodeId id : m_order) pairByPlace(id);
        const bool hasChannelsLast =
            std::ranges::any_of(m_order, [&](NodeId id) { return worksChannelsLast(m_graph[id]); });
        for (const NodeId id : m_order) setFormats(id, hasChannelsLast);
        return std::move(m_result);
    }

private:
    Descent& descentOf(NodeId id) { return m_result.descents[indexOf(id)]; }
    NodeId& namesakeOf(NodeId id) { return m_result.namesakes[indexOf(id)]; }

    Value heldAt(Value value) const {
        if (!value.present()) return {};
        const std::vector<Value>& holds = m_result.descents[indexOf(value.node)].holds;
        return value.output < holds.size() ? holds[value.output] : Value();
    }

    /// A number on a name mostly means that another value has the plain name, which says nothing of this one.
    Value valueNamed(std::string name, NodeId asker) const {
        const bool mayBeNumbered =
            name.find("/duplicated") != std::string::npos || name.starts_with("Inserted") || name.starts_with("_if_");
        for (;;) {
            if (const Value value = m_names.findValue(name, asker); value.present()) return value;
            const std::string before = name;
            if (!removeMark(name)) return {};
            if (!mayBeNumbered && before.starts_with(name + "_token_")) return {};
        }
    }

    void pairByName(NodeId id) {
        Descent& descent = descentOf(id);
        descent.unnamed = !m_graph[id].isSource() && m_named.nameOf(id).empty();
        for (Value value{id, 0}; value.output < m_graph[id].outputs.size(); ++value.output) {
            const Value held = descent.holds.emplace_back(valueNamed(m_graph.nameInModel(value), id));
            if (held.present()) m_isClaimed[indexOf(held.node)] = true;
        }
        m_keepsName[indexOf(id)] = heldAt({id}).present();
    }

    NodeId opNamed(NodeId id, const std::unordered_set<std::string_view>& inUse) const {
        std::string name(m_named.nameOf(id));
        const bool isCopy = name.find("/duplicated") != std::string::npos;
        const bool isInsertedCast = m_graph[id].op == "Cast" && name.starts_with("InsertedPrecisionFreeCast_");
        for (bool isMarked = false; !name.empty(); isMarked = true) {
            // A new node is named after its op, and numbered if that name was taken.
            if (isMarked && (isInsertedCast || m_graph[id].op == name || (inUse.contains(name) && !isCopy))) break;
            const NodeId op = m_names.findOp(name, id);
            if (op != NodeId::None && plainOpOf(m_written.graph[op].op) == plainOpOf(m_graph[id].op)) return op;
            if (!removeMark(name)) break;
        }
        return NodeId::None;
    }

    void findNamesakes() {
        std::unordered_set<std::string_view> inUse;
        for (const NodeId id : m_order) inUse.insert(m_named.nameOf(id));
        for (const NodeId id : m_order) {
            const Node& node = m_graph[id];
            NodeId& namesake = namesakeOf(id) = opNamed(id, inUse);
            NodeId producer = heldAt({id}).node;
            if (producer != NodeId::None && m_written.graph[producer].op != node.op)
                producer = beforePassing(heldAt({id})).node;
            if (descentOf(id).unnamed && producer != NodeId::None && m_written.graph[producer].op == node.op)
                namesake = producer;
            if (namesake != NodeId::None) m_isClaimed[indexOf(namesake)] = true;
            const bool isNew = namesake == NodeId::None && !descentOf(id).unnamed && !node.outputs.empty();
            if (isNew && !node.inputs.empty() && node.inputs[0].present() && !isInlined(id))
                descentOf(id).inserted = conversionKindOf(node.op);
        }
    }

    /// From a function's body, or from a branch that took the place of its If.
    bool isInlined(NodeId id) const {
        return m_graph[id].name.starts_with("_inlfunc_") || m_graph[id].name.starts_with("_if_");
    }

    /// A conversion changes how a value lies, not which it is.
    void passBack(NodeId id) {
        if (!descentOf(id).inserted) return;
        const Value input = m_graph[id].inputs.front();
        if (heldAt(input).present() || input.output >= descentOf(input.node).holds.size()) return;
        const bool isIdle = isOneOf(m_graph[input.node].op, {"Identity", "Dropout"});
        descentOf(input.node).holds[input.output] = isIdle ? heldAt({id}) : beforeIdle(heldAt({id}));
    }

    Value beforeIdle(Value value) const {
        while (value.present() && value.output == 0 && isOneOf(m_written.graph[value.node].op, {"Identity", "Dropout"}))
            value = m_written.inputOf(value.node, 0);
        return value;
    }

    /// Optimisers move these ops, or take them into a neighbour, and the value stays the same one.
    bool passesValueOn(NodeId op) const {
        return isOneOf(m_written.graph[op].op, {"DequantizeLinear", "Transpose", "Identity"});
    }

    Value beforePassing(Value value) const {
        while (value.present() && passesValueOn(value.node)) value = m_written.inputOf(value.node, 0);
        return value;
    }

    std::set<NodeId> readersAfterPassing(Value value) const {
        std::set<NodeId> readers;
        for (std::vector<Value> waiting{value}; !waiting.empty();) {
            const Value next = waiting.back();
            waiting.pop_back();
            for (const NodeId reader : m_written.readersOf(next)) {
                if (readers.insert(reader).second && passesValueOn(reader)) waiting.push_back({reader});
            }
        }
        return readers;
    }

    /// For an op without a name: the unclaimed reader of its inputs that has its op and is most like it.
    NodeId opByInputs(NodeId id) const {
        const Node& node = m_graph[id];
        std::vector<Value> own;
        for (const Value input : node.inputs) {
            if (heldAt(input).present()) own.push_back(beforePassing(heldAt(input)));
        }
        const auto isOwn = [&](Value input) {
            return input.present() && std::ranges::count(own, beforePassing(input)) > 0;
        };
        const auto computed = std::ranges::find_if(own, [this](Value value) {
            return value.present() &&
                   (!m_written.graph[value.node].isSource() || m_written.graph[value.node].kind == NodeKind::Input);
        });
        NodeId best = NodeId::None;
        std::tuple<std::ptrdiff_t, bool, bool> most;
        for (const NodeId reader :
             own.empty() ? std::set<NodeId>() : readersAfterPassing(computed == own.end() ? own.front() : *computed)) {
            const Node& candidate = m_written.graph[reader];
            if (m_isClaimed[indexOf(reader)] || candidate.op != plainOpOf(node.op)) continue;
            const std::tuple likeness(std::ranges::count_if(candidate.inputs, isOwn),
                                      candidate.inputs.front() == heldAt(node.inputs.front()),
                                      candidate.attributes == node.attributes);
            if (likeness >= most) best = likeness > most ? reader : NodeId::None;
            most = std::max(most, likeness);
        }
        return best;
    }

    /// A blocked node is named after the value that it gave before it was blocked.
    Value valueOfBlocked(NodeId id) const {
        std::string name = m_graph[id].name;
        name.erase(std::min(name.size(), name.rfind("_nchwc")));
        for (const std::string_view suffix : {"", "_bn", "_mul"}) {
            if (!name.ends_with(suffix)) continue;
            const std::string plain = name.substr(0, name.size() - suffix.size());
            if (const Value value = valueNamed(plain, id); value.present()) return value;
            if (const NodeId op = m_names.findOp(plain, id); op != NodeId::None) return {op};
        }
        return {};
    }

    /// Steps over the ops after `value` whose work the node has taken on.
    Value afterFusedOps(NodeId id, Value value) const {
        const Node& node = m_graph[id];
        const auto stepOver = [&](std::initializer_list<std::string_view> ops) {
            const NodeId reader = m_written.soleReaderOf(value);
            const bool fits = reader != NodeId::None && isOneOf(m_written.graph[reader].op, ops);
            if (fits && !m_isClaimed[indexOf(reader)]) value = {reader};
        };
        const std::string_view activation = node.attributes["activation"].text();
        const Symbol giver = m_written.graph[value.node].op;
        if (plainOpOf(node.op) == "Conv" && giver == "Conv") stepOver({"BatchNormalization"});
        const bool addsInput = node.op != "QLinearConv" && plainOpOf(node.op) == "Conv" && node.inputs.size() > 3;
        if (addsInput && giver != activation) stepOver({"Add", "Sum"});
        if (!activation.empty() && m_written.graph[value.node].op != activation) stepOver({activation});
        if (isQuantised(m_graph.typeOf({id}).dtype) && isFloat(m_written.graph.typeOf(value).dtype)) {
            stepOver({"Relu", "Clip"});
            const NodeId reader = m_written.soleReaderOf(value);
            if (reader != NodeId::None && m_written.graph[reader].op == "QuantizeLinear") value = {reader};
        }
        return value;
    }

    void pairByPlace(NodeId id) {
        const Node& node = m_graph[id];
        Descent& descent = descentOf(id);
        if (descent.inserted) {
            if (!descent.holds[0].present()) descent.holds[0] = heldAt(node.inputs[0]);
            return;
        }
        if (node.outputs.empty() || m_keepsName[indexOf(id)]) return;
        NodeId& namesake = namesakeOf(id);
        const bool isNameless = descent.unnamed || node.name.starts_with("_token_");
        if (namesake == NodeId::None && isNameless) namesake = opByInputs(id);
        if (namesake != NodeId::None) m_isClaimed[indexOf(namesake)] = true;
        for (std::uint32_t output = 0; output < node.outputs.size(); ++output) {
            if (descent.holds[output].present()) continue;
            Value value;
            if (node.domain == kBlockedDomain) value = valueOfBlocked(id);
            if (namesake != NodeId::None && output < m_written.graph[namesake].outputs.size())
                value = {namesake, output};
            if (value.present()) descent.holds[output] = afterFusedOps(id, value);
        }
    }

    Symbol formatAt(Value value) const {
        if (!value.present()) return kDefaultFormat;
        const std::vector<Symbol>& formats = m_result.descents[indexOf(value.node)].formats;
        return value.output < formats.size() ? formats[value.output] : kDefaultFormat;
    }

    Symbol formatGivenBy(NodeId id, bool hasChannelsLast) const {
        const Node& node = m_graph[id];
        const bool isInserted = m_result.descents[indexOf(id)].inserted.has_value();
        if (m_keepsName[indexOf(id)] || node.op == "ReorderOutput") return kDefaultFormat;
        if (node.domain == kBlockedDomain) return kBlocked;
        if (worksChannelsLast(node)) return kChannelsLast;
        if (node.op == "Transpose" && isInserted) {
            const Symbol arriving = formatAt(node.inputs[0]);
            if (arriving == kChannelsLast && movesChannels(node, true)) return kDefaultFormat;
            return hasChannelsLast && arriving == kDefaultFormat && movesChannels(node, false) ? kChannelsLast
                                                                                               : kPermuted;
        }
        if (node.op == "Transpose") return kDefaultFormat;
        const auto isUnusual = [this](Value input) { return formatAt(input) != kDefaultFormat; };
        const auto unusual = std::ranges::find_if(node.inputs, isUnusual);
        return unusual == node.inputs.end() || isOneOf(node.op, {"Shape", "Size"}) ? kDefaultFormat
                                                                                   : formatAt(*unusual);
    }

    void setFormats(NodeId id, bool hasChannelsLast) {
        Descent& descent = descentOf(id);
        descent.formats.assign(m_graph[id].outputs.size(), formatGivenBy(id, hasChannelsLast));
        if (descent.inserted != ConversionKind::TransData || m_graph[id].op != "Transpose") return;
        // Any other Transpose was moved here in place of one of the model's own.
        if (descent.formats[0] != kChannelsLast && formatAt(m_graph[id].inputs[0]) != kChannelsLast)
            descent.inserted = ConversionKind::Helper;
    }

    Wiring m_written;
    const NamedGraph& m_named;
    const Graph& m_graph;
    NameIndex m_names;
    std::vector<NodeId> m_order;
    Pairing m_result;
    std::vector<bool> m_keepsName;  // its first output has a written value's name
    std::vector<bool> m_isClaimed;  // by written id: a node of the optimised graph continues it or gives its value
};

}  // namespace

std::string_view plainOpOf(Symbol op) {
    std::string_view name = op.view();
    if (name == "QGemm") return "Gemm";
    if (name == "MatMulIntegerToFloat" || name == "MatMulNBits") return "MatMul";
    for (const std::string_view prefix : {"QLinear", "Nhwc", "Fused"}) {
        if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
    }
    return name;
}

Pairing pairValues(const NamedGraph& written, const NamedGraph& optimised) { return Pairer(written, optimised).run(); }

}  // namespace kernelscope::onnxruntime
