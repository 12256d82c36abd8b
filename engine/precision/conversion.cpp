#include "engine/precision/conversion.h"

#include <map>
#include <unordered_set>

#include "engine/base/text.h"
#include "engine/editing/casts.h"

namespace kernelscope::precision {
namespace {

/// A constant up to this size is stored in both dtypes, which saves a Cast.
constexpr std::size_t kMostBytesCopied = 4096;

class Converter {
public:
    Converter(const FloatGraph& floats, const WideSet& wide)
        : m_floats(floats), m_wide(wide), m_typed(floats.graph()), m_result{*floats.analysis().document} {
        for (const auto* list : {&m_typed.sources(), &m_typed.ops()}) {
            for (const NodeId id : *list) m_names.insert(m_typed[id].name);
        }
    }

    Converted run() && {
        for (const NodeId source : m_typed.sources()) retypeSource(source);
        for (const NodeId op : m_floats.order()) retypeOp(op);
        for (std::uint32_t index = 0; index < m_typed.outputs.size(); ++index)
            graph().outputs[index] = valueFor({NodeId::None, index});
        graph().reorderOps(std::move(m_order));
        return std::move(m_result);
    }

private:
    Graph& graph() { return m_result.document.graph; }

    /// Nothing if its elements cannot be converted.
    std::optional<Node> sourceIn(NodeId source, DType dtype) const {
        Node node = m_typed[source];
        const TensorType type{dtype, node.outputs[0].shape};
        node.data = convertedData(node, type);
        if (m_typed[source].data && !node.data) return std::nullopt;
        if (node.device && node.device->dtype == node.outputs[0].dtype) node.device->dtype = dtype;
        node.outputs[0] = type;
        return node;
    }

    void retypeSource(NodeId source) {
        const DType dtype = m_floats.dtypeOf({source}, m_wide);
        if (dtype == m_typed.typeOf({source}).dtype) return;
        if (auto node = sourceIn(source, dtype)) graph().replace(source, std::move(*node));
    }

    void retypeOp(NodeId op) {
        Node node = graph()[op];
        for (std::uint32_t index = 0; index < node.inputs.size(); ++index) node.inputs[index] = valueFor({op, index});
        for (std::uint32_t index = 0; index < node.outputs.size(); ++index) {
            if (m_floats.kindAt(Value{op, index}) != PortKind::Follows) continue;
            const DType dtype = m_floats.dtypeOf({op, index}, m_wide);
            node.outputs[index].dtype = dtype;
            if (index == 0 && dtype != m_typed.typeOf({op}).dtype) restateOutput(node, m_floats.dialect().name());
        }
        if (m_floats.canBeNarrow(op)) node.recorded.reset();
        graph().replace(op, std::move(node));
        m_order.push_back(op);
    }

    Value valueFor(Use use) {
        const Value value = valueAt(m_typed, use);
        const DType wanted = m_floats.wantedAt(use, m_wide);
        if (wanted == DType::Unknown) return value;
        const bool isSource = m_typed[value.node].isSource();
        const DType has = isSource ? graph().typeOf(value).dtype : m_floats.dtypeOf(value, m_wide);
        if (has == wanted) return value;
        const auto [made, isNew] = m_made.try_emplace({value.node, value.output, wanted});
        if (isNew) made->second = inDType(value, has, wanted);
        return {made->second};
    }

    NodeId inDType(Value value, DType has, DType wanted) {
        const Node& producer = m_typed[value.node];
        const bool isConstant = m_floats.isConstant(value.node);
        const bool isSmall = isConstant && producer.data && producer.data->file.empty() &&
                             producer.data->bytes.size() <= kMostBytesCopied;
        if (auto copy = isSmall ? sourceIn(value.node, wanted) : std::nullopt) {
            copy->name = freshName(fmt::format("{}_{}", producer.name, shortNameOf(wanted)));
            copy->valueNames.clear();
            return graph().add(std::move(*copy));
        }
        Node cast = makeCast(m_floats.dialect().name(), value, {has, m_typed.typeOf(value).shape}, wanted);
        cast.name = freshName(fmt::format("{}_cast_{}", producer.name, shortNameOf(wanted)));
        ++m_result.casts;
        m_result.castsOfConstants += isConstant;
        return m_order.emplace_back(graph().add(std::move(cast)));
    }

    std::string freshName(const std::string& wish) {
        std::string name = wish;
        for (int number = 2; !m_names.insert(name).second; ++number) name = fmt::format("{}_{}", wish, number);
        return name;
    }

    const FloatGraph& m_floats;
    const WideSet& m_wide;
    const Graph& m_typed;
    Converted m_result;
    std::vector<NodeId> m_order;
    std::unordered_set<std::string> m_names;
    std::map<std::tuple<NodeId, std::uint32_t, DType>, NodeId> m_made;
};

}  // namespace

Converted convert(const FloatGraph& floats, const WideSet& wide) { return Converter(floats, wide).run(); }

}  // namespace kernelscope::precision
