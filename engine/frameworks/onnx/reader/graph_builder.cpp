#include "engine/frameworks/onnx/reader/graph_builder.h"

#include <deque>
#include <numeric>
#include <unordered_set>

#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/graph/order.h"

namespace kernelscope::onnx_reader {
namespace {

// Fields that came after ONNX 1.12.
constexpr int kNodeOverloadField = 8, kFunctionDefaultsField = 11, kFunctionOverloadField = 13;

using NodeProtos = google::protobuf::RepeatedPtrField<onnx::NodeProto>;
using Bindings = std::unordered_map<std::string_view, const onnx::AttributeProto*>;

struct Function {
    const onnx::FunctionProto* proto;
    std::vector<onnx::AttributeProto> defaults;
    bool expanding = false;
    std::optional<std::size_t> size;  ///< its nodes, with calls expanded
};

std::string_view domainOf(std::string_view domain) { return domain == "ai.onnx" ? "" : domain; }

std::string functionKey(std::string_view domain, std::string_view name, const std::vector<std::string_view>& overload) {
    return fmt::format("{}\n{}\n{}", domainOf(domain), name, fmt::join(overload, ""));
}

/// What the builders of the main graph and of every function body share.
struct Model {
    const Input& input;
    TensorReader& tensors;
    Progress& progress;
    std::unordered_map<std::string, Function> functions;
    std::size_t nodes = 0, depth = 0;

    void refuseIfTooMany(std::size_t count) const {
        if (count > limits::kNodes)
            fail("",
                 fmt::format("more nodes and sources than the limit of {}, with functions expanded", limits::kNodes));
    }

    [[noreturn]] void fail(std::string_view place, std::string_view cause, std::string hint = {}) const {
        throw Error(
            {.file = input.name, .place = cleanText(place), .cause = cleanText(cause), .hint = std::move(hint)});
    }
};

Function* functionCalledBy(const onnx::NodeProto& call, Model& model) {
    if (model.functions.empty()) return nullptr;
    const auto overload = newerFields(call.unknown_fields(), kNodeOverloadField);
    const auto found = model.functions.find(functionKey(call.domain(), call.op_type(), overload));
    return found == model.functions.end() ? nullptr : &found->second;
}

/// Calls of calls can double at every level, so they are counted before any is expanded. It stops just past the limit.
std::size_t expandedSize(const NodeProtos& nodes, Model& model, std::size_t depth = 0) {
    std::size_t size = nodes.size();
    for (const onnx::NodeProto& node : nodes) {
        if (depth > limits::kNesting || size > limits::kNodes) break;
        for (const onnx::AttributeProto& attribute : node.attribute())
            size += expandedSize(attribute.g().node(), model, depth + 1);
        Function* function = functionCalledBy(node, model);
        if (!function) continue;
        if (!function->size) {
            function->size = 0;  // for a call of itself, which is not expanded
            function->size = expandedSize(function->proto->node(), model, depth + 1);
        }
        size += *function->size + node.input_size();
    }
    return std::min(size, limits::kNodes + 1);
}

/// The values that one ONNX graph defines. It also sees those of the graphs around it.
struct Scope {
    const Scope* outer = nullptr;
    std::uint32_t subgraph = 0;
    std::string prefix;  ///< of the names that we make up
    std::unordered_map<std::string_view, Value> values;
    std::unordered_map<std::string_view, const onnx::TypeProto*> declared;
    std::vector<std::string_view> outputs;
};

/// Which of two nodes keeps a name that both want: the one that users and ONNX Runtime's messages know by it.
enum class Claim : std::uint8_t { GraphInput, NamedOp, NamedOpInSubgraph, Source, MadeUp };

struct Draft {
    Node node;
    Claim claim;
    const Scope* scope;
    const onnx::NodeProto* proto = nullptr;  ///< of an op, whose inputs are resolved last: models need not be sorted
};

class Builder {
public:
    explicit Builder(Model& model, Bindings bindings = {}) : m_model(model), m_bindings(std::move(bindings)) {}

    Graph buildMain(const onnx::GraphProto& graph, Origins& origins) && {
        addGraph(graph, m_scopes.emplace_back());
        origins = std::move(m_origins);
        return finish();
    }

    /// The body has a parameter for each of the call's inputs. One that the call leaves out is absent in the body too.
    Graph buildBody(const onnx::FunctionProto& function, const onnx::NodeProto& call) && {
        Scope& scope = m_scopes.emplace_back();
        for (int index = 0; index < std::max(call.input_size(), function.input_size()); ++index) {
            const bool named = index < function.input_size();
            Value value;
            if (index < call.input_size()) {
                Node parameter{.kind = NodeKind::Input, .outputs = {TensorType()}, .outputsDeclared = false};
                const NodeId id =
                    add(std::move(parameter), named ? function.input(index) : "", Claim::GraphInput, scope);
                if (!call.input(index).empty()) value = {id};
            }
            if (named) scope.values.emplace(function.input(index), value);
        }
        addNodes(function.node(), scope);
        scope.outputs.assign(function.output().begin(), function.output().end());
        return finish();
    }

private:
    NodeId add(Node node, std::string_view name, Claim claim, const Scope& scope, Origins::Message origin = {}) {
        m_model.progress.step("Building the graph");
        m_model.refuseIfTooMany(++m_model.nodes);
        node.name =
            name.empty() ? fmt::format("{}{}_{}", scope.prefix, nameOf(node.kind), m_drafts.size()) : cleanText(name);
        node.subgraph = scope.subgraph;
        m_drafts.push_back({std::move(node), claim, &scope});
        m_origins.nodes.push_back(origin);
        return static_cast<NodeId>(m_drafts.size() - 1);
    }

    void define(Scope& scope, const std::string& name, Value value) {
        if (name.empty() || scope.values.emplace(name, value).second) return;
        m_model.fail("node " + m_drafts[indexOf(value.node)].node.name,
                     fmt::format("the value \"{}\" is made twice", name),
                     "In an ONNX graph every value has one producer.");
    }

    void addGraph(const onnx::GraphProto& graph, Scope& scope) {
        m_origins.graphs.push_back(&graph);
        for (const auto* list : {&graph.output(), &graph.value_info()}) {
            for (const onnx::ValueInfoProto& info : *list) {
                if (info.type().value_case() != onnx::TypeProto::VALUE_NOT_SET)
                    scope.declared.emplace(info.name(), &info.type());
            }
        }
        // Older models list their initializers among the inputs too.
        std::unordered_set<std::string_view> weights;
        for (const onnx::TensorProto& tensor : graph.initializer()) weights.insert(tensor.name());
        for (const onnx::SparseTensorProto& tensor : graph.sparse_initializer()) weights.insert(tensor.values().name());
        for (const onnx::ValueInfoProto& input : graph.input()) {
            if (weights.contains(input.name())) continue;
            Node source{.kind = NodeKind::Input,
                        .outputs = {m_model.tensors.typeOf(input.type(), "input " + input.name())}};
            const Claim claim = scope.outer ? Claim::Source : Claim::GraphInput;
            define(scope, input.name(), {add(std::move(source), input.name(), claim, scope, &input)});
        }
        // Of two initializers with one name, ONNX Runtime keeps the last.
        const auto addWeight = [&](const std::string& name, Node source, Origins::Message origin) {
            scope.values[name] = {add(std::move(source), name, Claim::Source, scope, origin)};
        };
        for (const onnx::TensorProto& tensor : graph.initializer())
            addWeight(tensor.name(), m_model.tensors.sourceOf(tensor, NodeKind::Weight, "initializer " + tensor.name()),
                      &tensor);
        for (const onnx::SparseTensorProto& tensor : graph.sparse_initializer()) {
            const std::string& name = tensor.values().name();
            addWeight(name, m_model.tensors.denseSourceOf(tensor, NodeKind::Weight, "initializer " + name), &tensor);
        }
        addNodes(graph.node(), scope);
        for (const onnx::ValueInfoProto& output : graph.output()) scope.outputs.emplace_back(output.name());
    }

    void addNodes(const NodeProtos& nodes, Scope& scope) {
        if (++m_model.depth > limits::kNesting) {
            m_model.fail("", fmt::format("graphs and functions nest deeper than {}", limits::kNesting));
        }
        for (int index = 0; index < nodes.size(); ++index) {
            const onnx::NodeProto& node = nodes[index];
            if (node.op_type() == "Constant" && domainOf(node.domain()).empty() && node.output_size() == 1) {
                addConstant(node, scope);
            } else {
                addOp(node, index, scope);
            }
        }
        --m_model.depth;
    }

    /// In a function, an attribute may stand for one of the call's; null if the call lacks it.
    const onnx::AttributeProto* bound(const onnx::AttributeProto& attribute) const {
        if (attribute.ref_attr_name().empty()) return &attribute;
        const auto found = m_bindings.find(attribute.ref_attr_name());
        return found == m_bindings.end() ? nullptr : found->second;
    }

    void addConstant(const onnx::NodeProto& proto, Scope& scope) {
        const std::string& name = proto.name().empty() ? proto.output(0) : proto.name();
        Node source{.kind = NodeKind::Constant, .outputs = {TensorType()}};
        for (const onnx::AttributeProto& attribute : proto.attribute()) {
            const bool isValue = attribute.name().starts_with("value") || attribute.name() == "sparse_value";
            if (isValue && bound(attribute)) source = m_model.tensors.constantOf(*bound(attribute), "node " + name);
        }
        if (name != proto.output(0)) source.valueNames = {cleanText(proto.output(0))};
        define(scope, proto.output(0), {add(std::move(source), name, Claim::Source, scope, &proto)});
    }

    /// An unnamed node takes the scope of its output's name, where that has one.
    static std::string madeUpName(const onnx::NodeProto& proto, int index, const Scope& scope) {
        const std::string_view output = proto.output_size() > 0 ? std::string_view(proto.output(0)) : "";
        return fmt::format("{}{}{}_{}", scope.prefix, output.substr(0, output.rfind('/') + 1), proto.op_type(), index);
    }

    void addOp(const onnx::NodeProto& proto, int index, Scope& scope) {
        const std::string name = proto.name().empty() ? madeUpName(proto, index, scope) : proto.name();
        const std::string place = "node " + name;
        if (proto.op_type().empty()) m_model.fail(place, "the node has no op type");
        Node node{.op = Symbol(cleanText(proto.op_type())), .domain = Symbol(cleanText(domainOf(proto.domain())))};
        for (const std::string& output : proto.output()) {
            node.valueNames.push_back(cleanText(output));
            if (output.empty()) node.absentOutputs.push_back(node.outputs.size());
            const auto declared = scope.declared.find(output);
            node.outputs.push_back(declared == scope.declared.end() ? TensorType()
                                                                    : m_model.tensors.typeOf(*declared->second, place));
        }
        node.outputsDeclared = statesOutputs(node);
        std::vector<std::size_t> owned;
        Json::Object attributes;
        for (const onnx::AttributeProto& written : proto.attribute()) {
            const onnx::AttributeProto* attribute = bound(written);
            if (!attribute) continue;
            if (attribute->has_g()) owned.push_back(addSubgraph(attribute->g(), name, written.name(), scope));
            for (const onnx::GraphProto& graph : attribute->graphs())
                owned.push_back(addSubgraph(graph, name, written.name(), scope));
            Json value = m_model.tensors.valueOf(*attribute, place);
            if (!value.isNull()) attributes.push_back({cleanText(written.name()), std::move(value)});
        }
        if (!attributes.empty()) node.attributes = std::move(attributes);
        node.body = bodyOf(proto, place);

        const Claim claim = proto.name().empty() ? Claim::MadeUp
                            : scope.outer        ? Claim::NamedOpInSubgraph
                                                 : Claim::NamedOp;
        const NodeId id = add(std::move(node), name, claim, scope, &proto);
        m_drafts.back().proto = &proto;
        for (const std::size_t subgraph : owned) m_subgraphs[subgraph].owner = id;
        for (int output = 0; output < proto.output_size(); ++output) {
            define(scope, proto.output(output), {id, static_cast<std::uint32_t>(output)});
        }
    }

    std::size_t addSubgraph(const onnx::GraphProto& graph, std::string_view owner, std::string_view role,
                            const Scope& outer) {
        m_subgraphs.push_back({.name = cleanText(fmt::format("{}/{}", owner, role))});
        Scope& scope = m_scopes.emplace_back(
            Scope{&outer, static_cast<std::uint32_t>(m_subgraphs.size()), m_subgraphs.back().name + "/"});
        addGraph(graph, scope);
        return scope.subgraph - 1;
    }

    std::shared_ptr<const Graph> bodyOf(const onnx::NodeProto& call, std::string_view place) {
        Function* called = functionCalledBy(call, m_model);
        if (!called) return nullptr;
        Function& function = *called;
        if (function.expanding) {
            m_model.tensors.warn(place,
                                 fmt::format("the function {} calls itself, which ONNX forbids", call.op_type()));
            return nullptr;
        }
        Bindings bindings;
        for (const onnx::AttributeProto& attribute : call.attribute()) {
            if (bound(attribute)) bindings.emplace(attribute.name(), bound(attribute));
        }
        for (const onnx::AttributeProto& attribute : function.defaults) bindings.emplace(attribute.name(), &attribute);
        function.expanding = true;
        Graph body = Builder(m_model, std::move(bindings)).buildBody(*function.proto, call);
        function.expanding = false;
        return std::make_shared<const Graph>(std::move(body));
    }

    static std::optional<Value> lookUp(const Scope& innermost, std::string_view name) {
        for (const Scope* scope = &innermost; scope; scope = scope->outer) {
            if (const auto found = scope->values.find(name); found != scope->values.end()) return found->second;
        }
        return std::nullopt;
    }

    [[noreturn]] void failUndefined(std::string_view place, std::string_view name) const {
        m_model.fail(place, fmt::format("no node, input or initializer gives the value \"{}\"", name),
                     "The model was probably cut or edited by a tool that left this reference behind.");
    }

    void resolveInputs(Draft& draft) const {
        draft.node.inputs.reserve(draft.proto->input_size());
        for (const std::string& name : draft.proto->input()) {
            const auto value = name.empty() ? Value() : lookUp(*draft.scope, name);
            if (!value) failUndefined("node " + draft.node.name, name);
            draft.node.inputs.push_back(*value);
        }
    }

    std::vector<Value> outputsOf(const Scope& scope) const {
        std::vector<Value> values;
        for (const std::string_view name : scope.outputs) {
            values.push_back(lookUp(scope, name).value_or(Value()));
            if (!values.back().present())
                failUndefined(fmt::format("{}output {}", scope.prefix, values.size() - 1), name);
        }
        return values;
    }

    /// A graph file writes output k as `name:k`, so those spellings are taken too.
    void makeNamesUnique() {
        std::vector<std::size_t> order(m_drafts.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, {}, [this](std::size_t index) { return m_drafts[index].claim; });
        std::unordered_map<std::string, std::size_t> uses(m_drafts.size());
        const auto claim = [&uses](const std::string& name, std::size_t outputs) {
            for (std::size_t output = 1; output < outputs; ++output) {
                if (!uses.emplace(fmt::format("{}:{}", name, output), 1).second) return false;
            }
            return uses.emplace(name, 1).second;
        };
        for (const std::size_t index : order) {
            Node& node = m_drafts[index].node;
            const std::string wanted = node.name;
            while (!claim(node.name, node.outputs.size())) node.name = fmt::format("{}#{}", wanted, ++uses[wanted]);
            if (node.name != wanted && node.isSource() && node.valueNames.empty()) node.valueNames = {wanted};
            if (node.name != wanted && m_drafts[index].claim == Claim::NamedOp) {
                m_model.tensors.warn("node " + node.name,
                                     "several nodes or inputs share a name, so the later ones are numbered");
            }
        }
    }

    Graph finish() {
        makeNamesUnique();
        Graph graph;
        for (; !m_drafts.empty(); m_drafts.pop_front()) {
            if (m_drafts.front().proto) resolveInputs(m_drafts.front());
            graph.add(std::move(m_drafts.front().node));
        }
        for (const Scope& scope : m_scopes) {
            (scope.outer ? m_subgraphs[scope.subgraph - 1].outputs : graph.outputs) = outputsOf(scope);
        }
        graph.subgraphs = std::move(m_subgraphs);
        if (const std::vector<NodeId> cycle = findCycle(graph); !cycle.empty()) {
            m_model.fail(
                "node " + graph[cycle.front()].name,
                fmt::format("it depends on its own result, through a cycle of {}", counted(cycle.size(), "node")));
        }
        return graph;
    }

    Model& m_model;
    Bindings m_bindings;
    std::deque<Scope> m_scopes;
    std::deque<Draft> m_drafts;  // by node id
    std::vector<Subgraph> m_subgraphs;
    Origins m_origins;
};

}  // namespace

bool statesOutputs(const Node& op) {
    return op.outputs.size() != 1 || op.outputs[0] != TensorType() || !op.absentOutputs.empty();
}

Graph buildGraph(const Input& input, const onnx::ModelProto& model, TensorReader& tensors, Progress& progress) {
    Origins unwanted;
    return buildGraphWithOrigins(input, model, tensors, unwanted, progress);
}

Graph buildGraphWithOrigins(const Input& input, const onnx::ModelProto& model, TensorReader& tensors, Origins& origins,
                            Progress& progress) {
    Model shared{input, tensors, progress};
    for (const onnx::FunctionProto& proto : model.functions()) {
        Function function{&proto};
        for (const std::string_view bytes : newerFields(proto.unknown_fields(), kFunctionDefaultsField)) {
            if (!function.defaults.emplace_back().ParsePartialFromArray(bytes.data(), static_cast<int>(bytes.size())))
                function.defaults.pop_back();
        }
        const auto overload = newerFields(proto.unknown_fields(), kFunctionOverloadField);
        shared.functions.emplace(functionKey(proto.domain(), proto.name(), overload), std::move(function));
    }
    shared.refuseIfTooMany(expandedSize(model.graph().node(), shared));
    return Builder(shared).buildMain(model.graph(), origins);
}

}  // namespace kernelscope::onnx_reader
