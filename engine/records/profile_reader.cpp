#include "engine/records/profile_reader.h"

#include <algorithm>
#include <unordered_map>

#include "engine/base/text.h"
#include "engine/framework.h"
#include "engine/readers/unique_names.h"
#include "engine/records/profile_rows.h"

namespace kernelscope {
namespace {

std::string originOf(const Input& input) { return input.path.empty() ? input.name : input.path.filename().string(); }

ProfileFormat formatOf(const Input& input) {
    const std::string head = input.head();
    std::vector<std::string> titles;
    for (const ProfileFormat& format : fromAllFrameworks(&Framework::profileFormats)) {
        if (format.recognises(head)) return format;
        titles.emplace_back(format.title);
    }
    throw Error({.file = input.name,
                 .cause = "this is no profile",
                 .hint = fmt::format("Give {}.", fmt::join(titles, ", or "))});
}

std::vector<ProfileRow> rowsOf(const ProfileFormat& format, const Input& input, Progress& progress) {
    std::vector<ProfileRow> rows = format.read(input, progress);
    if (rows.empty())
        throw Error({.file = input.name, .cause = "the profile holds no op: was the model run while it recorded?"});
    return rows;
}

void addNode(const ProfileFormat& format, const ProfileRow& row, std::string name, const Input& input,
             UniqueNames& names, Graph& graph) {
    Recorded record{.backend = row.backend, .origin = originOf(input), .comparable = row.replayable};
    if (!row.replayable) {
        record.diagnosis = row.inputs.empty() && row.outputs.empty()
                               ? "The profile gives only its time."
                               : "A profile has no edges and no inferred dtypes, so the choice cannot be replayed.";
    }
    Node node{.name = std::move(name), .op = Symbol(row.op.empty() ? "Unnamed" : row.op), .attributes = row.attributes};
    for (const ProfileRow::Tensor& tensor : row.inputs) {
        node.inputs.push_back({graph.add({.kind = NodeKind::Input,
                                          .name = names.take(fmt::format("{}.in{}", node.name, node.inputs.size())),
                                          .outputs = {{tensor.port.dtype, format.graphShapeOf(tensor)}},
                                          .device = tensor.port})});
        if (!row.replayable) record.inputs.push_back(tensor.port);
    }
    for (const ProfileRow::Tensor& tensor : row.outputs) {
        node.outputs.push_back({tensor.port.dtype, format.graphShapeOf(tensor)});
        record.outputs.push_back(tensor.port);
    }
    if (node.outputs.empty()) node.outputs.emplace_back();
    node.recorded = std::make_shared<const Recorded>(std::move(record));
    graph.add(std::move(node));
}

/// The ops of each of a model's graphs, in the order by which a profile numbers them.
class NumberedOps {
public:
    explicit NumberedOps(const Graph& graph) : m_graph(graph), m_ops(graph.subgraphs.size() + 1) {
        for (const NodeId id : graph.ops()) m_ops[graph[id].subgraph].push_back(id);
        m_graphsOf[NodeId::None] = {0};
        for (std::size_t index = 0; index < graph.subgraphs.size(); ++index) {
            if (const NodeId owner = graph.subgraphs[index].owner; owner != NodeId::None)
                m_graphsOf[owner].push_back(index + 1);
        }
    }

    /// A node without a name is called by its op and its place in its graph. `owner` is None for the main graph.
    NodeId find(const ProfileRow& row, NodeId owner) const {
        const auto graphs = m_graphsOf.find(owner);
        if (!row.index || row.name != fmt::format("{}_{}", row.op, *row.index) || graphs == m_graphsOf.end())
            return NodeId::None;
        for (const std::size_t subgraph : graphs->second) {
            const std::vector<NodeId>& ops = m_ops[subgraph];
            if (*row.index < ops.size() && m_graph[ops[*row.index]].op == row.op) return ops[*row.index];
        }
        return NodeId::None;
    }

private:
    const Graph& m_graph;
    std::vector<std::vector<NodeId>> m_ops;  // by subgraph
    std::unordered_map<NodeId, std::vector<std::size_t>> m_graphsOf;
};

}  // namespace

std::vector<NodeId> nodesOfRows(const std::vector<ProfileRow>& rows, const Graph& graph) {
    std::unordered_map<std::string_view, NodeId> byName;
    for (const NodeId id : graph.ops()) byName.emplace(graph[id].name, id);
    const NumberedOps numbered(graph);
    std::vector<NodeId> nodes;
    for (const ProfileRow& row : rows) {
        const NodeId owner = row.within ? nodes[*row.within] : NodeId::None;
        NodeId node = row.within && owner == NodeId::None ? NodeId::None : numbered.find(row, owner);
        if (const auto named = byName.find(row.name); node == NodeId::None && named != byName.end())
            node = named->second;
        nodes.push_back(node);
    }
    return nodes;
}

bool isProfile(const Input& input, std::string_view head) {
    const auto recognises = [head](const ProfileFormat& format) { return format.recognises(head); };
    return !input.isFolder && std::ranges::any_of(fromAllFrameworks(&Framework::profileFormats), recognises);
}

Document readProfile(const Input& input, Progress& progress) {
    const ProfileFormat format = formatOf(input);
    const std::vector<ProfileRow> rows = rowsOf(format, input, progress);
    Document document;
    document.target.policy = format.policyFor(rows, originOf(input));
    UniqueNames names;
    Profile profile{originOf(input)};
    for (const ProfileRow& row : rows) {
        std::string name = names.take(row.name);
        if (row.microseconds) profile.microseconds[name] = *row.microseconds;
        profile.total += row.microseconds.value_or(0);
        for (const JsonMember& option : row.options.members()) document.target.options.set(option.key, option.value);
        addNode(format, row, std::move(name), input, names, document.graph);
    }
    if (!profile.microseconds.empty()) document.profile = std::make_shared<const Profile>(std::move(profile));
    document.notices.push_back(
        fmt::format("This is a profile of {} that ran, inserted ones included, and has no edges: it shows what "
                    "was chosen, {}",
                    counted(rows.size(), "op"),
                    std::ranges::any_of(rows, &ProfileRow::replayable)
                        ? "and why only where a call's own arguments tell. Open the model to see the rest."
                        : "not why. Open the model or the dump, and attach the profile to it."));
    if (std::ranges::any_of(rows, &ProfileRow::dtypesCorrected)) {
        document.notices.emplace_back(
            "This profiler shifted its dtype names: it names each code by an older table. The dtypes that are shown "
            "are corrected by the shift that makes most of them usual ones.");
    }
    return document;
}

void joinProfile(Document& model, const Input& input, Progress& progress) {
    const ProfileFormat format = formatOf(input);
    const std::vector<ProfileRow> rows = rowsOf(format, input, progress);
    if (std::ranges::none_of(rows, [](const ProfileRow& row) { return row.microseconds.has_value(); })) {
        throw Error({.file = input.name,
                     .cause = "this table has kernels but no times",
                     .hint = std::string(format.timesAdvice)});
    }
    const std::vector<NodeId> nodes = nodesOfRows(rows, model.graph);
    Profile profile{originOf(input)};
    std::size_t strangers = 0;
    for (std::size_t index = 0; index < rows.size(); ++index) {
        const ProfileRow& row = rows[index];
        if (nodes[index] == NodeId::None) {
            ++strangers;
            profile.unjoined += row.microseconds.value_or(0);
        }
        profile.microseconds[nodes[index] == NodeId::None ? row.name : model.graph[nodes[index]].name] +=
            row.microseconds.value_or(0);
        profile.total += row.microseconds.value_or(0);
    }
    if (strangers > 0) {
        model.warnings.push_back(
            {.file = input.name,
             .cause = fmt::format("{} of the profile's {} name no node of the model, and take {:.1f}% of the time",
                                  strangers, counted(rows.size(), "op"),
                                  profile.total > 0 ? 100 * profile.unjoined / profile.total : 0),
             .hint = fmt::format("The framework inserted, fused or renamed them. {}", format.namesAdvice)});
        profile.warning = model.warnings.back().cause;
    }
    profile.rows = std::make_shared<const std::vector<ProfileRow>>(rows);
    model.profile = std::make_shared<const Profile>(std::move(profile));
}

}  // namespace kernelscope
