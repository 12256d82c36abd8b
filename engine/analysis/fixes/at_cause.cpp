#include <algorithm>
#include <set>

#include "engine/analysis/explanation.h"
#include "engine/analysis/fixes/proposal.h"
#include "engine/analysis/fixes/regions.h"
#include "engine/base/text.h"
#include "engine/editing/casts.h"
#include "engine/ops/dialect.h"

namespace kernelscope::fixes {
namespace {

/// Where a dtype enters the part of the graph that must change together.
struct Origins {
    std::vector<NodeId> sources, casts;
    std::vector<NodeId> stating;  ///< ops that have it from an attribute
    bool reachesOthers = false;   ///< ops that are not the problem's
    bool isFixed = false;
};

Origins originsOf(const Graph& graph, const Regions& regions, const Dialect& dialect, std::span<const NodeId> ops,
                  DType dtype) {
    std::set<std::size_t> reached;
    for (const NodeId op : ops) {
        for (const std::size_t region : regions.around(op)) {
            // A Cast that gives the dtype is mended by giving another, whatever it reads.
            const bool isBehindCast =
                isCast(graph[op]) && graph.typeOf({op}).dtype == dtype && region != regions.of({op});
            if (regions[region].dtype == dtype && !isBehindCast) reached.insert(region);
        }
    }
    const std::set<NodeId> own(ops.begin(), ops.end());
    Origins origins;
    for (const std::size_t index : reached) {
        const Region& region = regions[index];
        std::ranges::copy(region.sources, std::back_inserter(origins.sources));
        std::ranges::copy(region.casts, std::back_inserter(origins.casts));
        origins.isFixed |= region.isFixed;
        for (const NodeId op : region.ops) {
            origins.reachesOthers |= !own.contains(op) && !isCast(graph[op]);
            if (dialect.statingAttribute(graph[op], dtype) && regions.of({op}) == index) origins.stating.push_back(op);
        }
    }
    std::ranges::sort(origins.sources);
    std::ranges::sort(origins.casts);
    return origins;
}

std::string sourcesText(const Graph& graph, const std::vector<NodeId>& sources) {
    constexpr std::size_t kNamed = 3;
    std::vector<std::string> parts;
    std::size_t unnamed = 0;
    for (const NodeId id : sources) {
        const bool named = sources.size() <= kNamed || (graph[id].kind == NodeKind::Input && parts.size() < kNamed);
        if (named) parts.push_back(fmt::format("the {} {}", nameOf(graph[id].kind), graph[id].name));
        unnamed += !named;
    }
    if (unnamed > 0)
        parts.push_back(
            fmt::format("{} {}{}", unnamed, parts.empty() ? "" : "other ", unnamed == 1 ? "tensor" : "tensors"));
    return listed(parts);
}

Proposal retyped(const Graph& graph, std::string_view dialect, const Origins& origins, DTypeChange change) {
    constexpr std::size_t kMostLines = 8;
    Proposal proposal{.code = retypingLines(dialect, graph, origins.sources, origins.casts, change.to)};
    for (const NodeId id : origins.sources) {
        proposal.edits.emplace_back(edit::SetType{{id}, {change.to, graph.typeOf({id}).shape}});
        proposal.changes = {change};
    }
    for (const NodeId id : origins.stating) {
        JsonMember attribute = dialectNamed(dialect).statingAttribute(graph[id], change.to).value();
        if (proposal.code.size() < kMostLines)
            proposal.code.push_back(
                fmt::format("# give {} the dtype {}{}", printable(graph[id].name), change.to,
                            graph[id].sourceLine.empty() ? "" : ", at " + printable(graph[id].sourceLine)));
        proposal.edits.emplace_back(edit::SetAttribute{id, std::move(attribute.key), std::move(attribute.value)});
        proposal.changes = {change};
    }
    proposal.reachesWorkingOps = origins.reachesOthers;
    std::size_t dropped = 0;
    for (const NodeId id : origins.casts) {
        proposal.edits.emplace_back(edit::RetargetCast{id, change.to});
        const Value input = graph[id].inputs[0];
        const DType arriving = graph.typeOf(input).dtype;
        // What the old Cast lost already is no new risk.
        proposal.changes.push_back(
            lossOf(arriving, change.to) <= lossOf(change.from, change.to) ? DTypeChange{arriving, change.to} : change);
        dropped += arriving == change.to;
    }

    std::vector<std::string> parts;
    if (!origins.sources.empty())
        parts.push_back(fmt::format("make {} {}", sourcesText(graph, origins.sources), change.to));
    if (!origins.stating.empty())
        parts.push_back(fmt::format("have {} make {}", counted(origins.stating.size(), "op"), change.to));
    if (dropped > 0)
        parts.push_back(fmt::format("stay in {}, dropping {} to {}", change.to, counted(dropped, "Cast"), change.from));
    if (origins.casts.size() > dropped)
        parts.push_back(fmt::format("have {} give {} instead of {}", counted(origins.casts.size() - dropped, "Cast"),
                                    change.to, change.from));
    proposal.title = listed(parts);
    proposal.title[0] = static_cast<char>(std::toupper(proposal.title[0]));
    return proposal;
}

std::set<DType> dtypesOf(const Graph& graph, NodeId op) {
    std::set<DType> dtypes;
    for (const Value input : graph[op].inputs) dtypes.insert(graph.typeOf(input).dtype);
    for (const TensorType& output : graph[op].outputs) dtypes.insert(output.dtype);
    return dtypes;
}

// To be rid of conversions, only the dtypes that the op's kernel runs in are worth a try.
bool isWorthTrying(const Analysis& analysis, const Problem& problem, DType to) {
    if (problem.kind == ProblemKind::NoKernel || problem.kind == ProblemKind::FellBack) return true;
    const Kernel* kernel = analysis.trace(problem.nodes.front()).selectedKernel();
    return isFloat(to) && (!kernel || std::ranges::find(kernel->inputs, to, &Port::dtype) != kernel->inputs.end());
}

}  // namespace

std::vector<Proposal> proposeAtCause(const Analysis& analysis, const Graph& typed, const Problem& problem) {
    constexpr std::size_t kSubstitutes = 4;
    const Readers readers(typed);
    const Regions regions(typed, languageOf(analysis));
    std::vector<Proposal> proposals;
    for (const DType from : dtypesOf(typed, problem.nodes.front())) {
        std::vector<NodeId> ops = problem.nodes;
        std::erase_if(ops, [&](NodeId op) { return !typed.contains(op) || !dtypesOf(typed, op).contains(from); });
        const Origins origins = originsOf(typed, regions, dialectNamed(dialectOf(analysis)), ops, from);
        if (origins.isFixed || (origins.sources.empty() && origins.casts.empty() && origins.stating.empty())) continue;

        std::vector<DType> targets = substitutesFor(from);
        // A float source that became an integer, or the reverse, would be another model.
        std::erase_if(targets, [&](DType to) {
            const auto overflows = [&](NodeId source) { return overflowsIn(typed, {source}, to); };
            return !isWorthTrying(analysis, problem, to) || std::ranges::any_of(origins.sources, overflows) ||
                   isAnyFloat(to) != isAnyFloat(from) || (to == DType::Bool) != (from == DType::Bool);
        });
        targets.resize(std::min(targets.size(), kSubstitutes));
        for (const NodeId cast : origins.sources.empty() ? origins.casts : std::vector<NodeId>()) {
            const DType arriving = typed.typeOf(typed[cast].inputs[0]).dtype;
            // Integers may stay integers only where no op would compute differently for it.
            const auto onlyCompares = [&](Use use) {
                return use.node != NodeId::None &&
                       std::ranges::all_of(typed[use.node].outputs,
                                           [](const TensorType& type) { return type.dtype == DType::Bool; });
            };
            const auto feedsComparisons = [&](NodeId other) {
                return std::ranges::all_of(readers.of(other), onlyCompares);
            };
            if (arriving == from || arriving == DType::Unknown || std::ranges::find(targets, arriving) != targets.end())
                continue;
            if (isFloat(arriving) == isFloat(from) || std::ranges::all_of(origins.casts, feedsComparisons))
                targets.insert(targets.begin(), arriving);
        }
        for (const DType to : targets) proposals.push_back(retyped(typed, dialectOf(analysis), origins, {from, to}));
    }
    return proposals;
}

}  // namespace kernelscope::fixes
