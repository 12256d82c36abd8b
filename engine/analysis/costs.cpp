#include "engine/analysis/costs.h"

#include <algorithm>
#include <map>
#include <set>

#include "engine/base/limits.h"
#include "engine/selection/execution.h"
#include "engine/selection/traffic.h"

namespace kernelscope {
namespace {

class ScopeTree {
public:
    void add(std::string_view name, const ScopeCost& cost) {
        std::size_t scope = 0;
        for (std::size_t slash = 0;;) {
            ScopeCost& sum = m_scopes[scope].cost;
            sum.ops += cost.ops;
            sum.conversions += cost.conversions;
            sum.convertedBytes += cost.convertedBytes;
            sum.paddingBytes += cost.paddingBytes;
            sum.someUnsized |= cost.someUnsized;
            sum.somePaddingUnsized |= cost.somePaddingUnsized;
            if (cost.microseconds) sum.microseconds = sum.microseconds.value_or(0) + *cost.microseconds;
            const std::size_t depth = sum.depth;
            slash = name.find('/', slash + 1);
            if (slash == std::string_view::npos || depth == limits::kNesting) return;
            const auto [child, isNew] =
                m_scopes[scope].children.try_emplace(std::string(name.substr(0, slash)), m_scopes.size());
            scope = child->second;
            if (isNew) m_scopes.push_back({{.scope = std::string(name.substr(0, slash)), .depth = depth + 1}});
        }
    }

    void flatten(std::size_t scope, std::vector<ScopeCost>& out) const {
        out.push_back(m_scopes[scope].cost);
        std::vector<std::size_t> children;
        for (const auto& [name, child] : m_scopes[scope].children) children.push_back(child);
        std::ranges::sort(children, {}, [this](std::size_t child) {
            const ScopeCost& cost = m_scopes[child].cost;
            return std::tuple(-cost.microseconds.value_or(0), -cost.convertedBytes, child);
        });
        for (const std::size_t child : children) flatten(child, out);
    }

private:
    struct Scope {
        ScopeCost cost;
        std::map<std::string, std::size_t, std::less<>> children;
    };
    std::vector<Scope> m_scopes{1};
};

/// A node of a loop or a branch lies in its owner's scope, whatever its own name says.
std::string scopedName(const Graph& graph, NodeId op) {
    std::string name = graph[op].name;
    for (std::size_t depth = 0; graph[op].subgraph != 0 && depth < limits::kNesting; ++depth) {
        const Subgraph& subgraph = graph.subgraphs[graph[op].subgraph - 1];
        if (!graph.contains(subgraph.owner)) break;
        op = subgraph.owner;
        const std::string owner = graph[op].name + "/";
        if (name.starts_with(owner)) continue;
        const std::string scope = subgraph.name.starts_with(owner) ? subgraph.name : owner + subgraph.name;
        name.insert(0, name.starts_with('/') ? scope : scope + "/");
    }
    return name;
}

void addPadding(const Analysis& analysis, Value value, ScopeCost& cost) {
    const Shape& shape = analysis.graph.typeOf(value).shape;
    const Port state = analysis.state(value);
    const auto padded = deviceBytes(shape, state, *analysis.policy);
    cost.paddingBytes += padded ? *padded - *bytesOf(state.dtype, shape) : 0;
    cost.somePaddingUnsized |= !padded && state.format != kDefaultFormat;
}

}  // namespace

std::vector<ScopeCost> costsByScope(const Analysis& analysis) {
    const Graph& graph = analysis.graph;
    // A source's costs go to its first reader, since weights are often named outside the scopes of their ops.
    const auto payerOf = [&](NodeId node) {
        const auto readers = analysis.readers.of(node);
        return graph[node].isSource() && !readers.empty() && readers[0].node != NodeId::None ? readers[0].node : node;
    };
    std::vector<ScopeCost> own(graph.idLimit());
    for (const auto& [conversion, within, owner] : Execution(analysis).insertions()) {
        if (conversion->step.kind == ConversionKind::Helper) continue;
        ScopeCost& cost = own[indexOf(owner)];
        ++cost.conversions;
        cost.convertedBytes += conversion->bytes.value_or(0);
        cost.someUnsized |= !conversion->bytes;
    }
    for (const NodeId source : graph.sources()) addPadding(analysis, {source}, own[indexOf(payerOf(source))]);

    std::set<NodeId> owners;
    for (const Subgraph& subgraph : graph.subgraphs) owners.insert(subgraph.owner);
    ScopeTree tree;
    const Profile* profile = analysis.profile.get();
    for (const NodeId op : graph.ops()) {
        ScopeCost& cost = own[indexOf(op)];
        cost.ops = 1;
        for (std::uint32_t output = 0; output < graph[op].outputs.size(); ++output)
            addPadding(analysis, {op, output}, cost);
        if (profile && profile->microseconds.contains(graph[op].name))
            cost.microseconds = profile->microseconds.at(graph[op].name);
        // A loop's own time counts in the scope that holds its body.
        tree.add(scopedName(graph, op) + (owners.contains(op) ? "/" : ""), cost);
    }
    for (const NodeId source : graph.sources()) tree.add({}, own[indexOf(source)]);
    std::vector<ScopeCost> costs;
    tree.flatten(0, costs);
    return costs;
}

}  // namespace kernelscope
