#include "engine/frameworks/paddle_3/reader/program_reader.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "engine/base/json_parser.h"
#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/frameworks/paddle_3/op_table.h"
#include "engine/frameworks/paddle_3/reader/parameters.h"
#include "engine/frameworks/paddle_3/reader/program_values.h"
#include "engine/readers/unique_names.h"

namespace kernelscope::paddle3 {
namespace {

constexpr std::int64_t kNewestVersion = 4;
constexpr std::string_view kFileInFolder = "inference.json";

/// A value of the file, which may be a vector of tensors.
using Values = std::vector<Value>;

class GraphBuilder {
public:
    GraphBuilder(std::size_t textSize, Progress& progress) : m_textSize(textSize), m_progress(progress) {}

    Graph build(const JsonField& program) && {
        const JsonField regions = program.required("regions");
        if (regions.size() == 0) regions.fail("the program has no region");
        addRegion(regions.at(0), {});
        for (const auto& [column, value] : m_fetched) m_graph.outputs.push_back(value);
        return std::move(m_graph);
    }

private:
    /// A loop's body reads the values that it starts with. Gives what the region yields.
    Values addRegion(const JsonField& region, std::span<const Value> arguments) {
        const JsonField blocks = region.required("blocks");
        Values yielded;
        for (std::size_t index = 0; index < blocks.size(); ++index) {
            const JsonField block = blocks.at(index), parameters = block["args"], ops = block["ops"];
            for (std::size_t place = 0; place < parameters.size(); ++place) {
                const JsonField parameter = parameters.at(place);
                m_values[parameter.required("#").integer()] = {
                    place < arguments.size() ? arguments[place] : addSource(NodeKind::Input, "argument", parameter)};
            }
            for (std::size_t place = 0; place < ops.size(); ++place) addOp(ops.at(place), yielded);
        }
        return yielded;
    }

    NodeId add(Node node, const JsonField& field) {
        if (m_graph.idLimit() >= limits::kNodes) field.fail(fmt::format("it has more than {} nodes", limits::kNodes));
        node.name = m_names.take(std::move(node.name));
        node.subgraph = m_subgraph;
        return m_graph.add(std::move(node));
    }

    Value addSource(NodeKind kind, std::string_view name, const JsonField& result) {
        std::vector<TensorType> types = typesOf(result["TT"]);
        types.resize(1);
        return {add(
            {.kind = kind, .name = std::string(name), .outputs = std::move(types), .valueNames = {std::string(name)}},
            result)};
    }

    std::vector<Values> operandsOf(const JsonField& op) {
        const JsonField inputs = op["I"];
        std::vector<Values> operands;
        for (std::size_t index = 0; index < inputs.size(); ++index) {
            const JsonField input = inputs.at(index);
            const std::int64_t id = input.required("%").integer();
            const auto found = m_values.find(id);
            if (id != 0 && found == m_values.end())
                input.fail(fmt::format("it reads the value {}, which nothing before it gives", id));
            operands.push_back(id == 0 || found->second.empty() ? Values(1) : found->second);
            // A vector of vectors could double at every op.
            m_edges += operands.back().size();
            if (m_edges > limits::kNodes + m_textSize) input.fail("its vectors hold too many tensors");
        }
        return operands;
    }

    static Values flattened(const std::vector<Values>& operands) {
        Values all;
        for (const Values& operand : operands) all.insert(all.end(), operand.begin(), operand.end());
        return all;
    }

    void addOp(const JsonField& op, Values& yielded) {
        m_progress.step("Building the graph", op.json().begin, m_textSize);
        const std::string_view tag = op.required("#").text();
        const JsonField outputs = op["O"];
        if (tag == "p") {
            const Json::Array& facts = op.json()["A"].items();
            // What is not persistable, such as an LSTM's dropout state, is not saved among the weights.
            const Json::Array& flags = op.json()["OA"].items();
            const NodeKind kind = !flags.empty() && flags.front().asInt() == 0 ? NodeKind::Constant : NodeKind::Weight;
            m_values[outputs.required("%").integer()] = {
                addSource(kind, facts.empty() ? "" : facts.back().text(), outputs)};
            return;
        }
        const std::string_view name = tag.substr(tag.find('.') + 1);
        const bool isBuiltIn = tag.starts_with("0.") || tag.starts_with("2.");
        const std::vector<Values> operands = operandsOf(op);
        const Values all = flattened(operands);
        Json attributes = attributesOf(op.json()["A"]);
        std::vector<Values> results;
        if (isAmong(name, {"data", "feed", "parameter", "constant"}) && outputs.size() == 1) {
            const Json& own = attributes[attributes.find("name") ? "name" : "parameter_name"];
            results = {{addSource(!isBuiltIn            ? NodeKind::Input
                                  : name == "parameter" ? NodeKind::Weight
                                                        : NodeKind::Constant,
                                  own.text(), outputs.at(0))}};
        } else if (name == "fetch" || name == "shadow_output") {
            if (!all.empty() && all.front().present())
                m_fetched.emplace(attributes["col"].asInt().value_or(0), all.front());
            results = {all};
        } else if (!isBuiltIn) {
            results = addKernelOp(op, Symbol(name), operands, std::move(attributes));
        } else if (name == "yield") {
            yielded = all;
        } else if (name == "split") {
            for (const Value value : all) results.push_back({value});
        } else if (const auto index = static_cast<std::size_t>(attributes["index"].asInt().value_or(-1));
                   index < all.size()) {
            results = {{all[index]}};
        } else if (name == "combine") {
            results = {all};
        }
        results.resize(outputs.size());
        for (std::size_t index = 0; index < results.size(); ++index) {
            const JsonField output = outputs.at(index);
            m_values[output.required("%").integer()] = std::move(results[index]);
        }
    }

    /// Axes, shapes and pool sizes are inputs that an op of their own fills.
    Json constantOf(const Values& operand) const {
        Json numbers;
        for (const Value value : operand) {
            const Node* maker = value.present() ? &m_graph[value.node] : nullptr;
            if (!maker || (maker->op != "full" && maker->op != "full_int_array")) return {};
            if (operand.size() == 1) return maker->attributes["value"];
            numbers.push(maker->attributes["value"]);
        }
        return numbers;
    }

    /// Within the path of its layer, an op is named after its first result's number.
    std::string nameFor(const JsonField& op, const Node& node) const {
        std::string name = m_subgraph == 0 ? "" : m_graph.subgraphs[m_subgraph - 1].name + '/';
        for (const std::string_view layer : split(node.attributes["struct_name"].text(), '/')) {
            if (!layer.empty()) (name += layer) += '/';
        }
        const Json::Array& outputs = op.json()["O"].items();
        return fmt::format("{}{}_{}", name, node.op, outputs.empty() ? 0 : outputs.front()["%"].asInt().value_or(0));
    }

    std::vector<Values> addKernelOp(const JsonField& op, Symbol name, const std::vector<Values>& operands,
                                    Json attributes) {
        Node node{.op = name, .attributes = std::move(attributes)};
        node.name = nameFor(op, node);
        for (const std::string_view noise : {"struct_name", "op_callstack", "op_namescope", "op_role", "stop_gradient"})
            node.attributes.erase(noise);
        const Json& row = rowOf(name, builtInRegistry());
        for (std::size_t index = 0; index < operands.size(); ++index) {
            const std::string_view slot = slotOf(row, {}, index);
            node.inputs.insert(node.inputs.end(), operands[index].begin(), operands[index].end());
            node.slots.resize(node.inputs.size(), Symbol(slot));
            if (Json value = isAmong(slot, row["tensor_attributes"]) ? constantOf(operands[index]) : Json();
                !value.isNull())
                node.attributes.set(slot, std::move(value));
        }
        const std::vector<std::size_t> bodies = addBodies(op["regions"], node);

        const JsonField outputs = op["O"];
        std::vector<Values> results(outputs.size());
        for (std::size_t index = 0; index < results.size(); ++index) {
            const JsonField output = outputs.at(index);
            for (TensorType& type : typesOf(output["TT"])) {
                results[index].push_back({NodeId::None, static_cast<std::uint32_t>(node.outputs.size())});
                node.outputs.push_back(std::move(type));
            }
        }
        const NodeId id = add(std::move(node), op);
        for (const std::size_t body : bodies) m_graph.subgraphs[body].owner = id;
        for (Values& result : results) {
            for (Value& value : result) value.node = id;
        }
        return results;
    }

    std::vector<std::size_t> addBodies(const JsonField& regions, const Node& owner) {
        std::vector<std::size_t> bodies;
        const std::uint32_t outer = m_subgraph;
        for (std::size_t index = 0; index < regions.size(); ++index) {
            const std::string_view role = owner.op != "if" ? "body" : index == 0 ? "true" : "false";
            bodies.push_back(m_graph.subgraphs.size());
            m_graph.subgraphs.push_back({.name = m_names.take(fmt::format("{}.{}", owner.name, role))});
            m_subgraph = static_cast<std::uint32_t>(m_graph.subgraphs.size());
            // The first input is the condition.
            Values yielded =
                addRegion(regions.at(index), std::span(owner.inputs).subspan(owner.inputs.empty() ? 0 : 1));
            std::erase_if(yielded, [](Value value) { return !value.present(); });
            m_graph.subgraphs[bodies.back()].outputs = std::move(yielded);
        }
        m_subgraph = outer;
        return bodies;
    }

    std::size_t m_textSize, m_edges = 0;
    Progress& m_progress;
    Graph m_graph;
    UniqueNames m_names;
    std::uint32_t m_subgraph = 0;
    std::unordered_map<std::int64_t, Values> m_values;
    std::multimap<std::int64_t, Value> m_fetched;  ///< by column
};

}  // namespace

bool isProgram(const Input& input, std::string_view head) {
    if (std::error_code missing; input.isFolder) return is_regular_file(input.path / kFileInFolder, missing);
    const auto has = [head](std::string_view part) { return head.find(part) != std::string_view::npos; };
    return trimmed(head).starts_with('{') && has("\"base_code\"") && has("\"pir\"");
}

Document readProgram(const Input& input, Progress& progress) {
    if (input.isFolder) return readProgram(Input::open(input.path / kFileInFolder), progress);
    const std::string text = input.text();
    const JsonSource source{input.name, text};
    const Json json = parseJson(text, input.name);
    const JsonField root(json, source), header = root.required("base_code"), version = header.required("version");
    Document document{.graph = GraphBuilder(text.size(), progress).build(root.required("program")),
                      .target = {.policy = "paddle-3"},
                      .dialect = "paddle-3",
                      .path = input.path};
    if (version.integer() > kNewestVersion) {
        document.warnings.push_back(version.diagnostic(fmt::format(
            "a release after Paddle 3.3 saved this, in version {} of the format, so some ops may be misread",
            version.integer())));
    }
    attachParameters(input, document);
    return document;
}

}  // namespace kernelscope::paddle3
