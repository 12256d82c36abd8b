#include "engine/frameworks/onnx/writer/declarations.h"

#include <unordered_set>

#include "engine/frameworks/onnx/writer/messages.h"
#include "engine/graph/order.h"

namespace kernelscope::onnx_writer {

Declarations::Scopes::Scopes(const Graph& graph) : m_graph(graph), m_values(graph.subgraphs.size() + 1) {
    for (const auto* list : {&graph.sources(), &graph.ops()}) {
        for (const NodeId id : *list) {
            for (Value value{id, 0}; value.output < graph[id].outputs.size(); ++value.output)
                m_values[graph[id].subgraph][graph.nameInModel(value)] = value;
        }
    }
}

Value Declarations::Scopes::find(std::uint32_t subgraph, const std::string& name) const {
    if (subgraph >= m_values.size()) return {};
    if (const auto found = m_values[subgraph].find(name); found != m_values[subgraph].end()) return found->second;
    const NodeId owner = subgraph == 0 ? NodeId::None : m_graph.subgraphs[subgraph - 1].owner;
    return m_graph.contains(owner) ? find(m_graph[owner].subgraph, name) : Value();
}

Declarations::Declarations(const Graph& graph, const Original& original)
    : m_graph(graph), m_original(original), m_now(graph), m_before(original.graph) {}

/// `before` declared `was`.
onnx::ValueInfoProto Declarations::declare(Value value, const onnx::ValueInfoProto* before, Value was) const {
    onnx::ValueInfoProto info = before ? *before : onnx::ValueInfoProto();
    info.set_name(m_graph.nameInModel(value));
    const TensorType &type = m_graph.typeOf(value), &old = m_original.graph.typeOf(was);
    if (before && type == old) return info;
    onnx::TypeProto message = typeMessage(type);
    // The model's own names for dimensions may say more than inference does.
    const bool keepsShape = before && (old.shape == type.shape || !type.shape.ranked);
    if (keepsShape && message.has_tensor_type() && info.type().has_tensor_type()) {
        info.mutable_type()->mutable_tensor_type()->set_elem_type(message.tensor_type().elem_type());
    } else if (message.value_case() != onnx::TypeProto::VALUE_NOT_SET) {
        *info.mutable_type() = std::move(message);
    }
    return info;
}

void Declarations::writeInputs(std::span<const NodeId> sources, bool listsWeights, const onnx::GraphProto& base,
                               onnx::GraphProto& graph) const {
    if (sources.empty()) return;
    const auto mustBeListed = [&](NodeId id) {
        return m_graph[id].kind == NodeKind::Input || (listsWeights && !m_original.messages.of<onnx::NodeProto>(id));
    };
    std::unordered_set<NodeId> listed;
    for (const onnx::ValueInfoProto& before : base.input()) {
        const Value was = m_before.find(m_graph[sources.front()].subgraph, onnx_reader::cleanText(before.name()));
        if (!m_graph.contains(was.node)) continue;
        if (m_graph[was.node].kind != m_original.graph[was.node].kind && !mustBeListed(was.node)) continue;
        listed.insert(was.node);
        *graph.add_input() = declare(was, &before, was);
    }
    for (const NodeId id : sources) {
        if (!listed.contains(id) && mustBeListed(id)) *graph.add_input() = declare({id}, nullptr, {});
    }
}

/// Where the graph names no outputs, they are the values that nothing reads.
std::vector<Value> Declarations::outputsOf(std::uint32_t subgraph) const {
    if (subgraph > 0) return m_graph.subgraphs[subgraph - 1].outputs;
    if (!m_graph.outputs.empty()) return m_graph.outputs;
    const Readers readers(m_graph);
    std::vector<Value> unread;
    for (const NodeId op : m_graph.ops()) {
        if (m_graph[op].subgraph == 0 && readers.of(op).empty() && !m_graph[op].outputs.empty()) unread.push_back({op});
    }
    return unread;
}

void Declarations::writeOutputs(std::uint32_t subgraph, const onnx::GraphProto& base, onnx::GraphProto& graph) const {
    std::unordered_map<std::string, const onnx::ValueInfoProto*> byName;
    for (const onnx::ValueInfoProto& info : base.output()) byName.emplace(onnx_reader::cleanText(info.name()), &info);
    const std::vector<Value> outputs = outputsOf(subgraph);
    for (int index = 0; index < std::ssize(outputs); ++index) {
        const auto namesake = byName.find(m_graph.nameInModel(outputs[index]));
        const onnx::ValueInfoProto* before = namesake == byName.end() ? nullptr : namesake->second;
        // A subgraph's outputs count by their places.
        if (subgraph > 0 && index < base.output_size()) before = &base.output(index);
        const Value was = before ? m_before.find(subgraph, onnx_reader::cleanText(before->name())) : Value();
        *graph.add_output() = declare(outputs[index], before, was);
    }
}

void Declarations::writeValueInfo(std::uint32_t subgraph, const onnx::GraphProto& base, onnx::GraphProto& graph) const {
    for (const onnx::ValueInfoProto& before : base.value_info()) {
        const std::string name = onnx_reader::cleanText(before.name());
        const Value now = m_now.find(subgraph, name), was = m_before.find(subgraph, name);
        if (!now.present() && !was.present()) *graph.add_value_info() = before;
        // A shape that has moved is left to inference.
        if (now.present() && was.present() && m_graph.typeOf(now).shape == m_original.graph.typeOf(was).shape)
            *graph.add_value_info() = declare(now, &before, was);
    }
}

}  // namespace kernelscope::onnx_writer
