#include "engine/run/run_plan.h"

#include <algorithm>
#include <set>

#include "engine/base/text.h"
#include "engine/ops/dialect.h"
#include "engine/ops/inference.h"
#include "engine/run/evaluation.h"

namespace kernelscope {
namespace {

constexpr std::size_t kMostNamed = 12;
// A node's result exists as declared and as selected, and twice more while its own and inherited errors are measured.
constexpr double kCopiesHeld = 2;
constexpr double kCopiesWhileRunning = 4;

using ValueSet = std::set<std::pair<NodeId, std::uint32_t>>;

std::vector<bool> marked(const Analysis& analysis, std::span<const NodeId> ops) {
    std::vector<bool> marks(analysis.graph.idLimit());
    for (const NodeId op : ops) marks[indexOf(op)] = true;
    return marks;
}

std::string shortList(std::vector<std::string> items) {
    if (items.size() > kMostNamed) {
        const std::size_t others = items.size() - kMostNamed;
        items.resize(kMostNamed);
        items.push_back(fmt::format("{} more", others));
    }
    return listed(items);
}

double bytesHeldBy(const Node& node, const DimSizes& sizes) {
    double total = 0;
    for (const TensorType& type : node.outputs) {
        double bytes = std::max(bitsOf(runDType(type.dtype)) / 8, 4);
        for (const Dim dim : resolved(type.shape, sizes).dims) bytes *= dim;
        total += bytes;
    }
    return total;
}

/// A size that is computed from a symbolic one is unknown until the inputs have theirs. Empty if they all have.
Graph withInputSizes(const Analysis& analysis, const DimSizes& sizes) {
    const Document& document = *analysis.document;
    Graph graph = document.graph;
    bool anyWasOpen = false;
    for (const NodeId id : document.graph.sources()) {
        if (graph[id].subgraph != 0 || graph.typeOf({id}).shape.isStatic() || !graph.typeOf({id}).shape.ranked)
            continue;
        Node source = graph[id];
        source.outputs.front().shape = resolved(analysis.graph.typeOf({id}).shape, sizes);
        graph.replace(id, std::move(source));
        anyWasOpen = true;
    }
    if (!anyWasOpen) return {};
    Progress unobserved;
    const OpLanguage language{dialectNameOf(document, analysis.policy->info().dialect),
                              document.target.options["opsets"]};
    return inferTypes(std::move(graph), language, unobserved).graph;
}

}  // namespace

RunPlan planRun(const Analysis& analysis, std::span<const NodeId> ops) {
    const Graph& graph = analysis.graph;
    const Evaluator evaluator(analysis);
    RunPlan plan{.wholeGraph = ops.empty()};
    const std::vector<bool> runs = marked(analysis, plan.wholeGraph ? graph.ops() : ops);
    ValueSet read;
    const auto noteRead = [&](Value value) {
        if (!value.present() || !read.emplace(value.node, value.output).second || runs[indexOf(value.node)]) return;
        const Node& producer = graph[value.node];
        plan.feeds.push_back(
            {value, graph.referenceTo(value), graph.typeOf(value), producer.kind, producer.data != nullptr});
    };
    // A mapped op may have lost inputs, so the order is that of the document's own graph.
    for (const NodeId op : selectionOrder(analysis.document->graph)) {
        if (!graph.contains(op) || !runs[indexOf(op)]) continue;
        plan.ops.push_back(op);
        std::ranges::for_each(evaluator.nodeOf(op).inputs, noteRead);
    }
    if (plan.wholeGraph && !graph.outputs.empty()) {
        plan.outputs = graph.outputs;
        std::ranges::for_each(plan.outputs, noteRead);
    } else {
        std::vector<bool> isRead(graph.idLimit());
        for (const auto& [node, output] : read) isRead[indexOf(node)] = true;
        for (const NodeId op : plan.ops) {
            if (!isRead[indexOf(op)] && !graph[op].outputs.empty()) plan.outputs.push_back({op, 0});
        }
    }
    std::ranges::stable_partition(
        plan.feeds, [](const Feed& feed) { return feed.kind == NodeKind::Input || feed.kind == NodeKind::Op; });
    return plan;
}

RunPlan planRunInRuntime(const Analysis& analysis) {
    const Graph& graph = analysis.graph;
    RunPlan plan{.ops = analysis.order, .outputs = graph.outputs};
    for (const NodeId id : graph.sources()) {
        if (graph[id].kind == NodeKind::Input && graph[id].subgraph == 0)
            plan.feeds.push_back(
                {{id}, graph[id].name, graph.typeOf({id}), NodeKind::Input, graph[id].data != nullptr});
    }
    return plan;
}

std::vector<NodeId> withProducers(const Analysis& analysis, std::span<const NodeId> ops) {
    const Evaluator evaluator(analysis);
    std::vector<bool> seen = marked(analysis, ops);
    std::vector<NodeId> found(ops.begin(), ops.end());
    for (std::size_t next = 0; next < found.size(); ++next) {
        for (const Value input : evaluator.nodeOf(found[next]).inputs) {
            if (!input.present() || seen[indexOf(input.node)] || analysis.graph[input.node].isSource()) continue;
            seen[indexOf(input.node)] = true;
            found.push_back(input.node);
        }
    }
    return found;
}

std::vector<NodeId> opsNamed(const Analysis& analysis, std::string_view nameOrScope) {
    const std::string prefix = std::string(nameOrScope) + (nameOrScope.ends_with('/') ? "" : "/");
    std::vector<NodeId> inScope;
    for (const NodeId op : analysis.graph.ops()) {
        if (analysis.graph[op].name == nameOrScope) return {op};
        if (analysis.graph[op].name.starts_with(prefix)) inScope.push_back(op);
    }
    return inScope;
}

std::optional<Diagnostic> obstacleTo(const Analysis& analysis, const RunPlan& plan) {
    const Evaluator evaluator(analysis);
    const auto obstacle = [&](std::string cause, std::string hint) {
        const Document& document = *analysis.document;
        return Diagnostic{.file = document.path.empty() ? document.name : document.path.string(),
                          .cause = std::move(cause),
                          .hint = std::move(hint)};
    };
    std::map<std::string, std::vector<NodeId>> missing;
    for (const NodeId op : plan.ops) {
        if (std::string name = evaluator.missingOp(evaluator.nodeOf(op)); !name.empty()) missing[name].push_back(op);
    }
    std::vector<std::string> items;
    for (const auto& [name, nodes] : missing) {
        items.push_back(fmt::format(
            "{} ({})", printable(name),
            nodes.size() == 1 ? "node " + printable(analysis.graph[nodes[0]].name) : counted(nodes.size(), "node")));
    }
    if (!items.empty()) {
        return obstacle("there is no reference kernel for " + shortList(items),
                        "The other nodes can run alone or by scope.");
    }
    for (const NodeId op : plan.ops) {
        if (!plan.wholeGraph || analysis.graph[op].subgraph == 0) continue;
        return obstacle(fmt::format("node {} lies in a branch or a loop, and control flow is not run",
                                    printable(analysis.graph[op].name)),
                        "The nodes can run alone or by scope.");
    }
    for (const Feed& feed : plan.feeds) {
        if (runDType(feed.type.dtype) != DType::Unknown || feed.type.dtype == DType::Unknown) continue;
        const auto reader = std::ranges::find_if(
            plan.ops, [&](NodeId op) { return std::ranges::count(evaluator.nodeOf(op).inputs, feed.value) > 0; });
        return obstacle(
            fmt::format("there is no reference kernel for {} on {} ({})",
                        reader == plan.ops.end() ? "a graph" : printable(evaluator.nodeOf(*reader).op.view()),
                        printable(nameOf(feed.type.dtype)), printable(feed.name)),
            "Kernels take bool, integers of 8 to 64 bits, floats of 16 to 64 bits and complex numbers.");
    }
    return std::nullopt;
}

Shape resolved(const Shape& shape, const DimSizes& sizes) {
    Shape result(shape.dims);
    for (Dim& dim : result.dims) {
        if (!isKnown(dim)) dim = sizes.contains(dim) ? sizes.at(dim) : 1;
    }
    return result;
}

std::vector<std::size_t> lastReads(const Analysis& analysis, const RunPlan& plan) {
    const Evaluator evaluator(analysis);
    std::vector<std::size_t> last(analysis.graph.idLimit());
    for (std::size_t step = 0; step < plan.ops.size(); ++step) {
        last[indexOf(plan.ops[step])] = step;
        for (const Value input : evaluator.nodeOf(plan.ops[step]).inputs) {
            if (input.present()) last[indexOf(input.node)] = step;
        }
    }
    for (const Value output : plan.outputs) last[indexOf(output.node)] = plan.ops.size();
    return last;
}

double peakBytesOf(const Analysis& analysis, const RunPlan& plan, const DimSizes& sizes) {
    const Evaluator evaluator(analysis);
    const std::vector<std::size_t> last = lastReads(analysis, plan);
    const Graph sized = withInputSizes(analysis, sizes);
    const auto bytesOfNode = [&](NodeId id) {
        return std::max(bytesHeldBy(analysis.graph[id], sizes), sized.contains(id) ? bytesHeldBy(sized[id], sizes) : 0);
    };
    std::vector<bool> counted(analysis.graph.idLimit());
    std::vector<double> freedAfter(plan.ops.size() + 1);
    double held = 0;
    double peak = 0;
    const auto hold = [&](NodeId node, double copies) {
        if (counted[indexOf(node)]) return;
        counted[indexOf(node)] = true;
        const double bytes = copies * bytesOfNode(node);
        held += bytes;
        freedAfter[last[indexOf(node)]] += bytes;
    };
    for (std::size_t step = 0; step < plan.ops.size(); ++step) {
        const NodeId op = plan.ops[step];
        const bool affected = evaluator.isAffected(op);
        double working = (affected ? kCopiesWhileRunning : kCopiesHeld) * bytesOfNode(op);
        for (const Value input : evaluator.nodeOf(op).inputs) {
            if (!input.present()) continue;
            hold(input.node, 1);
            if (affected) working += kCopiesHeld * bytesOfNode(input.node);
        }
        peak = std::max(peak, held + working);
        hold(op, kCopiesHeld);
        held -= freedAfter[step];
    }
    return peak;
}

}  // namespace kernelscope
