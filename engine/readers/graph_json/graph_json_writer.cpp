#include <algorithm>

#include "engine/base/json_parser.h"
#include "engine/base/json_splice.h"
#include "engine/base/text.h"
#include "engine/graph/origin_format.h"
#include "engine/graph/type_json.h"
#include "engine/readers/graph_json/graph_json.h"
#include "engine/readers/graph_json/tensor_data_json.h"
#include "engine/run/sample_tensors.h"

namespace kernelscope {
namespace {

Json nodeJson(const Graph& graph, NodeId id, const References& files);

Json valuesJson(const Graph& graph, const std::vector<Value>& values) {
    Json::Array names;
    for (const Value value : values) names.emplace_back(graph.referenceTo(value));
    return names;
}

Json subgraphsJson(const Graph& graph) {
    Json list;
    for (const Subgraph& subgraph : graph.subgraphs) {
        Json json;
        json.set("name", subgraph.name);
        if (graph.contains(subgraph.owner)) json.set("owner", graph[subgraph.owner].name);
        list.push(json.set("outputs", valuesJson(graph, subgraph.outputs)));
    }
    return list;
}

Json bodyJson(const Graph& body, const References& files) {
    Json::Array params, sources, nodes;
    for (const NodeId id : body.sources()) {
        const bool isParam = body[id].kind == NodeKind::Input && body[id].subgraph == 0;
        (isParam ? params : sources).push_back(isParam ? Json(body[id].name) : nodeJson(body, id, files));
    }
    for (const NodeId id : body.ops()) nodes.push_back(nodeJson(body, id, files));
    Json json;
    json.set("params", std::move(params)).set("sources", std::move(sources)).set("nodes", std::move(nodes));
    json.set("outputs", valuesJson(body, body.outputs));
    if (!body.subgraphs.empty()) json.set("subgraphs", subgraphsJson(body));
    return json;
}

void addOriginFormat(Json& type, const Node& node, std::size_t output) {
    const Json::Array& formats = originFormatsOf(node).items();
    if (output < formats.size() && !formats[output].text().empty()) type.set("origin_format", formats[output]);
}

void addSourceKeys(Json& json, const Node& source, const References& files) {
    const TensorType& type = source.outputs.front();
    json.set("kind", nameOf(source.kind)).set("dtype", nameOf(type.dtype));
    if (type.shape.ranked) json.set("shape", toJson(type.shape));
    addOriginFormat(json, source, 0);
    if (source.device) json.set("device", toText(*source.device));
    if (source.data) writeReferredData(json, *source.data, type.dtype, files);
}

Json pinJson(const Node& op) {
    if (!op.pinned || op.pinned->candidate != op.pin) return *op.pin;
    return toJson(op.pinned->kernel).set("candidate", *op.pin);
}

void addOpKeys(Json& json, const Graph& graph, const Node& op, const References& files) {
    json.set("op", op.op.view());
    if (!op.domain.empty()) json.set("domain", op.domain.view());
    json.set("inputs", valuesJson(graph, op.inputs));
    Json::Array slots, outputs;
    for (const Symbol slot : op.slots) slots.emplace_back(slot.view());
    for (const TensorType& type : op.outputs) outputs.push_back(toJson(type));
    if (!slots.empty()) json.set("slots", std::move(slots));
    for (std::size_t index = 0; index < outputs.size(); ++index) addOriginFormat(outputs[index], op, index);
    Json attributes = op.attributes;
    if (op.outputsDeclared) attributes.erase(kOriginFormats);
    if (!attributes.members().empty()) json.set("attrs", std::move(attributes));
    if (op.outputsDeclared) json.set("outputs", std::move(outputs));
    if (!op.absentOutputs.empty()) json.set("absent_outputs", Json::arrayOf(op.absentOutputs));
    if (op.pin) json.set("pin", pinJson(op));
    if (op.body) json.set("body", bodyJson(*op.body, files));
}

Json nodeJson(const Graph& graph, NodeId id, const References& files) {
    const Node& node = graph[id];
    Json json;
    json.set("name", node.name);
    if (node.isSource()) {
        addSourceKeys(json, node, files);
    } else {
        addOpKeys(json, graph, node, files);
    }
    if (!node.valueNames.empty()) json.set("value_names", Json::arrayOf(node.valueNames));
    if (node.subgraph != 0) json.set("subgraph", node.subgraph);
    if (node.recorded) json.set("recorded", toJson(*node.recorded));
    if (!node.sourceLine.empty()) json.set("source_line", node.sourceLine);
    return json;
}

Json samplesJson(const std::vector<InputSample>& samples, const References& files) {
    Json list;
    for (const InputSample& sample : samples) {
        Json inputs = Json::Object();
        for (const auto& [name, text] : sample) {
            const std::string spelled = parseRecipe(text).kind == TensorRecipe::Kind::File ? files.spell(text) : text;
            // A file that is called "random" must stay a file.
            inputs.set(name, parseRecipe(spelled).kind == parseRecipe(text).kind ? spelled : "./" + spelled);
        }
        list.push(std::move(inputs));
    }
    return list;
}

// The two long lists are left null: they are written one node at a time.
Json frameJson(const Document& document, const References& files) {
    Json json, target, kernels;
    json.set("kernelscope_graph", 1).set("name", document.name);
    target.set("policy", document.target.policy);
    if (!document.target.registry.empty()) target.set("registry", document.target.registry);
    for (const JsonMember& option : document.target.options.members()) target.set(option.key, option.value);
    json.set("target", std::move(target));
    if (!document.dialect.empty()) json.set("dialect", document.dialect);
    if (!document.notices.empty()) json.set("notices", Json::arrayOf(document.notices));
    if (!document.samples.empty()) json.set("sample_inputs", samplesJson(document.samples, files));
    json.set("sources", {}).set("nodes", {}).set("outputs", valuesJson(document.graph, document.graph.outputs));
    if (!document.graph.subgraphs.empty()) json.set("subgraphs", subgraphsJson(document.graph));
    for (const auto& [op, list] : document.kernels) {
        Json::Array entries;
        for (const Kernel& kernel : list) entries.push_back(toJson(kernel));
        kernels.set(op.view(), std::move(entries));
    }
    if (!kernels.isNull()) json.set("kernels", std::move(kernels));
    return json;
}

// One item a line, so that the file can be read with grep and diff.
template <typename Items, typename Spell>
std::string lines(const Items& items, std::string_view brackets, std::string_view indent, Spell spell) {
    std::string text(1, brackets[0]);
    for (const auto& item : items) text += fmt::format("{}\n{}  {}", text.size() > 1 ? "," : "", indent, spell(item));
    return text += items.empty() ? std::string(1, brackets[1]) : fmt::format("\n{}{}", indent, brackets[1]);
}

std::string freshList(const Graph& graph, const std::vector<NodeId>& ids, const References& files) {
    return lines(ids, "[]", "  ", [&](NodeId id) { return nodeJson(graph, id, files).dump(); });
}

const std::vector<NodeId>* listNamed(const Graph& graph, std::string_view key) {
    return equalIgnoringCase(key, "nodes")     ? &graph.ops()
           : equalIgnoringCase(key, "sources") ? &graph.sources()
                                               : nullptr;
}

std::string freshText(const Document& document, const References& files) {
    const auto opKernels = [](const JsonMember& op) {
        return Json(op.key).dump() + ": " +
               lines(op.value.items(), "[]", "    ", [](const Json& k) { return k.dump(); });
    };
    const auto member = [&](const JsonMember& top) {
        const auto* ids = listNamed(document.graph, top.key);
        return fmt::format("\"{}\": {}", top.key,
                           ids                    ? freshList(document.graph, *ids, files)
                           : top.key == "kernels" ? lines(top.value.members(), "{}", "  ", opKernels)
                                                  : top.value.dump());
    };
    return lines(frameJson(document, files).members(), "{}", "", member) + "\n";
}

bool spelledAlike(const Graph& old, const Graph& now, NodeId id) {
    return &old[id] == &now[id] && std::ranges::all_of(now[id].inputs, [&](Value input) {
        return !input.present() || old[input.node].name == now[input.node].name;
    });
}

std::string splicedList(const SavedText& saved, const Graph& now, std::string_view key, const Json& written,
                        const References& files) {
    const Graph& old = saved.asRead.graph;
    const std::vector<NodeId>& oldIds = *listNamed(old, key);
    std::vector<std::optional<std::size_t>> positions(std::max(old.idLimit(), now.idLimit()));
    for (std::size_t index = 0; index < oldIds.size(); ++index) positions[indexOf(oldIds[index])] = index;

    const std::string_view text = saved.text;
    const References asRead(saved.asRead.path);
    const bool moved = asRead != files;
    std::vector<JsonPiece> pieces;
    for (const NodeId id : *listNamed(now, key)) {
        JsonPiece& piece = pieces.emplace_back(JsonPiece{positions[indexOf(id)]});
        const Json* span = piece.original ? &written.items()[*piece.original] : nullptr;
        if (!span) {
            piece.text = nodeJson(now, id, files).dump();
        } else if (spelledAlike(old, now, id) && !(moved && (now[id].data || now[id].body))) {
            piece.text = text.substr(span->begin, span->end - span->begin);
        } else {
            piece.text = splice(text, parseJson(text.substr(0, span->end), {}, {}, span->begin),
                                nodeJson(old, id, asRead), nodeJson(now, id, files));
        }
    }
    return respell(text, written, pieces);
}

std::string splicedText(const Document& document, const SavedText& saved, const References& files) {
    const Graph &old = saved.asRead.graph, &now = document.graph;
    const Json written = parseJson(saved.text, {}, [&old](std::string_view key, Json& element) {
        if (!listNamed(old, key)) return false;
        Json span;  // only a node that changed is parsed again
        span.begin = element.begin;
        span.end = element.end;
        element = std::move(span);
        return false;
    });
    Json before = frameJson(saved.asRead, References(saved.asRead.path));
    // Outputs that the file leaves out are its unread nodes, which any change of wiring can move.
    const auto rewired = [&](NodeId op) { return old[op].inputs != now[op].inputs; };
    if (!written.find("outputs") && (old.ops() != now.ops() || std::ranges::any_of(now.ops(), rewired)))
        before.erase("outputs");

    const auto spellList = [&](std::string_view key, const Json* list) -> std::optional<std::string> {
        const auto* ids = listNamed(now, key);
        if (!ids || (ids->empty() && listNamed(old, key)->empty())) return std::nullopt;
        return list && !list->items().empty() ? splicedList(saved, now, key, *list, files)
                                              : freshList(now, *ids, files);
    };
    return saved.text.substr(0, written.begin) +
           spliceObject(saved.text, written, before, frameJson(document, files), spellList) +
           saved.text.substr(written.end);
}

}  // namespace

std::string writeGraphJson(const Document& document) {
    return writeMovedGraphJson(document, References(document.path));
}

std::string writeMovedGraphJson(const Document& document, const References& references) {
    return document.savedText ? splicedText(document, *document.savedText, references)
                              : freshText(document, references);
}

}  // namespace kernelscope
