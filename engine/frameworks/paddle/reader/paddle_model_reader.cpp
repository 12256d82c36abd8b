#include "engine/frameworks/paddle/reader/paddle_model_reader.h"

#include <algorithm>
#include <map>

#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/frameworks/paddle/reader/program_desc.h"
#include "engine/graph/order.h"
#include "engine/readers/unique_names.h"

namespace kernelscope {
namespace paddle_model {
namespace {

bool isOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

/// The innermost frame outside Paddle, from lines that alternate `File "f.py", line 3, in g` and code.
std::string sourceLineOf(const Json& callStack) {
    const Json::Array& lines = callStack.items();
    for (std::size_t index = lines.size(); index-- > 0;) {
        const std::string_view line = trimmed(lines[index].text());
        const bool inPaddle = line.find("/paddle/") != line.npos || line.find("\\paddle\\") != line.npos;
        const std::vector<std::string_view> parts = split(line, '"');
        if (!line.starts_with("File ") || inPaddle || parts.size() < 3) continue;
        const std::vector<std::string_view> words = split(parts[2], ' ');
        const std::string_view number = words.size() > 2 ? words[2].substr(0, words[2].find(',')) : "";
        const std::string_view code = index + 1 < lines.size() ? trimmed(lines[index + 1].text()) : "";
        return std::string(trimmed(fmt::format("{}:{} {}", parts[1], number, code)));
    }
    return {};
}

/// Without Paddle's book-keeping, and with the defaults that it fills in on loading.
Json attributesOf(const OpDesc& op) {
    Json attributes;
    for (const JsonMember& member : op.attributes.members()) {
        const bool noise =
            isOneOf(member.key, {"op_callstack", "op_namescope", "op_role", "op_role_var", "with_quant_attr"});
        if (!noise && !(member.key == "op_device" && member.value.text().empty()))
            attributes.set(member.key, member.value);
    }
    const auto fillIn = [&](std::string_view name, Json value) {
        const bool isTensor = std::ranges::find(op.tensorAttributes, name) != op.tensorAttributes.end();
        if (!isTensor && !attributes.find(name)) attributes.set(name, std::move(value));
    };
    const std::string_view type = op.type.view();
    if (type.starts_with("reduce_") || type == "frobenius_norm") {
        fillIn("dim", Json::Array{Json(0)});
        fillIn("reduce_all", false);
    }
    const std::string_view forward = type.substr(0, type.find("_grad"));
    if (isOneOf(forward, {"affine_grid", "conv2d", "conv2d_transpose", "conv3d", "conv3d_transpose",
                          "fused_conv2d_add_act", "grid_sampler", "softmax"})) {
        fillIn("use_cudnn", true);
    }
    if (isOneOf(type, {"fused_conv2d", "fused_conv3d"})) fillIn("use_mkldnn", true);
    return attributes;
}

/// Paddle's variables are written again and again; each write becomes a value of its own.
class GraphBuilder {
public:
    GraphBuilder(const Input& input, std::vector<BlockDesc> blocks, Progress& progress)
        : m_input(input), m_blocks(std::move(blocks)), m_entered(m_blocks.size()), m_progress(progress) {
        for (const BlockDesc& block : m_blocks) m_totalOps += block.ops.size();
    }

    Graph build() && {
        addBlock(0, 0);
        for (const auto& [column, value] : m_fetched) m_graph.outputs.push_back(value);
        if (m_fetched.empty()) {
            const Readers readers(m_graph);
            for (const NodeId op : m_graph.ops()) {
                const Node& node = m_graph[op];
                if (node.subgraph == 0 && !node.outputs.empty() && readers.of(op).empty())
                    m_graph.outputs.push_back({op});
            }
        }
        return std::move(m_graph);
    }

private:
    struct Scope {
        const BlockDesc& block;
        std::uint32_t subgraph = 0;
        std::unordered_map<std::string, Value> values;
    };

    [[noreturn]] void fail(const OpDesc& op, std::string cause) const {
        throw Error({.file = m_input.name, .place = fmt::format("op {}", op.type), .cause = std::move(cause)});
    }

    VarDesc declarationOf(const std::string& variable) const {
        for (std::size_t depth = m_scopes.size(); depth-- > 0;) {
            const auto& variables = m_scopes[depth].block.variables;
            if (const auto found = variables.find(variable); found != variables.end()) return found->second;
        }
        return {};
    }

    /// A variable that nothing has written is a source.
    Value read(const std::string& variable) {
        if (variable.empty() || variable == "@EMPTY@") return {};
        for (std::size_t depth = m_scopes.size(); depth-- > 0;) {
            const auto& values = m_scopes[depth].values;
            if (const auto found = values.find(variable); found != values.end()) return found->second;
        }
        const VarDesc declared = declarationOf(variable);
        const NodeId source = m_graph.add({.kind = declared.persistable ? NodeKind::Weight : NodeKind::Input,
                                           .name = m_names.take(variable),
                                           .outputs = {declared.type}});
        return m_scopes.front().values[variable] = {source};
    }

    void addBlock(std::size_t index, std::uint32_t subgraph) {
        m_entered[index] = true;
        m_scopes.push_back({m_blocks[index], subgraph});
        for (OpDesc& op : m_blocks[index].ops) {
            m_progress.step("Building the graph", m_doneOps++, m_totalOps);
            if (op.type == "feed") {
                for (const Argument& output : op.outputs) read(output.variable);
            } else if (op.type == "fetch" || op.type == "fetch_v2") {
                const Value value = op.inputs.empty() ? Value{} : read(op.inputs.front().variable);
                if (value.present()) m_fetched.emplace(op.attributes["col"].asInt().value_or(0), value);
            } else {
                addOp(op);
            }
        }
    }

    /// The index of the subgraph; nothing for a block that another op has already brought in.
    std::optional<std::size_t> addSubgraph(const OpDesc& op, std::int64_t block) {
        if (block < 0 || block >= std::ssize(m_blocks)) {
            fail(op, fmt::format("it runs block {}, but the file has {}; it may be cut off", block,
                                 counted(m_blocks.size(), "block")));
        }
        if (m_scopes.size() == limits::kNesting)
            fail(op, fmt::format("blocks are nested deeper than the limit of {} levels", limits::kNesting));
        if (m_entered[block]) return std::nullopt;
        const std::size_t index = m_graph.subgraphs.size();
        m_graph.subgraphs.push_back({.name = fmt::format("block_{}", block)});
        addBlock(block, index + 1);
        for (const Argument& output : op.outputs) {
            const auto written = m_scopes.back().values.find(output.variable);
            if (written != m_scopes.back().values.end()) m_graph.subgraphs[index].outputs.push_back(written->second);
        }
        m_scopes.pop_back();
        return index;
    }

    /// An op is named after its main output, within its block and its name scope.
    std::string nameFor(const OpDesc& op) {
        const std::uint32_t subgraph = m_scopes.back().subgraph;
        std::string name = subgraph == 0 ? "" : m_graph.subgraphs[subgraph - 1].name + "/";
        for (const std::string_view scope : split(op.attributes["op_namescope"].text(), '/')) {
            if (!scope.empty()) (name += scope) += '/';
        }
        const bool named = !op.outputs.empty() && !op.outputs.front().variable.empty();
        return m_names.take(name + (named ? op.outputs.front().variable : op.type.str()));
    }

    void addOp(OpDesc& op) {
        // The file lists slots by name, which would put batch_norm's Y last.
        std::ranges::stable_partition(op.outputs,
                                      [](const Argument& a) { return isOneOf(a.slot.view(), {"Out", "Output", "Y"}); });
        Node node{.name = nameFor(op), .op = op.type, .attributes = attributesOf(op)};
        node.subgraph = m_scopes.back().subgraph;
        node.sourceLine = sourceLineOf(op.attributes["op_callstack"]);
        for (const Argument& input : op.inputs) {
            node.inputs.push_back(read(input.variable));
            node.slots.push_back(input.slot);
        }
        for (const Argument& output : op.outputs) node.outputs.push_back(declarationOf(output.variable).type);

        std::vector<std::size_t> owned;
        for (const std::int64_t block : op.blocks) {
            if (const auto subgraph = addSubgraph(op, block)) owned.push_back(*subgraph);
        }
        const NodeId id = m_graph.add(std::move(node));
        for (const std::size_t subgraph : owned) m_graph.subgraphs[subgraph].owner = id;
        for (std::uint32_t index = 0; index < op.outputs.size(); ++index) {
            // A weight that an op updates, such as batch_norm's mean, stays the weight for its later readers.
            const std::string& variable = op.outputs[index].variable;
            const bool updatesWeight =
                declarationOf(variable).persistable && m_scopes.front().values.contains(variable);
            if (!updatesWeight) m_scopes.back().values[variable] = {id, index};
        }
    }

    const Input& m_input;
    std::vector<BlockDesc> m_blocks;
    std::vector<bool> m_entered;
    Progress& m_progress;
    std::size_t m_totalOps = 0, m_doneOps = 0;
    Graph m_graph;
    std::vector<Scope> m_scopes;
    UniqueNames m_names;
    std::multimap<std::int64_t, Value> m_fetched;  ///< by column
};

}  // namespace
}  // namespace paddle_model

bool isPaddleModel(const Input& input, std::string_view /*head*/) {
    // After its length, the first block says that its index is 0 and that its parent's is -1.
    using namespace std::string_view_literals;
    constexpr std::string_view kFirstBlock = "\x08\x00\x10\xFF\xFF\xFF\xFF"sv;
    constexpr std::size_t kLongestLength = 5;
    return input.bytes.starts_with('\x0A') &&
           input.bytes.substr(1, kLongestLength + kFirstBlock.size()).find(kFirstBlock) != std::string_view::npos;
}

Document readPaddleModel(const Input& input, Progress& progress) {
    return {.graph = paddle_model::GraphBuilder(input, paddle_model::parseProgram(input, progress), progress).build(),
            .target = {.policy = "paddle"},
            .dialect = "paddle"};
}

}  // namespace kernelscope
