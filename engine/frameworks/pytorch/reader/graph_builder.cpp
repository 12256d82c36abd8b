#include "engine/frameworks/pytorch/reader/graph_builder.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/frameworks/pytorch/reader/arguments.h"
#include "engine/frameworks/pytorch/strides.h"
#include "engine/readers/unique_names.h"

namespace kernelscope::pytorch {
namespace {

constexpr std::int64_t kDenseLayout = 7;

/// `torch.ops.aten.add.Tensor`.
struct OpName {
    std::string_view space, op, overload;
};

OpName opNameOf(std::string_view target) {
    const std::vector<std::string_view> parts = split(target, '.');
    if (!target.starts_with("torch.ops.") || parts.size() < 4) return {"python", target};
    return {parts[2], parts[3], parts.size() > 4 && parts[4] != "default" ? parts[4] : ""};
}

/// Checks, and arithmetic on sizes, launch nothing.
bool launchesNothing(const OpName& name) {
    return name.space == "python" || name.op.starts_with("_assert") || name.op.starts_with("sym_") ||
           name.space == "profiler";
}

class GraphBuilder {
public:
    explicit GraphBuilder(Progress& progress) : m_progress(progress) {}

    Document build(const JsonField& module) && {
        const JsonField graph = module.required("graph");
        Scope top(graph);
        for (const Json& spec : module.json()["signature"]["input_specs"].items()) addState(spec, top);
        for (const std::string_view name : namesIn(graph.json()["inputs"])) {
            if (!top.values.contains(name)) addSource({.kind = NodeKind::Input, .name = std::string(name)}, name, top);
        }
        m_graph.outputs = addNodes(top);
        Document document{.graph = std::move(m_graph), .target = {"pytorch"}, .dialect = "pytorch"};
        // A model on `meta` says nothing of where it will run.
        document.target.options.set("device", m_device.empty() ? "cpu" : m_device);
        if (!m_sizes.empty()) {
            Json::Object sizes;
            for (const auto& [symbol, size] : m_sizes) sizes.push_back({symbol, size});
            document.target.options.set("dims", std::move(sizes));
        }
        if (m_hasOtherLayouts)
            document.notices.emplace_back(
                "Some tensors are sparse or nested. Their kernels are others than the dense ones shown here.");
        return document;
    }

private:
    /// One graph of the file. Each has names of its own.
    struct Scope {
        explicit Scope(const JsonField& field) : graph(field) {
            for (const JsonMember& tensor : field.json()["tensor_values"].members())
                tensors.emplace(tensor.key, &tensor.value);
        }

        const JsonField& graph;
        std::unordered_map<std::string_view, const Json*> tensors;
        std::unordered_map<std::string_view, Value> values;
        std::uint32_t subgraph = 0;
        Json context;  ///< attributes that each of its nodes gets
    };

    static std::vector<std::string_view> namesIn(const Json& arguments) {
        std::vector<std::string_view> names;
        for (const Json& argument : arguments.items())
            std::ranges::copy(tensorsIn(argument), std::back_inserter(names));
        return names;
    }

    static const Json& metaOf(std::string_view name, const Scope& scope) {
        static const Json kNone;
        const auto found = scope.tensors.find(name);
        return found == scope.tensors.end() ? kNone : *found->second;
    }

    TensorType typeOf(std::string_view name, const Scope& scope) {
        const Json& meta = metaOf(name, scope);
        if (meta.isNull()) return {};
        TensorType type{dtypeOfCode(meta["dtype"].asInt().value_or(0)), {}};
        if (meta["sizes"].items().size() > limits::kRank)
            scope.graph.fail(fmt::format("{} has more than {} dimensions", printable(name), limits::kRank));
        for (const Json& each : meta["sizes"].items()) {
            const Size size = sizeOf(each);
            const Dim example = std::max(size.value.value_or(kUnknownDim), kUnknownDim);
            type.shape.dims.push_back(size.symbol.empty() ? example : namedDim(size.symbol));
            if (!size.symbol.empty() && isKnown(example)) m_sizes.emplace(size.symbol, example);
        }
        const std::string_view device = meta["device"]["type"].text();
        if (device == "cuda" || device == "mps" || device == "xpu") m_device = device;
        m_hasOtherLayouts |= meta["layout"].asInt().value_or(kDenseLayout) != kDenseLayout;
        return type;
    }

    NodeId add(Node node, const Scope& scope) {
        if (m_graph.idLimit() >= limits::kNodes)
            scope.graph.fail(fmt::format("it has more than {} nodes", limits::kNodes));
        node.name = m_names.take(validUtf8(node.name));
        node.subgraph = scope.subgraph;
        return m_graph.add(std::move(node));
    }

    void addSource(Node source, std::string_view name, Scope& scope) {
        source.outputs = {typeOf(name, scope)};
        scope.values[name] = {add(std::move(source), scope)};
    }

    void addState(const Json& spec, Scope& scope) {
        for (const std::string_view kind : {"parameter", "buffer", "tensor_constant"}) {
            const Json* state = spec.find(kind);
            if (!state) continue;
            const std::string own((*state)[fmt::format("{}_name", kind)].text());
            Node source{.kind = kind == "parameter" ? NodeKind::Weight : NodeKind::Constant, .name = own};
            std::ranges::replace(source.name, '.', '/');
            if (kind != "tensor_constant") source.valueNames = {own};
            addSource(std::move(source), (*state)["arg"]["name"].text(), scope);
        }
    }

    static Value valueOf(std::string_view name, const Scope& scope, const JsonField& reader) {
        if (name.empty()) return {};
        const auto found = scope.values.find(name);
        if (found == scope.values.end())
            reader.fail(fmt::format("it reads \"{}\", which nothing before it gives", printable(name)));
        return found->second;
    }

    /// Gives the graph's results.
    std::vector<Value> addNodes(Scope& scope) {
        const JsonField nodes = scope.graph.required("nodes"), outputs = scope.graph["outputs"];
        for (std::size_t index = 0; index < nodes.size(); ++index) {
            m_progress.step("Building the graph", index, nodes.size());
            addNode(nodes.at(index), scope);
        }
        std::vector<Value> results;
        for (const std::string_view name : namesIn(outputs.json())) results.push_back(valueOf(name, scope, outputs));
        return results;
    }

    /// Its inputs are the last of `operands`, if they can be matched, and else sources of its own.
    std::vector<Value> addBody(const JsonField& argument, std::span<const Value> operands, std::uint32_t subgraph,
                               Json context) {
        const JsonField wrapper = argument["as_graph"], graph = wrapper.required("graph");
        Scope inner(graph);
        inner.subgraph = subgraph;
        inner.context = std::move(context);
        const std::vector<std::string_view> names = namesIn(graph.json()["inputs"]);
        for (std::size_t index = 0; index < names.size(); ++index) {
            const Value operand = names.size() <= operands.size() ? operands.last(names.size())[index] : Value();
            if (operand.present() && m_graph.typeOf(operand).shape.rank() == typeOf(names[index], inner).shape.rank()) {
                inner.values[names[index]] = operand;
            } else {
                addSource({.kind = NodeKind::Input, .name = std::string(names[index])}, names[index], inner);
            }
        }
        return addNodes(inner);
    }

    /// A `with` block becomes attributes of the nodes inside it.
    static std::optional<Json> contextOf(std::string_view op, const Json::Array& inputs, Json context) {
        const auto at = [&inputs](std::size_t index) {
            return index < inputs.size() ? attributeOf(inputs[index]["arg"]) : Json();
        };
        if (op == "wrap_with_set_grad_enabled") return context.set("no_grad", !at(0).isTrue());
        if (op != "wrap_with_autocast") return std::nullopt;
        const Json usual = at(0).text() == "cpu" ? "bfloat16" : "float16";
        context.set("autocast", !at(2).isTrue() ? Json("off") : at(1).isNull() ? usual : at(1));
        return context.set("autocast_device", at(0));
    }

    void readArguments(const JsonField& inputs, const Scope& scope, Node& node) const {
        std::vector<Strides> strides;
        for (std::size_t index = 0; index < inputs.size(); ++index) {
            const JsonField input = inputs.at(index);
            const std::string_view slot = input["name"].text();
            const Json& argument = input.json()["arg"];
            const std::vector<std::string_view> tensors = tensorsIn(argument);
            for (const std::string_view name : tensors) {
                node.inputs.push_back(valueOf(name, scope, input));
                node.slots.emplace_back(slot.empty() ? "operand" : slot);
                const Json& meta = metaOf(name, scope);
                strides.push_back({.offset = sizeOf(meta["storage_offset"]).value.value_or(0)});
                for (const Json& step : meta["strides"].items())
                    strides.back().steps.push_back(sizeOf(step).value.value_or(1));
            }
            if (Json value = attributeOf(argument); tensors.empty() && !slot.empty() && !value.isNull())
                node.attributes.set(slot, std::move(value));
        }
        describeStrides(node.op, strides, node.attributes);
    }

    void addNode(const JsonField& field, Scope& scope) {
        const OpName name = opNameOf(field.required("target").text());
        const std::vector<std::string_view> results = namesIn(field.json()["outputs"]);
        if (launchesNothing(name) && results.empty()) return;
        const Json& metadata = field.json()["metadata"];
        const std::string_view own = field["name"].given() ? field["name"].text()
                                     : results.empty()     ? name.op
                                                           : results.front();
        Node node{.name = scopeOf(metadata) + std::string(own),
                  .op = Symbol(name.op),
                  .domain = Symbol(name.space == "aten" ? "" : name.space),
                  .attributes = scope.context,
                  .sourceLine = sourceLineOf(metadata)};
        if (!name.overload.empty()) node.attributes.set("overload", name.overload);
        const JsonField inputs = field["inputs"];
        readArguments(inputs, scope, node);

        const std::optional<Json> context = contextOf(name.op, inputs.json().items(), scope.context);
        std::vector<std::size_t> owned;
        for (std::size_t index = 0; index < inputs.size(); ++index) {
            const JsonField input = inputs.at(index), argument = input["arg"];
            if (!argument.json().find("as_graph")) continue;
            if (context) return bind(results, addBody(argument, node.inputs, scope.subgraph, *context), scope);
            owned.push_back(m_graph.subgraphs.size());
            m_graph.subgraphs.push_back(
                {.name = m_names.take(fmt::format("{}.{}", own, argument.json()["as_graph"]["name"].text()))});
            std::vector<Value> outputs = addBody(argument, node.inputs, owned.back() + 1, scope.context);
            m_graph.subgraphs[owned.back()].outputs = std::move(outputs);
        }
        for (const std::string_view result : results) node.outputs.push_back(typeOf(result, scope));
        // What gives a Python number still reads its tensor.
        if (results.empty())
            node.outputs.push_back({node.inputs.empty() ? DType::Unknown : m_graph.typeOf(node.inputs[0]).dtype, {}});
        const NodeId id = add(std::move(node), scope);
        for (const std::size_t subgraph : owned) m_graph.subgraphs[subgraph].owner = id;
        for (std::uint32_t index = 0; index < results.size(); ++index) scope.values[results[index]] = {id, index};
    }

    static void bind(const std::vector<std::string_view>& names, const std::vector<Value>& values, Scope& scope) {
        for (std::size_t index = 0; index < std::min(names.size(), values.size()); ++index)
            scope.values[names[index]] = values[index];
    }

    Progress& m_progress;
    Graph m_graph;
    UniqueNames m_names;
    std::string m_device;
    std::map<std::string, Dim> m_sizes;
    bool m_hasOtherLayouts = false;
};

}  // namespace

Document buildGraph(const JsonField& module, Progress& progress) { return GraphBuilder(progress).build(module); }

}  // namespace kernelscope::pytorch
