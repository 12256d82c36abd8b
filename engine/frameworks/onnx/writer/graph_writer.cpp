#include "engine/frameworks/onnx/writer/graph_writer.h"

#include <ranges>
#include <unordered_map>

#include "engine/base/text.h"
#include "engine/frameworks/onnx/ops/rules.h"
#include "engine/frameworks/onnx/writer/declarations.h"
#include "engine/frameworks/onnx/writer/messages.h"
#include "engine/frameworks/onnx/writer/value_names.h"
#include "engine/graph/order.h"

namespace kernelscope::onnx_writer {
namespace {

/// Before this IR version, an initializer had to be listed among the inputs too.
constexpr std::int64_t kFreeInitializers = 4;

/// An If or a Loop also waits for all that its subgraphs read.
std::vector<NodeId> writingOrder(Graph graph) {
    if (graph.subgraphs.empty()) return selectionOrder(graph);
    std::unordered_map<NodeId, std::vector<Value>> awaited;
    for (const NodeId op : graph.ops()) {
        if (graph[op].subgraph != 0) awaited[graph.subgraphs[graph[op].subgraph - 1].owner].push_back({op});
    }
    for (const auto& [owner, inner] : awaited) {
        if (!graph.contains(owner)) continue;
        Node node = graph[owner];
        node.inputs.insert(node.inputs.end(), inner.begin(), inner.end());
        graph.replace(owner, std::move(node));
    }
    std::vector<NodeId> order = selectionOrder(graph);
    if (order.size() != graph.ops().size())
        throw Error({.cause = "a subgraph reads the result of the node that owns it"});
    return order;
}

void setConstant(onnx::NodeProto& node, onnx::TensorProto tensor) {
    node.clear_attribute();
    onnx::AttributeProto& value = *node.add_attribute();
    value.set_name("value");
    value.set_type(onnx::AttributeProto::TENSOR);
    *value.mutable_t() = std::move(tensor);
}

bool hasFunction(const WrittenModel& model, const onnx::NodeProto& call) {
    return std::ranges::any_of(model.proto->functions() | std::views::take(model.ownFunctions),
                               [&call](const onnx::FunctionProto& function) {
                                   return function.name() == call.op_type() && function.domain() == call.domain();
                               });
}

std::string functionFor(const Node& call, WrittenModel& model);

class GraphWriter {
public:
    GraphWriter(WrittenModel& model, const Graph& graph, const Original& original)
        : nodeIds(graph.subgraphs.size() + 1),
          m_model(model),
          m_graph(graph),
          m_original(original),
          m_declarations(graph, original),
          m_sources(m_graph.subgraphs.size() + 1),
          m_ops(m_sources.size()) {
        for (const NodeId id : m_graph.sources()) m_sources[m_graph[id].subgraph].push_back(id);
        for (const NodeId id : writingOrder(m_graph)) m_ops[m_graph[id].subgraph].push_back(id);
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
        m_declarations.writeInputs(m_sources[subgraph], m_model.proto->ir_version() < kFreeInitializers, base, graph);
        writeNodes(subgraph, graph);
        m_declarations.writeOutputs(subgraph, base, graph);
        m_declarations.writeValueInfo(subgraph, base, graph);
        return graph;
    }

    std::vector<std::vector<NodeId>> nodeIds;  ///< as in `WrittenModel`

private:
    bool keepsSource(NodeId id) const {
        const Graph& original = m_original.graph;
        return original.contains(id) && original.typeOf({id}) == m_graph.typeOf({id}) &&
               original[id].kind == m_graph[id].kind && original[id].data == m_graph[id].data;
    }

    bool isConstantNode(NodeId source) const {
        return m_graph[source].kind != NodeKind::Input && m_original.messages.of<onnx::NodeProto>(source);
    }

    void writeStored(NodeId id, onnx::GraphProto& graph) {
        const std::string name = m_graph.nameInModel({id});
        const TensorType& type = m_graph.typeOf({id});
        const auto* sparse = m_original.messages.of<onnx::SparseTensorProto>(id);
        const auto* dense = m_original.messages.of<onnx::TensorProto>(id);
        if (sparse && m_original.graph.typeOf({id}).shape == type.shape) {
            onnx::TensorProto& values = *(*graph.add_sparse_initializer() = *sparse).mutable_values();
            if (!keepsSource(id)) values = retypedTensor(values, type.dtype, m_model.tensors);
            values.set_name(name);
        } else {
            *graph.add_initializer() =
                dense && keepsSource(id) ? *dense : tensorMessage(m_graph[id], dense, m_model.tensors);
            graph.mutable_initializer()->rbegin()->set_name(name);
        }
    }

    void writeConstant(NodeId id, onnx::GraphProto& graph) {
        onnx::NodeProto& node = *graph.add_node() = *m_original.messages.of<onnx::NodeProto>(id);
        node.set_output(0, m_graph.nameInModel({id}));
        nodeIds[m_graph[id].subgraph].push_back(id);
        if (keepsSource(id)) return;
        const onnx::TensorProto* before =
            node.attribute_size() == 1 && node.attribute(0).has_t() ? &node.attribute(0).t() : nullptr;
        setConstant(node, tensorMessage(m_graph[id], before, m_model.tensors));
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
            nodeIds[subgraph].push_back(op);
        }
        for (; next != constants.end(); ++next) writeConstant(*next, graph);
    }

    onnx::NodeProto nodeMessage(NodeId id) {
        const Node& node = m_graph[id];
        const onnx::NodeProto* before = m_original.messages.of<onnx::NodeProto>(id);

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
        if (node.body && !hasFunction(m_model, message)) {
            message.set_op_type(functionFor(node, m_model));
            message.clear_attribute();  // the body has their values
        }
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

    WrittenModel& m_model;
    const Graph& m_graph;
    const Original& m_original;
    Declarations m_declarations;
    std::vector<std::vector<NodeId>> m_sources, m_ops;  // by subgraph
    std::unordered_map<NodeId, std::vector<std::uint32_t>> m_subgraphsOf;
};

/// Adds the call's body as a function, unless an equal one was added before, and gives its name.
std::string functionFor(const Node& call, WrittenModel& model) {
    constexpr std::int64_t kFunctionsSince = 8;
    Graph body = *call.body;
    nameValues(body, {});
    onnx::GraphProto graph = GraphWriter(model, body, {}).write(0);
    onnx::FunctionProto function;
    function.set_domain(call.domain.str());
    *function.mutable_opset_import() = model.proto->opset_import();
    for (const onnx::ValueInfoProto& input : graph.input()) function.add_input(input.name());
    for (const onnx::ValueInfoProto& output : graph.output()) function.add_output(output.name());
    for (const onnx::TensorProto& weight : graph.initializer()) {
        onnx::NodeProto& constant = *function.add_node();
        constant.set_op_type("Constant");
        constant.add_output(weight.name());
        setConstant(constant, weight);
    }
    function.mutable_node()->MergeFrom(graph.node());
    model.proto->set_ir_version(std::max(model.proto->ir_version(), kFunctionsSince));

    const auto& functions = model.proto->functions();
    for (int number = 1;; ++number) {
        function.set_name(number == 1 ? call.op.str() : fmt::format("{}_{}", call.op, number));
        const auto namesake = std::ranges::find(functions, function.name(), &onnx::FunctionProto::name);
        if (namesake == functions.end()) return (*model.proto->add_functions() = function).name();
        if (namesake->SerializePartialAsString() == function.SerializePartialAsString()) return function.name();
    }
}

}  // namespace

onnx::GraphProto writeGraph(WrittenModel& model, const Original& original) {
    nameValues(model.graph, original.graph);
    model.ownFunctions = model.proto->functions_size();
    GraphWriter writer(model, model.graph, original);
    onnx::GraphProto graph = writer.write(0);
    model.nodeIds = std::move(writer.nodeIds);
    return graph;
}

}  // namespace kernelscope::onnx_writer
