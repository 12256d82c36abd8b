#include "engine/frameworks/onnx/writer/graph_writer.h"

#include <unordered_map>
#include <unordered_set>

#include "engine/base/text.h"
#include "engine/frameworks/onnx/ops/rules.h"
#include "engine/frameworks/onnx/writer/messages.h"
#include "engine/frameworks/onnx/writer/value_names.h"
#include "engine/graph/order.h"

namespace kernelscope::onnx_writer {
namespace {

/// Before this IR version, an initializer had to be listed among the inputs too.
constexpr std::int64_t kFreeInitializers = 4;

using Declarations = std::unordered_map<std::string_view, const onnx::ValueInfoProto*>;

Declarations byName(const google::protobuf::RepeatedPtrField<onnx::ValueInfoProto>& list) {
    Declarations declarations;
    for (const onnx::ValueInfoProto& info : list) declarations.emplace(info.name(), &info);
    return declarations;
}

class GraphWriter {
public:
    GraphWriter(WrittenModel& model, const Original& original)
        : m_model(model),
          m_graph(model.graph),
          m_original(original),
          m_sources(m_graph.subgraphs.size() + 1),
          m_ops(m_sources.size()) {
        for (const NodeId id : m_graph.sources()) m_sources[m_graph[id].subgraph].push_back(id);
        for (const NodeId id : selectionOrder(m_graph)) m_ops[m_graph[id].subgraph].push_back(id);
        for (std::uint32_t index = 0; index < m_graph.subgraphs.size(); ++index)
            m_subgraphsOf[m_graph.subgraphs[index].owner].push_back(index + 1);
    }

    onnx::GraphProto write(std::uint32_t subgraph) {
        const onnx::GraphProto& base = subgraph < m_original.messages.graphs.size()
                                           ? *m_original.messages.graphs[subgraph]
                                           : onnx::GraphProto::default_instance();
        onnx::GraphProto graph;
        graph.set_name(base.name().empty() && subgraph > 0 ? m_graph.subgraphs[subgraph - 1].name : base.name());
        if (base.has_doc_string()) graph.set_doc_string(base.doc_string());
        *graph.mutable_quantization_annotation() = base.quantization_annotation();
        graph.mutable_unknown_fields()->MergeFrom(base.unknown_fields());
        writeInputs(subgraph, base, graph);
        writeNodes(subgraph, graph);
        writeDeclarations(subgraph, base, graph);
        return graph;
    }

private:
    bool keepsType(Value value) const {
        return m_original.graph.contains(value.node) && m_original.graph.typeOf(value) == m_graph.typeOf(value);
    }

    bool keepsSource(NodeId id) const {
        return keepsType({id}) && m_original.graph[id].kind == m_graph[id].kind &&
               m_original.graph[id].data == m_graph[id].data;
    }

    const onnx::ValueInfoProto* declarationOf(Value value, const Declarations& declarations) const {
        if (!m_original.graph.contains(value.node)) return nullptr;
        const auto found = declarations.find(m_original.graph.nameInModel(value));
        return found == declarations.end() ? nullptr : found->second;
    }

    onnx::ValueInfoProto declared(Value value, const onnx::ValueInfoProto* before) const {
        onnx::ValueInfoProto info = before ? *before : onnx::ValueInfoProto();
        info.set_name(m_graph.nameInModel(value));
        if (before && keepsType(value)) return info;
        onnx::TypeProto type = typeMessage(m_graph.typeOf(value));
        // The model's own names for dimensions may say more than inference does.
        if (before && type.has_tensor_type() && before->type().tensor_type().has_shape() &&
            m_original.graph.typeOf(value).shape == m_graph.typeOf(value).shape)
            *type.mutable_tensor_type()->mutable_shape() = before->type().tensor_type().shape();
        *info.mutable_type() = std::move(type);
        return info;
    }

    void writeInputs(std::uint32_t subgraph, const onnx::GraphProto& base, onnx::GraphProto& graph) const {
        const Declarations inputs = byName(base.input());
        for (const NodeId id : m_sources[subgraph]) {
            const onnx::ValueInfoProto* before = declarationOf({id}, inputs);
            const bool staysListed = before && m_original.graph[id].kind == m_graph[id].kind;
            const bool mustBeListed = m_model.proto->ir_version() < kFreeInitializers && !isConstantNode(id);
            if (m_graph[id].kind == NodeKind::Input || staysListed || mustBeListed)
                *graph.add_input() = declared({id}, before);
        }
    }

    bool isConstantNode(NodeId source) const {
        return m_graph[source].kind != NodeKind::Input && m_original.messages.of<onnx::NodeProto>(source);
    }

    void writeStored(NodeId id, onnx::GraphProto& graph) {
        const std::string name = m_graph.nameInModel({id});
        const auto* sparse = keepsSource(id) ? m_original.messages.of<onnx::SparseTensorProto>(id) : nullptr;
        const auto* dense = keepsSource(id) ? m_original.messages.of<onnx::TensorProto>(id) : nullptr;
        if (sparse) {
            (*graph.add_sparse_initializer() = *sparse).mutable_values()->set_name(name);
        } else {
            (*graph.add_initializer() = dense ? *dense : tensorMessage(m_graph[id], m_model.tensors)).set_name(name);
        }
    }

    void writeConstant(NodeId id, onnx::GraphProto& graph) {
        onnx::NodeProto& node = *graph.add_node() = *m_original.messages.of<onnx::NodeProto>(id);
        node.set_output(0, m_graph.nameInModel({id}));
        if (keepsSource(id)) return;
        node.clear_attribute();
        onnx::AttributeProto& value = *node.add_attribute();
        value.set_name("value");
        value.set_type(onnx::AttributeProto::TENSOR);
        *value.mutable_t() = tensorMessage(m_graph[id], m_model.tensors);
    }

    /// Ids follow the file's order, so each Constant stays before the ops that came after it.
    void writeNodes(std::uint32_t subgraph, onnx::GraphProto& graph) {
        std::vector<NodeId> constants;
        for (const NodeId id : m_sources[subgraph]) {
            if (isConstantNode(id)) {
                constants.push_back(id);
            } else if (m_graph[id].kind != NodeKind::Input) {
                writeStored(id, graph);
            }
        }
        auto next = constants.begin();
        for (const NodeId op : m_ops[subgraph]) {
            NodeId last = m_original.graph.contains(op) ? op : NodeId{0};
            for (const Value input : m_graph[op].inputs) {
                if (input.present() && isConstantNode(input.node)) last = std::max(last, input.node);
            }
            for (; next != constants.end() && *next <= last; ++next) writeConstant(*next, graph);
            *graph.add_node() = nodeMessage(op);
        }
        for (; next != constants.end(); ++next) writeConstant(*next, graph);
    }

    onnx::NodeProto nodeMessage(NodeId id) {
        const Node& node = m_graph[id];
        const onnx::NodeProto* before = m_original.messages.of<onnx::NodeProto>(id);
        if (node.body && !before) {
            throw Error({.place = "node " + printable(node.name),
                         .cause = "it calls a function, which only the model's own file can write again"});
        }
        onnx::NodeProto message = before ? *before : onnx::NodeProto();
        if (!before || m_original.graph[id].name != node.name) message.set_name(node.name);
        if (!before || m_original.graph[id].op != node.op) {
            message.set_op_type(node.op.str());
            if (const Symbol domain = ops::onnxDomainOf(node); before || !domain.empty())
                message.set_domain(domain.str());
        }
        message.clear_input();
        message.clear_output();
        for (const Value input : node.inputs) message.add_input(m_graph.nameInModel(input));
        for (const std::string& output : node.valueNames) message.add_output(output);
        writeAttributes(id, message);
        return message;
    }

    void writeAttributes(NodeId id, onnx::NodeProto& message) {
        const Node& node = m_graph[id];
        const Json before = m_original.graph.contains(id) ? m_original.graph[id].attributes : Json();
        const std::vector<std::uint32_t>& subgraphs = m_subgraphsOf[id];
        auto subgraph = subgraphs.begin();
        google::protobuf::RepeatedPtrField<onnx::AttributeProto> written;
        for (onnx::AttributeProto& attribute : *message.mutable_attribute()) {
            const Json *old = before.find(attribute.name()), *now = node.attributes.find(attribute.name());
            if (old && !now) continue;
            if (attribute.has_g()) *attribute.mutable_g() = write(*subgraph++);
            for (onnx::GraphProto& graph : *attribute.mutable_graphs()) graph = write(*subgraph++);
            const bool isEdited = old && old->dump() != now->dump();
            *written.Add() = isEdited ? attributeMessage(node, {attribute.name(), *now}, &attribute) : attribute;
        }
        for (const JsonMember& attribute : node.attributes.members()) {
            if (!before.find(attribute.key)) *written.Add() = attributeMessage(node, attribute, nullptr);
        }
        for (; subgraph != subgraphs.end(); ++subgraph) {
            const std::string& name = m_graph.subgraphs[*subgraph - 1].name;
            onnx::AttributeProto& attribute = *written.Add();
            attribute.set_name(name.substr(name.rfind('/') + 1));
            attribute.set_type(onnx::AttributeProto::GRAPH);
            *attribute.mutable_g() = write(*subgraph);
        }
        message.mutable_attribute()->Swap(&written);
    }

    /// Where the graph names no outputs, they are the values that nothing reads.
    std::vector<Value> outputsOf(std::uint32_t subgraph) const {
        if (subgraph > 0) return m_graph.subgraphs[subgraph - 1].outputs;
        if (!m_graph.outputs.empty()) return m_graph.outputs;
        const Readers readers(m_graph);
        std::vector<Value> unread;
        for (const NodeId op : m_ops.front()) {
            if (readers.of(op).empty() && !m_graph[op].outputs.empty()) unread.push_back({op});
        }
        return unread;
    }

    void writeDeclarations(std::uint32_t subgraph, const onnx::GraphProto& base, onnx::GraphProto& graph) const {
        const Declarations outputs = byName(base.output()), inner = byName(base.value_info());
        for (const Value value : outputsOf(subgraph))
            *graph.add_output() = declared(value, declarationOf(value, outputs));
        for (const auto* list : {&m_sources[subgraph], &m_ops[subgraph]}) {
            for (const NodeId id : *list) {
                for (Value value{id, 0}; value.output < m_graph[id].outputs.size(); ++value.output) {
                    const onnx::ValueInfoProto* before = declarationOf(value, inner);
                    // An old shape may no longer hold, and inference finds the type again.
                    if (before && keepsType(value)) *graph.add_value_info() = declared(value, before);
                }
            }
        }
    }

    WrittenModel& m_model;
    const Graph& m_graph;
    const Original& m_original;
    std::vector<std::vector<NodeId>> m_sources, m_ops;  // by subgraph
    std::unordered_map<NodeId, std::vector<std::uint32_t>> m_subgraphsOf;
};

}  // namespace

onnx::GraphProto writeGraph(WrittenModel& model, const Original& original) {
    nameValues(model.graph, original.graph);
    return GraphWriter(model, original).write(0);
}

}  // namespace kernelscope::onnx_writer
