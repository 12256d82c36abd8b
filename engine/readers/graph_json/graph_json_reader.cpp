#include <tsl/robin_map.h>

#include <array>
#include <deque>

#include "engine/base/json_parser.h"
#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/graph/order.h"
#include "engine/graph/origin_format.h"
#include "engine/graph/spellings.h"
#include "engine/graph/type_json.h"
#include "engine/ops/dialect.h"
#include "engine/readers/graph_json/graph_json.h"
#include "engine/readers/graph_json/tensor_data_json.h"
#include "engine/run/sample_tensors.h"

namespace kernelscope {
namespace {

template <std::size_t N>
using Keys = std::array<std::string_view, N>;
constexpr Keys<11> kTopKeys{"kernelscope_graph", "name",      "target",  "dialect",      "notices", "sources", "nodes",
                            "outputs",           "subgraphs", "kernels", "sample_inputs"};
constexpr Keys<12> kSourceKeys{"name", "kind",     "dtype",    "shape",       "device",      "value",
                               "data", "subgraph", "recorded", "source_line", "value_names", "origin_format"};
constexpr Keys<14> kNodeKeys{"name", "op",  "inputs",         "outputs",  "attrs",    "domain",      "slots",
                             "body", "pin", "absent_outputs", "subgraph", "recorded", "source_line", "value_names"};
constexpr Keys<3> kTypeKeys{"dtype", "shape", "origin_format"};
constexpr Keys<5> kKernelKeys{"backend", "inputs", "outputs", "ref", "all_same"};
constexpr Keys<2> kTargetKeys{"policy", "registry"};
constexpr Keys<4> kKinds{"input", "weight", "constant", "scalar"};

struct Reading {
    JsonSource source;
    References references;
    std::vector<Diagnostic>& warnings;
};

/// Collects one graph's sources and nodes in any order, then resolves their names.
class GraphBuilder {
public:
    explicit GraphBuilder(const Reading& reading) : m_reading(reading) {}

    std::size_t sourceCount() const { return m_sources.size(); }
    std::size_t opCount() const { return m_ops.size(); }

    void addSource(const JsonField& field) {
        Node& node = begin(m_sources, field, kSourceKeys);
        const JsonField kind = field.required("kind");
        const auto parsed = parseSourceKind(kind.text());
        if (!parsed) {
            const std::string hint = didYouMean(kind.text(), kKinds);
            kind.fail(fmt::format("\"{}\" is not a kind of source", kind.text()),
                      hint.empty() ? "It is input, weight, constant or scalar." : hint);
        }
        node.kind = *parsed;
        node.outputs.push_back({readDType(field.required("dtype")), readShape(field["shape"])});
        if (const JsonField device = field["device"]; device.given()) node.device = readPort(device);
        setOriginFormat(node, 0, field["origin_format"].text());
        node.data = readReferredData(field, node.outputs[0], m_reading.references, m_reading.warnings);
    }

    void addOp(const JsonField& field) {
        Node& node = begin(m_ops, field, kNodeKeys);
        node.op = Symbol(trimmed(field.required("op").text()));
        node.domain = Symbol(field["domain"].text());
        const JsonField inputs = field["inputs"], outputs = field["outputs"];
        node.inputs.resize(inputs.size());
        for (std::size_t index = 0; index < node.inputs.size(); ++index) {
            const JsonField input = inputs.at(index);
            m_references.push_back({input.text().empty() ? 0 : input.json().begin, input.json().end});
        }
        if (const JsonField attributes = field["attrs"]; !attributes.members().empty())
            node.attributes = attributes.json();
        node.outputsDeclared = outputs.given();
        node.outputs.reserve(outputs.size());
        for (std::size_t index = 0; index < outputs.size(); ++index) {
            const JsonField output = outputs.at(index);
            node.outputs.push_back({readDType(output.required("dtype")), readShape(output["shape"])});
            setOriginFormat(node, index, output["origin_format"].text());
            output.checkKeys(kTypeKeys, m_reading.warnings);
        }

        const JsonField slots = field["slots"], absent = field["absent_outputs"];
        for (std::size_t index = 0; index < slots.size(); ++index) node.slots.emplace_back(slots.at(index).text());
        if (slots.given() && slots.size() != inputs.size()) {
            slots.fail(fmt::format("{} for {}", counted(slots.size(), "slot"), counted(inputs.size(), "input")));
        }
        for (std::size_t index = 0; index < absent.size(); ++index)
            node.absentOutputs.push_back(count(absent.at(index)));
        if (const JsonField pin = field["pin"]; pin.given()) readPin(pin, node);
        if (const JsonField body = field["body"]; body.given()) node.body = readBody(body, node.inputs.size());
    }

    /// `owner` is the object that holds the lists.
    Graph finish(const JsonField& owner) {
        m_ids.reserve(m_sources.size() + m_ops.size());
        for (std::size_t index = 0; index < m_sources.size() + m_ops.size(); ++index)
            claimName(owner, static_cast<NodeId>(index));
        resolveInputs(owner);

        Graph graph;
        graph.outputs = resolveAll(owner["outputs"]);
        graph.subgraphs = readSubgraphs(owner);
        m_ids.clear();
        for (auto* list : {&m_sources, &m_ops}) {
            for (; !list->empty(); list->pop_front()) graph.add(std::move(list->front()));
        }
        refuseCycle(graph, owner);
        if (!owner["outputs"].given()) {
            const Readers readers(graph);
            for (const NodeId op : graph.ops()) {
                const bool givesValue = !graph[op].outputsDeclared || !graph[op].outputs.empty();
                if (readers.of(op).empty() && givesValue) graph.outputs.push_back({op});
            }
        }
        return graph;
    }

private:
    struct Span {
        std::uint32_t begin, end;
    };

    static std::uint32_t count(const JsonField& field) {
        if (field.integer() < 0 || field.integer() > INT32_MAX) field.fail("expected a number from 0 on");
        return field.integer();
    }

    /// A kernel, or only its place among the candidates.
    static void readPin(const JsonField& pin, Node& node) {
        if (!pin.json().isObject()) {
            node.pin = count(pin);
            return;
        }
        node.pin = pin["candidate"].given() ? count(pin["candidate"]) : 0;
        node.pinned = PinnedKernel{
            *node.pin,
            {backendNamed(pin.required("backend").text()), readPorts(pin["inputs"]), readPorts(pin["outputs"])}};
    }

    Node& begin(std::deque<Node>& list, const JsonField& field, std::span<const std::string_view> keys) {
        (&list == &m_sources ? m_sourceSpans : m_opSpans).push_back({field.json().begin, field.json().end});
        Node& node = list.emplace_back();
        node.name = field.required("name").text();
        if (node.name.empty()) field.fail("the name is empty");
        if (const JsonField subgraph = field["subgraph"]; subgraph.given()) node.subgraph = count(subgraph);
        node.recorded = readRecorded(field["recorded"]);
        node.sourceLine = field["source_line"].text();
        const JsonField names = field["value_names"];
        for (std::size_t index = 0; index < names.size(); ++index) node.valueNames.emplace_back(names.at(index).text());
        field.checkKeys(keys, m_reading.warnings);
        return node;
    }

    std::shared_ptr<const Graph> readBody(const JsonField& body, std::size_t inputs) const {
        GraphBuilder builder(m_reading);
        const JsonField params = body["params"], sources = body["sources"], nodes = body.required("nodes");
        if (params.size() != inputs) {
            params.fail(fmt::format("{} for the node's {}", counted(params.size(), "param"), counted(inputs, "input")));
        }
        for (std::size_t index = 0; index < inputs; ++index) {
            const JsonField param = params.at(index);
            builder.m_sourceSpans.push_back({param.json().begin, param.json().end});
            builder.m_sources.push_back({.kind = NodeKind::Input,
                                         .name = std::string(param.text()),
                                         .outputs = {{}},
                                         .outputsDeclared = false});
        }
        builder.m_params = inputs;
        for (std::size_t index = 0; index < sources.size(); ++index) {
            builder.addSource(sources.at(index));
            if (builder.m_sources.back().kind == NodeKind::Input && builder.m_sources.back().subgraph == 0)
                sources.at(index).fail("a body's inputs are its params");
        }
        for (std::size_t index = 0; index < nodes.size(); ++index) builder.addOp(nodes.at(index));
        return std::make_shared<const Graph>(builder.finish(body));
    }

    const Node& nodeAt(NodeId id) const {
        return indexOf(id) < m_sources.size() ? m_sources[indexOf(id)] : m_ops[indexOf(id) - m_sources.size()];
    }

    // The node's own JSON is gone by now, so a stand-in carries its position.
    Diagnostic about(const JsonField& owner, NodeId id, std::string_view part, std::optional<Span> span = {}) const {
        const bool isSource = indexOf(id) < m_sourceSpans.size(), isParam = indexOf(id) < m_params;
        const std::size_t index = indexOf(id) - (isSource ? 0 : m_sourceSpans.size());
        if (!span) span = (isSource ? m_sourceSpans : m_opSpans)[index];
        Json standIn;
        standIn.begin = span->begin;
        standIn.end = span->end;
        const JsonField list = owner[isParam ? "params" : isSource ? "sources" : "nodes"];
        Diagnostic diagnostic = list.element(standIn, isSource && !isParam ? index - m_params : index).diagnostic({});
        diagnostic.place += part;
        return diagnostic;
    }

    void claimName(const JsonField& owner, NodeId id) {
        const auto [first, isNew] = m_ids.emplace(nodeAt(id).name, id);
        if (isNew) return;
        const Diagnostic earlier = about(owner, first->second, "");
        Diagnostic diagnostic = about(owner, id, ".name");
        diagnostic.cause = fmt::format("the name \"{}\" is used twice: {} on line {} has it too", first->first,
                                       earlier.place, earlier.line);
        diagnostic.hint = "Every source and node needs a name of its own.";
        throw Error(std::move(diagnostic));
    }

    template <typename Locate>
    Value resolve(std::string_view reference, const Locate& locate) const {
        std::string_view name = reference;
        std::int64_t output = 0;
        auto found = m_ids.find(name);
        if (const std::size_t colon = reference.rfind(':'); found == m_ids.end() && colon != std::string_view::npos) {
            if (const auto number = parseInteger(reference.substr(colon + 1))) {
                name = reference.substr(0, colon);
                output = *number;
                found = m_ids.find(name);
            }
        }
        constexpr std::int64_t kMostInferredOutputs = 4096;
        const Node* producer = found == m_ids.end() ? nullptr : &nodeAt(found->second);
        const bool counts = producer && (producer->outputsDeclared || producer->isSource());
        if (producer && output >= 0 && output < (counts ? std::ssize(producer->outputs) : kMostInferredOutputs)) {
            return {found->second, static_cast<std::uint32_t>(output)};
        }
        Diagnostic diagnostic = locate();
        if (producer) {
            diagnostic.cause = fmt::format("\"{}\" has no output {}", name, output);
            if (counts)
                diagnostic.hint =
                    fmt::format("It has {}, counted from 0.", counted(producer->outputs.size(), "output"));
        } else {
            std::vector<std::string_view> names;
            for (std::size_t index = 0; index < m_ids.size(); ++index)
                names.push_back(nodeAt(static_cast<NodeId>(index)).name);
            diagnostic.cause = fmt::format("no source or node is named \"{}\"", name);
            diagnostic.hint = didYouMean(name, names);
        }
        throw Error(std::move(diagnostic));
    }

    void resolveInputs(const JsonField& owner) {
        const std::string_view text = m_reading.source.text;
        auto span = m_references.begin();
        for (std::size_t op = 0; op < m_ops.size(); ++op) {
            for (std::size_t index = 0; index < m_ops[op].inputs.size(); ++index, ++span) {
                if (span->begin == 0) continue;
                std::string_view reference = text.substr(span->begin + 1, span->end - span->begin - 2);
                Json unescaped;
                if (reference.find('\\') != std::string_view::npos) {
                    unescaped = parseJson(text.substr(0, span->end), m_reading.source.file, {}, span->begin);
                    reference = unescaped.text();
                }
                m_ops[op].inputs[index] = resolve(reference, [&] {
                    return about(owner, static_cast<NodeId>(m_sources.size() + op), fmt::format(".inputs[{}]", index),
                                 *span);
                });
            }
        }
    }

    Value resolveField(const JsonField& field) const {
        return resolve(field.text(), [&] { return field.diagnostic({}); });
    }

    std::vector<Value> resolveAll(const JsonField& list) const {
        std::vector<Value> values;
        values.reserve(list.size());
        for (std::size_t index = 0; index < list.size(); ++index) values.push_back(resolveField(list.at(index)));
        return values;
    }

    std::vector<Subgraph> readSubgraphs(const JsonField& owner) const {
        const JsonField list = owner["subgraphs"];
        std::vector<Subgraph> subgraphs;
        for (std::size_t index = 0; index < list.size(); ++index) {
            const JsonField field = list.at(index);
            const auto parent = m_ids.find(field["owner"].text());
            if (field["owner"].given() && (parent == m_ids.end() || nodeAt(parent->second).isSource())) {
                field["owner"].fail(fmt::format("no node is named \"{}\"", field["owner"].text()));
            }
            subgraphs.push_back({std::string(field["name"].text()),
                                 parent == m_ids.end() ? NodeId::None : parent->second, resolveAll(field["outputs"])});
        }
        for (std::size_t index = 0; index < m_ids.size(); ++index) {
            const auto id = static_cast<NodeId>(index);
            if (nodeAt(id).subgraph <= subgraphs.size()) continue;
            Diagnostic diagnostic = about(owner, id, ".subgraph");
            diagnostic.cause = fmt::format("the file lists {}", counted(subgraphs.size(), "subgraph"));
            throw Error(std::move(diagnostic));
        }
        return subgraphs;
    }

    void refuseCycle(const Graph& graph, const JsonField& owner) const {
        const std::vector<NodeId> cycle = findCycle(graph);
        if (cycle.empty()) return;
        constexpr std::size_t kShown = 8;
        std::string path;
        for (std::size_t index = 0; index < std::min(cycle.size(), kShown); ++index)
            path += graph[cycle[index]].name + " -> ";
        if (cycle.size() > kShown) path += fmt::format("({} more) -> ", cycle.size() - kShown);
        Diagnostic diagnostic = about(owner, cycle.front(), "");
        diagnostic.cause = fmt::format("the nodes form a cycle: {}{}", path, graph[cycle.front()].name);
        diagnostic.hint = "A node cannot depend on its own result.";
        throw Error(std::move(diagnostic));
    }

    const Reading& m_reading;
    std::deque<Node> m_sources, m_ops;
    std::size_t m_params = 0;
    std::vector<Span> m_sourceSpans, m_opSpans;
    std::vector<Span> m_references;  // every op's inputs in turn; `begin` is 0 for an absent one
    // Open addressing with stored hashes: a look-up costs one cache miss, where std::unordered_map's costs four.
    tsl::robin_map<std::string_view, NodeId, std::hash<std::string_view>, std::equal_to<>,
                   std::allocator<std::pair<std::string_view, NodeId>>, true>
        m_ids;
};

// Counts the objects in the top lists without building them, so that the refusal costs neither time nor memory.
void refuseTooManyNodes(const JsonSource& source) {
    constexpr std::size_t kShortestNode = std::string_view(R"({"name":"a","op":"b"})").size();
    const std::string_view text = source.text;
    std::size_t depth = 0, objects = 0;
    for (std::size_t at = text.size() / kShortestNode > limits::kNodes ? 0 : text.size(); at < text.size(); ++at) {
        if (text[at] == '"') {
            for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
        } else if (text[at] == '}' || text[at] == ']') {
            --depth;
        } else if ((text[at] == '{' || text[at] == '[') && ++depth == 3 && text[at] == '{' &&
                   ++objects > limits::kNodes) {
            Diagnostic diagnostic = diagnosticAt(source.file, text, at);
            diagnostic.cause = fmt::format("more nodes and sources than the limit of {}", limits::kNodes);
            throw Error(std::move(diagnostic));
        }
    }
}

Target readTarget(const JsonField& field, std::vector<Diagnostic>& warnings) {
    field.checkKeys(kTargetKeys, warnings);
    Target target{lowered(trimmed(field["policy"].text())), std::string(field["registry"].text()),
                  field.others(kTargetKeys)};
    if (target.options.isObject()) {
        for (JsonMember& option : target.options.editMembers()) option.key = lowered(option.key);
    }
    return target;
}

std::string readDialect(const JsonField& field) {
    std::string name = lowered(trimmed(field.text()));
    const std::vector<std::string_view> names = dialectNames();
    if (name.empty() || std::ranges::count(names, name) > 0) return name;
    std::string hint = didYouMean(name, names);
    if (!hint.empty()) hint += ' ';
    hint += fmt::format("The choices are {}.", listed(std::vector<std::string>(names.begin(), names.end())));
    field.fail(fmt::format("there is no dialect named \"{}\"", field.text()), hint);
}

KernelTable readKernelTable(const JsonField& field, std::vector<Diagnostic>& warnings) {
    KernelTable table;
    for (const JsonMember& member : field.members()) {
        const JsonField list = field.member(member.key, member.value);
        table[Symbol(member.key)] = readKernels(list, Symbol());
        for (std::size_t index = 0; index < list.size(); ++index) list.at(index).checkKeys(kKernelKeys, warnings);
    }
    return table;
}

std::vector<InputSample> readSamples(const JsonField& list, const References& files) {
    std::vector<InputSample> samples(list.size());
    for (std::size_t index = 0; index < samples.size(); ++index) {
        const JsonField sample = list.at(index);
        for (const JsonMember& input : sample.members()) {
            const std::string text(sample.member(input.key, input.value).text());
            const bool isFile = parseRecipe(text).kind == TensorRecipe::Kind::File;
            samples[index][input.key] = isFile ? absolute(files.resolve(text)).lexically_normal().string() : text;
        }
    }
    return samples;
}

}  // namespace

bool isGraphJson(const Input& /*input*/, std::string_view head) {
    const std::string_view start = trimmed(head);
    if (!start.starts_with('{') && !start.starts_with("//") && !start.starts_with("/*")) return false;
    const std::string text = lowered(start);
    const auto has = [&text](std::string_view key) { return text.find(key) != std::string::npos; };
    return has("\"kernelscope_graph\"") ||
           (!has("\"kernelscope_") && !has("\"cell_type\"") &&
            (has("\"nodes\"") || has("\"sources\"") || has("\"kernels\": {") || has("\"kernels\":{")));
}

Document readGraphJson(const Input& input, Progress& progress) {
    const auto saved = std::make_shared<SavedText>(SavedText{.text = input.text()});
    Document document;
    const Reading reading{{input.name, saved->text}, References(input.path), document.warnings};
    refuseTooManyNodes(reading.source);
    GraphBuilder builder(reading);

    const Json notYetRead;
    const JsonField early(notYetRead, reading.source);
    const Json json = parseJson(saved->text, input.name, [&](std::string_view key, Json& element) {
        const bool isOp = equalIgnoringCase(key, "nodes");
        if (!isOp && !equalIgnoringCase(key, "sources")) return false;
        progress.step("Reading the graph", element.end, saved->text.size());
        const JsonField list = early.member(key, notYetRead);
        if (isOp) {
            builder.addOp(list.element(element, builder.opCount()));
        } else {
            builder.addSource(list.element(element, builder.sourceCount()));
        }
        return true;
    });

    const JsonField root(json, reading.source);
    if (const JsonField version = root["kernelscope_graph"]; !version.given()) {
        root.fail("the key \"kernelscope_graph\" is missing", "A graph file starts with \"kernelscope_graph\": 1.");
    } else if (version.integer() != 1) {
        version.fail(fmt::format("format version {} is not one that this release reads", version.integer()),
                     "It reads version 1.");
    }
    root.checkKeys(kTopKeys, document.warnings);
    root.required("nodes").size();
    root["sources"].size();

    document.name = root["name"].given() ? root["name"].text() : input.stem();
    document.dialect = readDialect(root["dialect"]);
    const JsonField notices = root["notices"];
    for (std::size_t index = 0; index < notices.size(); ++index)
        document.notices.emplace_back(notices.at(index).text());
    document.samples = readSamples(root["sample_inputs"], References(input.path));
    document.target = readTarget(root["target"], document.warnings);
    document.kernels = readKernelTable(root["kernels"], document.warnings);
    document.graph = builder.finish(root);
    document.path = input.path;
    saved->asRead = document;
    document.savedText = saved;
    return document;
}

}  // namespace kernelscope
