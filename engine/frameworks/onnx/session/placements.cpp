#include "engine/frameworks/onnx/session/placements.h"

#include <map>
#include <set>

#include "engine/base/text.h"
#include "engine/catalog.h"
#include "engine/editing/edit.h"
#include "engine/frameworks/onnx/policy/providers.h"
#include "engine/frameworks/onnx/session/graph_queries.h"
#include "engine/frameworks/onnx/session/names.h"
#include "engine/records/log_entry.h"

namespace kernelscope::onnxruntime {
namespace {

using NodeKey = std::pair<std::string_view, std::string_view>;  // op and name

NodeKey keyOf(const Session& session, NodeId id) {
    const Node& node = session.graph[id];
    return {node.op.view(), session.lineage.of(id).unnamed ? "" : NamedGraph{session.graph}.nameOf(id)};
}

/// What the providers that we do not model say in the log.
std::map<std::string, std::string> refusalsIn(const Answer& answer, Progress& progress) {
    std::string text;
    for (const auto& [place, message] : answer.log) {
        if (!place.starts_with("session_state")) text += fmt::format("[V:onnxruntime:, {}] {}\n", place, message);
    }
    std::map<std::string, std::string> refusals;
    for (const logs::LogEntry& entry : logs::entriesIn(Input::fromBytes("", std::move(text)), progress)) {
        if (!entry.node.empty()) refusals.emplace(entry.node, entry.diagnosis);
    }
    return refusals;
}

bool isCopy(const Node& node) { return node.op.view().starts_with("Memcpy"); }

/// The graph as it was before the copies went in, which is what the providers were asked about.
Document withoutCopies(const Session& session, const Document& document) {
    Document bare{
        .graph = session.graph, .target = document.target, .dialect = document.dialect, .path = document.path};
    bare.target.options.set("opsets", session.opsets).erase("ir_version");
    bare.target.options.erase("dims");
    bare.target.options.set("providers", Json::Array{session.firstBackend.view()});
    edit::Remove copies;
    std::ranges::copy_if(session.graph.ops(), std::back_inserter(copies.nodes),
                         [&session](NodeId id) { return isCopy(session.graph[id]); });
    return applyEdits(bare, std::array{Edit(copies)}, "onnx");
}

/// The CPU's nodes are listed as they are. One that no list names was made anew for the partition around it.
void placeRemadeNodes(Session& session) {
    const Wiring wiring(session.graph);
    const auto join = [&session](NodeId id, NodeId neighbour) {
        if (neighbour == NodeId::None || !session[id].backend.empty() || session[neighbour].partition == 0) return;
        session.launches[indexOf(id)].backend = session[neighbour].backend;
        session.launches[indexOf(id)].partition = session[neighbour].partition;
    };
    const std::vector<NodeId> order = selectionOrder(session.graph);
    for (const NodeId id : order) {
        for (const Value input : session.graph[id].inputs) join(id, input.node);
    }
    for (const NodeId id : std::vector(order.rbegin(), order.rend())) {
        for (const NodeId reader : wiring.readersOf({id})) join(id, reader);
        if (session[id].backend.empty()) session.launches[indexOf(id)] = {.backend = kCpu, .backendIsAssumed = true};
    }
}

}  // namespace

std::vector<PlacedNode> placementsIn(const Answer& answer, bool onCpuAlone, Progress& progress) {
    std::vector<PlacedNode> placements;
    Symbol listed;
    for (const auto& [place, message] : answer.log) {
        if (!place.ends_with("VerifyEachNodeIsAssignedToAnEp")) continue;
        const std::string_view line = trimmed(message);
        if (line.starts_with("All nodes placed on [") || line.starts_with("Node(s) placed on [")) {
            const std::size_t open = line.find('[') + 1;
            listed = backendOf(line.substr(open, line.find(']') - open));
            if (line.starts_with("All")) placements.push_back({.backend = listed});
        } else if (const std::size_t open = line.find(" ("); open != std::string_view::npos && line.ends_with(')')) {
            const std::string_view name = line.substr(open + 2, line.size() - open - 3);
            placements.push_back({std::string(name), std::string(line.substr(0, open)), listed});
        }
    }
    if (onCpuAlone) return placements;
    for (auto& [node, why] : refusalsIn(answer, progress)) placements.push_back({.name = node, .why = std::move(why)});
    return placements;
}

std::vector<NodeId> placeByRecord(Session& session, const std::vector<PlacedNode>& placements) {
    std::map<NodeKey, std::set<Symbol>> backends;
    std::map<std::string_view, std::string_view> reasons;
    for (const PlacedNode& placed : placements) {
        if (!placed.backend.empty()) backends[{placed.op, placed.name}].insert(placed.backend);
        if (!placed.why.empty()) reasons.emplace(placed.name, placed.why);
    }
    std::vector<NodeId> left;
    for (const NodeId id : session.graph.ops()) {
        const NodeKey key = keyOf(session, id);
        Session::Launch& launch = session.launches[indexOf(id)];
        std::string asked(key.second);
        while (!reasons.contains(asked) && removeMark(asked)) continue;
        if (const auto why = reasons.find(asked); why != reasons.end()) launch.whyThere = why->second;
        auto found = backends.find(key);
        if (found == backends.end()) found = backends.find({"", key.second});
        if (found == backends.end()) found = backends.find({});
        if (found != backends.end() && found->second.size() == 1) {
            launch.backend = *found->second.begin();
        } else {
            left.push_back(id);
        }
    }
    return left;
}

void placeByRules(Session& session, const std::vector<NodeId>& nodes, const Document& document, Progress& progress) {
    const Symbol device = session.firstBackend;
    if (device == kCpu || nodes.empty()) {
        for (const NodeId id : nodes) session.launches[indexOf(id)].backend = kCpu;
        return;
    }
    const auto predicted = analyse(std::make_shared<const Document>(withoutCopies(session, document)), progress);
    const Wiring wiring(session.graph);
    for (const NodeId id : nodes) {
        const Node& node = session.graph[id];
        bool touchesDevice = isCopy(node);
        for (const Value input : node.inputs)
            touchesDevice |= wiring.producerOf(input, "MemcpyFromHost") != NodeId::None;
        for (const NodeId reader : wiring.readersOf({id})) touchesDevice |= session.graph[reader].op == "MemcpyToHost";
        const Kernel* kernel = touchesDevice ? nullptr : predicted->trace(id).selectedKernel();
        Session::Launch& launch = session.launches[indexOf(id)];
        launch.backend = kernel ? kernel->backend : device;
        launch.backendIsAssumed = !touchesDevice;
    }
}

void placeByPartitions(Session& session, const Json& partitions, const std::vector<PlacedNode>& placements) {
    std::vector<PlacedNode> reasons;
    std::ranges::copy_if(placements, std::back_inserter(reasons), [](const auto& one) { return one.backend.empty(); });
    placeByRecord(session, reasons);

    std::map<NodeKey, std::vector<NodeId>> nodes;
    for (const NodeId id : session.graph.ops()) nodes[keyOf(session, id)].push_back(id);
    std::map<Symbol, std::size_t> counts;
    for (const Json& partition : partitions.items()) {
        const Symbol backend = backendOf(partition["provider"].text());
        const std::size_t number = backend == kCpu ? 0 : ++counts[backend];
        for (const Json& member : partition["nodes"].items()) {
            // A provider that changes the layout makes its nodes anew.
            std::string name(member["name"].text());
            while (!nodes.contains({member["op"].text(), name}) && removeMark(name)) continue;
            const auto found = nodes.find({member["op"].text(), name});
            if (found == nodes.end()) continue;
            for (const NodeId id : found->second) {
                Session::Launch& launch = session.launches[indexOf(id)];
                // Nodes without names cannot be told apart.
                launch.backendIsAssumed |=
                    !launch.backend.empty() && (launch.backend != backend || launch.partition != number);
                launch.backend = backend;
                launch.partition = number;
            }
        }
    }
    placeRemadeNodes(session);
}

}  // namespace kernelscope::onnxruntime
