#include "engine/analysis/costs.h"

#include <algorithm>
#include <map>

#include "engine/base/limits.h"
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
            if (cost.microseconds) sum.microseconds = sum.microseconds.value_or(0) + *cost.microseconds;
            const std::size_t depth = sum.depth;
            slash = name.find('/', slash + 1);
            if (slash == std::string_view::npos || depth == limits::kNesting) return;
            const auto [child, isNew] = m_scopes[scope].children.try_emplace(name.substr(0, slash), m_scopes.size());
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
        std::map<std::string_view, std::size_t> children;
    };
    std::vector<Scope> m_scopes{1};
};

std::int64_t paddingOf(const Analysis& analysis, Value value) {
    const Shape& shape = analysis.graph.typeOf(value).shape;
    const Port state = analysis.state(value);
    const auto padded = deviceBytes(shape, state, *analysis.policy);
    return padded ? *padded - *bytesOf(state.dtype, shape) : 0;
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
    for (const Conversion& conversion : analysis.conversions) {
        if (conversion.step.kind == ConversionKind::Helper) continue;
        ScopeCost& cost =
            own[indexOf(conversion.firstReader != NodeId::None ? conversion.firstReader : conversion.value.node)];
        ++cost.conversions;
        cost.convertedBytes += conversion.bytes.value_or(0);
    }
    for (const NodeId source : graph.sources())
        own[indexOf(payerOf(source))].paddingBytes += paddingOf(analysis, {source});

    ScopeTree tree;
    const Profile* profile = analysis.document->profile.get();
    for (const NodeId op : graph.ops()) {
        ScopeCost& cost = own[indexOf(op)];
        cost.ops = 1;
        for (std::uint32_t output = 0; output < graph[op].outputs.size(); ++output)
            cost.paddingBytes += paddingOf(analysis, {op, output});
        if (profile && profile->microseconds.contains(graph[op].name))
            cost.microseconds = profile->microseconds.at(graph[op].name);
        tree.add(graph[op].name, cost);
    }
    for (const NodeId source : graph.sources()) tree.add({}, own[indexOf(source)]);
    std::vector<ScopeCost> costs;
    tree.flatten(0, costs);
    return costs;
}

}  // namespace kernelscope
