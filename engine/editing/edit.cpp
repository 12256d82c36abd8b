#include "engine/editing/edit.h"

#include <algorithm>

#include <unordered_map>
#include <utility>

#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/editing/casts.h"
#include "engine/editing/retyping.h"
#include "engine/editing/rewiring.h"
#include "engine/editing/wrapping.h"
#include "engine/framework.h"
#include "engine/graph/order.h"
#include "engine/retarget.h"

namespace kernelscope {
namespace {

constexpr std::string_view kStandInPrefix = "outside:";

[[noreturn]] void refuse(std::string cause, std::string hint = {}) {
    throw Error({.cause = std::move(cause), .hint = std::move(hint)});
}

std::uint64_t keyOf(Value value) { return std::uint64_t{indexOf(value.node)} << 32U | value.output; }

class Editor {
public:
    Editor(const Document& document, std::string_view policyDialect)
        : m_document(document),
          m_language{dialectNameOf(document, policyDialect), document.target.options["opsets"]},
          m_before(inferTypes(document.graph, m_language, m_unwatched)) {}

    void apply(const Edit& edit) {
        if (!std::holds_alternative<edit::RunBetweenCasts>(edit)) m_wrapping.finish(graph());
        std::visit([this](const auto& one) { perform(one); }, edit);
    }

    Document finish() && {
        m_wrapping.finish(graph());
        if (const std::vector<NodeId> cycle = findCycle(graph()); !cycle.empty()) {
            refuse(fmt::format("that would make {} depend on its own result", graph()[cycle.front()].name));
        }
        const Graph typed = retype(graph(), std::move(m_before), m_language, m_settled);
        std::erase_if(m_retargeted, [&](NodeId cast) {
            return !typed.contains(cast) || typed.typeOf(typed[cast].inputs[0]).dtype != typed.typeOf({cast}).dtype;
        });
        if (!m_retargeted.empty()) perform(edit::Remove{m_retargeted});
        if (m_hasWrapped) cancelWrappingCasts(graph(), typed);
        return std::move(m_document);
    }

private:
    Graph& graph() { return m_document.graph; }

    const Node& existing(NodeId id) {
        if (!graph().contains(id)) refuse("that node is no longer in the graph");
        return graph()[id];
    }

    // An edit sees the types that earlier ones in its batch stated, else those from before the batch.
    TensorType typeOf(Value value) {
        const TensorType& stated = graph().typeOf(value);
        return m_before.graph.contains(value.node) ? completedType(stated, m_before.graph.typeOf(value)) : stated;
    }

    template <typename Change>
    void change(NodeId id, std::optional<bool> mustBeSource, Change change) {
        Node node = existing(id);
        if (mustBeSource && node.isSource() != *mustBeSource)
            refuse(fmt::format("{} is {}", node.name, node.isSource() ? "a source, not an op" : "an op, not a source"));
        change(node);
        graph().replace(id, std::move(node));
    }

    /// False if the name is taken. Listing all names pays only for a batch that adds many nodes.
    bool claim(const std::string& name) {
        constexpr std::size_t kMostSearches = 8;
        if (m_searches < kMostSearches) {
            ++m_searches;
            return graph().find(name) == NodeId::None && m_names.insert(name).second;
        }
        if (!std::exchange(m_namesListed, true)) {
            for (const auto* list : {&graph().sources(), &graph().ops()}) {
                for (const NodeId id : *list) m_names.insert(graph()[id].name);
            }
        }
        return m_names.insert(name).second;
    }

    std::string freshName(const std::string& wish) {
        std::string name = wish;
        while (!claim(name)) name = fmt::format("{}_{}", wish, ++m_lastNumbers.try_emplace(wish, 1).first->second);
        return name;
    }

    std::string claimedName(const std::string& name, std::string_view fallback) {
        if (name.empty()) return freshName(lowered(fallback));
        if (!claim(name)) refuse(fmt::format("the name \"{}\" is taken", name));
        return name;
    }

    static void checkRank(const TensorType& type) {
        if (type.shape.rank() > limits::kRank)
            refuse(fmt::format("rank {} is past the limit of {}", type.shape.rank(), limits::kRank));
    }

    void checkValue(Value value) {
        if (!value.present()) return;
        const Node& producer = existing(value.node);
        if (producer.outputsDeclared && value.output >= producer.outputs.size() &&
            m_before.graph.contains(value.node)) {
            refuse(fmt::format("{} has no output {}", producer.name, value.output));
        }
    }

    void perform(const edit::AddSource& add) {
        if (add.kind == NodeKind::Op) refuse("a source is an input, a weight, a constant or a scalar");
        checkRank(add.type);
        graph().add({.kind = add.kind, .name = claimedName(add.name, nameOf(add.kind)), .outputs = {add.type}});
    }

    void perform(const edit::AddOp& add) {
        if (add.op.empty()) refuse("an op needs a name");
        for (const Value input : add.inputs) checkValue(input);
        graph().add({.name = claimedName(add.name, add.op.view()),
                     .op = add.op,
                     .domain = add.domain,
                     .inputs = add.inputs,
                     .outputs = {{}},
                     .attributes = add.attributes});
    }

    void perform(const edit::Connect& connect) {
        checkValue(connect.value);
        const auto put = [&connect](std::vector<Value>& values) {
            (connect.use.index < values.size() ? values[connect.use.index] : values.emplace_back()) = connect.value;
        };
        if (connect.use.node == NodeId::None) {
            put(graph().outputs);
            std::erase(graph().outputs, Value());
            return;
        }
        change(connect.use.node, false, [&](Node& node) {
            put(node.inputs);
            while (!node.inputs.empty() && !node.inputs.back().present()) node.inputs.pop_back();
            if (!node.slots.empty()) node.slots.resize(node.inputs.size(), node.slots.back());
        });
    }

    void perform(const edit::Remove& remove) {
        std::unordered_map<NodeId, Value> bypass;
        for (const NodeId id : remove.nodes) bypass[id] = existing(id).inputs.empty() ? Value() : graph()[id].inputs[0];
        rewire(graph(), [&bypass](NodeId, Value value) {
            // The bound ends the walk on a cycle that an earlier edit of the batch made.
            for (std::size_t hops = 0; value.present() && bypass.contains(value.node); ++hops) {
                value = value.output == 0 && hops <= bypass.size() ? bypass[value.node] : Value();
            }
            return value;
        });
        for (Subgraph& subgraph : graph().subgraphs) {
            if (bypass.contains(subgraph.owner)) subgraph.owner = NodeId::None;
        }
        graph().remove(remove.nodes);
        m_names.clear();
        m_namesListed = false;
    }

    void perform(const edit::Rename& rename) {
        if (rename.name.empty()) refuse("a name cannot be empty");
        if (rename.name == existing(rename.node).name) return;
        m_names.erase(graph()[rename.node].name);
        change(rename.node, {}, [&](Node& node) { node.name = claimedName(rename.name, {}); });
    }

    void declareOutputs(NodeId id, Node& node) {
        if (m_before.graph.contains(id) && !node.outputsDeclared) node.outputs = m_before.graph[id].outputs;
        for (Value value{id, 0}; value.output < node.outputs.size() && m_before.graph.contains(id); ++value.output)
            node.outputs[value.output] = completedType(node.outputs[value.output], m_before.graph.typeOf(value));
        node.outputsDeclared = true;
        m_settled.insert(id);
    }

    void perform(const edit::SetType& set) {
        checkRank(set.type);
        change(set.value.node, {}, [&](Node& node) {
            declareOutputs(set.value.node, node);
            if (set.value.output > node.outputs.size() || (node.isSource() && set.value.output > 0)) {
                refuse(fmt::format("{} has no output {}", node.name, set.value.output));
            }
            if (node.isSource()) node.data = convertedData(node, set.type);
            if (node.device && node.device->dtype == node.outputs[0].dtype) node.device->dtype = set.type.dtype;
            (set.value.output < node.outputs.size() ? node.outputs[set.value.output] : node.outputs.emplace_back()) =
                set.type;
        });
    }

    void perform(const edit::SetKind& set) {
        if (set.kind == NodeKind::Op) refuse("a source cannot become an op");
        change(set.source, true, [&](Node& node) { node.kind = set.kind; });
    }

    void perform(const edit::SetDevice& set) {
        change(set.source, true, [&](Node& node) { node.device = set.device; });
    }

    void perform(const edit::SetOp& set) {
        if (set.op.empty()) refuse("an op needs a name");
        change(set.node, false, [&](Node& node) {
            node.op = set.op;
            if (set.body) node.body = set.body;
            node.pin.reset();
            node.pinned = {};
            node.recorded.reset();
        });
    }

    void perform(const edit::SetAttribute& set) {
        change(set.node, false, [&](Node& node) {
            if (set.value.isNull()) {
                node.attributes.erase(set.key);
            } else {
                node.attributes.set(set.key, set.value);
            }
            if (node.attributes.members().empty()) node.attributes = {};
        });
    }

    void perform(const edit::SetPin& set) {
        change(set.node, false, [&](Node& node) {
            node.pin = set.candidate;
            node.pinned = set.kernel;
        });
    }

    void perform(const edit::SetTarget& set) {
        if (set.target.policy != m_document.target.policy) {
            const Policy* next = policyNamed(set.target.policy);
            keepDialect(m_document, m_language.dialect, next ? next->info().dialect : "");
        }
        m_document.target = set.target;
    }

    void perform(const edit::SetKernels& set) {
        if (set.kernels) {
            m_document.kernels[set.op] = *set.kernels;
        } else {
            m_document.kernels.erase(set.op);
        }
    }

    Node castBeside(NodeId neighbour, Value input, DType to) {
        Node cast = makeCast(m_language.dialect, input, typeOf(input), to);
        cast.name = freshName(fmt::format("{}_cast_{}", graph()[neighbour].name, shortNameOf(to)));
        cast.subgraph = graph()[neighbour].subgraph;
        return cast;
    }

    void perform(const edit::InsertCast& insert) {
        const NodeId reader = insert.use.node;
        const std::vector<Value>& values = reader == NodeId::None ? graph().outputs : existing(reader).inputs;
        if (insert.use.index >= values.size() || !values[insert.use.index].present())
            refuse("there is no edge to put a Cast on");
        const Value value = values[insert.use.index];
        Node cast = castBeside(reader == NodeId::None ? value.node : reader, value, insert.to);
        perform(edit::Connect{insert.use, {graph().insertBefore(reader, std::move(cast))}});
    }

    void perform(const edit::RetargetCast& retarget) {
        if (!isCast(existing(retarget.cast))) refuse(fmt::format("{} is not a Cast", graph()[retarget.cast].name));
        change(retarget.cast, false, [&](Node& node) {
            setCastTarget(node, m_language.dialect, retarget.to);
            if (!node.outputs.empty()) node.outputs[0].dtype = retarget.to;
            node.recorded.reset();
        });
        m_retargeted.push_back(retarget.cast);
    }

    void perform(const edit::RunBetweenCasts& run) {
        const NodeId id = run.node;
        Node node = existing(id);
        declareOutputs(id, node);
        if (node.isSource() || run.inputs.size() > node.inputs.size() || run.outputs.size() > node.outputs.size())
            refuse("those Casts do not fit the node's ports");
        m_wrapping.wrap(graph(), std::move(node), run, m_language.dialect,
                        [&](Value input, DType to) { return castBeside(id, input, to); });
        m_hasWrapped = true;
    }

    Value valueNamed(std::string_view reference) {
        if (const NodeId whole = graph().find(reference); whole != NodeId::None) return {whole};
        const std::size_t colon = reference.rfind(':');
        const NodeId node = colon == std::string_view::npos ? NodeId::None : graph().find(reference.substr(0, colon));
        const auto output = parseInteger(reference.substr(colon + 1));
        const bool exists = m_before.graph.contains(node) && output && *output >= 0 &&
                            *output < std::ssize(m_before.graph[node].outputs);
        return exists ? Value{node, static_cast<std::uint32_t>(*output)} : Value();
    }

    void perform(const edit::Paste& paste) {
        const Graph& fragment = paste.fragment;
        std::vector<Value> pasted(fragment.idLimit());
        std::vector<NodeId> ids = fragment.sources();
        const std::vector<NodeId> order = selectionOrder(fragment);
        ids.insert(ids.end(), order.begin(), order.end());
        for (const NodeId id : ids) {
            Node node = fragment[id];
            if (node.isSource() && node.name.starts_with(kStandInPrefix) && node.name != kStandInPrefix) {
                node.name.erase(0, kStandInPrefix.size());
                pasted[indexOf(id)] = valueNamed(node.name);
                if (pasted[indexOf(id)].present()) continue;
            }
            node.name = freshName(node.name);
            node.subgraph = 0;
            for (Value& input : node.inputs) {
                if (input.present())
                    input = {pasted[indexOf(input.node)].node, pasted[indexOf(input.node)].output + input.output};
            }
            const bool declared = node.outputsDeclared;
            pasted[indexOf(id)] = {graph().add(std::move(node))};
            if (declared) m_settled.insert(pasted[indexOf(id)].node);
        }
    }

    Document m_document;
    OpLanguage m_language;
    Progress m_unwatched;
    InferredGraph m_before;
    std::unordered_set<std::string> m_names;             // those claimed, and once listed the graph's too
    std::unordered_map<std::string, int> m_lastNumbers;  // by wish, so that many alike take linear time
    std::size_t m_searches = 0;
    bool m_namesListed = false;
    std::unordered_set<NodeId> m_settled;
    std::vector<NodeId> m_retargeted;
    Wrapping m_wrapping;
    bool m_hasWrapped = false;
};

}  // namespace

Document applyEdits(const Document& document, std::span<const Edit> edits, std::string_view policyDialect) {
    Editor editor(document, policyDialect);
    for (const Edit& edit : edits) editor.apply(edit);
    return std::move(editor).finish();
}

Graph copyOf(const Graph& graph, const Graph& typed, std::span<const NodeId> nodes) {
    Graph fragment;
    std::unordered_map<NodeId, NodeId> copies;
    for (const NodeId id : nodes) {
        if (!graph.contains(id) || copies.contains(id)) continue;
        Node node = graph[id];
        node.subgraph = 0;
        node.recorded.reset();
        copies[id] = fragment.add(std::move(node));
    }
    std::unordered_map<std::uint64_t, NodeId> standIns;
    for (const NodeId op : fragment.ops()) {
        Node node = fragment[op];
        for (Value& input : node.inputs) {
            if (!input.present()) continue;
            if (const auto copy = copies.find(input.node); copy != copies.end()) {
                input.node = copy->second;
                continue;
            }
            const auto [standIn, isNew] = standIns.try_emplace(keyOf(input));
            if (isNew) {
                Node source = graph[input.node].isSource()
                                  ? graph[input.node]
                                  : Node{.kind = NodeKind::Input, .outputs = {typed.typeOf(input)}};
                source.name = std::string(kStandInPrefix) + graph.referenceTo(input);
                source.subgraph = 0;
                standIn->second = fragment.add(std::move(source));
            }
            input = {standIn->second};
        }
        fragment.replace(op, std::move(node));
    }
    return fragment;
}

}  // namespace kernelscope
