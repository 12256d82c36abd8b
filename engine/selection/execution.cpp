#include "engine/selection/execution.h"

#include <algorithm>
#include <unordered_set>

#include "engine/base/text.h"

namespace kernelscope {
namespace {

constexpr std::uint32_t numberOf(LaunchId id) { return static_cast<std::uint32_t>(id); }
constexpr bool isNode(LaunchId id) { return numberOf(id) < kFirstConversionLaunch; }
constexpr bool isAdded(LaunchId id) { return numberOf(id) >= kFirstAddedLaunch; }
constexpr LaunchId ofConversion(std::uint32_t index) { return static_cast<LaunchId>(kFirstConversionLaunch + index); }

}  // namespace

const Rewrites::Fate* Execution::fateOf(NodeId op) const {
    const auto found = m_selection.rewrites.fates.find(op);
    return found == m_selection.rewrites.fates.end() ? nullptr : &found->second;
}

const Rewrite* Execution::rewriteOf(NodeId op) const {
    const Rewrites::Fate* fate = fateOf(op);
    return fate && fate->rewrite ? &m_selection.rewrites.log[*fate->rewrite] : nullptr;
}

std::vector<LaunchId> Execution::launchesOf(NodeId op) const {
    const Rewrites::Fate* fate = fateOf(op);
    if (!fate) return {static_cast<LaunchId>(op)};
    std::vector<LaunchId> launches = fate->launches;
    std::erase_if(launches, [this](LaunchId id) { return insertionAt(id).conversion != nullptr; });
    return launches;
}

LaunchOutput Execution::follow(Link link) const {
    while (!std::holds_alternative<LaunchOutput>(link)) {
        if (const Use* use = std::get_if<Use>(&link)) {
            if (const auto last = m_selection.lastConversion[m_selection.slotOf(*use)]) return {ofConversion(*last)};
            const Graph& graph = m_selection.graph;
            link = use->node == NodeId::None ? graph.outputs[use->index] : graph[use->node].inputs[use->index];
        }
        const Value value = std::get<Value>(link);
        if (!value.present()) return {};
        const Rewrites::Fate* fate = fateOf(value.node);
        if (!fate) return {static_cast<LaunchId>(value.node), value.output};
        link = value.output < fate->outputs.size() ? fate->outputs[value.output] : Link();
    }
    return std::get<LaunchOutput>(link);
}

Insertion Execution::insertionAt(LaunchId id) const {
    if (isNode(id)) return {};
    if (isAdded(id)) {
        const Rewrites::Added& added = m_selection.rewrites.added[numberOf(id) - kFirstAddedLaunch];
        return added.conversion ? insertionAt(ofConversion(*added.conversion)) : added.insertion;
    }
    const Conversion& conversion = m_selection.conversions[numberOf(id) - kFirstConversionLaunch];
    const bool isRead = conversion.firstReader != NodeId::None;
    return {&conversion, &m_selection.graph, isRead ? conversion.firstReader : conversion.value.node};
}

std::vector<Insertion> Execution::insertionsInside(NodeId op) const {
    std::vector<Insertion> inside;
    if (const Rewrites::Fate* fate = fateOf(op)) {
        for (const LaunchId id : fate->launches) {
            if (const Insertion insertion = insertionAt(id); insertion.conversion) inside.push_back(insertion);
        }
    }
    return inside;
}

std::vector<Insertion> Execution::insertions() const {
    std::vector<Insertion> all;
    all.reserve(m_selection.conversions.size());
    for (std::uint32_t index = 0; index < m_selection.conversions.size(); ++index) {
        all.push_back(insertionAt(ofConversion(index)));
    }
    for (const auto& [op, fate] : m_selection.rewrites.fates) {
        std::ranges::copy(insertionsInside(op), std::back_inserter(all));
    }
    return all;
}

std::vector<const Conversion*> Execution::insertedBefore(Use use) const {
    std::vector<const Conversion*> chain;
    for (auto index = m_selection.lastConversion[m_selection.slotOf(use)]; index; index = chain.back()->previous) {
        chain.push_back(&m_selection.conversions[*index]);
    }
    std::ranges::reverse(chain);
    return chain;
}

const Trace* Execution::traceOf(LaunchId id) const {
    if (isNode(id)) return m_selection.decision(static_cast<NodeId>(id)).trace.get();
    return isAdded(id) ? m_selection.rewrites.added[numberOf(id) - kFirstAddedLaunch].launch.trace.get() : nullptr;
}

const Kernel* Execution::kernelOf(LaunchId id) const {
    const Trace* trace = traceOf(id);
    return trace ? trace->selectedKernel() : nullptr;
}

std::vector<Link> Execution::linksOf(LaunchId id) const {
    if (isAdded(id)) return m_selection.rewrites.added[numberOf(id) - kFirstAddedLaunch].inputs;
    if (const Conversion* conversion = insertionAt(id).conversion) {
        if (conversion->previous) return {LaunchOutput{ofConversion(*conversion->previous)}};
        return {conversion->value};
    }
    const auto op = static_cast<NodeId>(id);
    std::vector<Link> links;
    for (std::uint32_t index = 0; index < m_selection.graph[op].inputs.size(); ++index) {
        links.emplace_back(Use{op, index});
    }
    return links;
}

Launch Execution::operator[](LaunchId id) const {
    const Graph& graph = m_selection.graph;
    Launch launch;
    if (isAdded(id)) {
        launch = m_selection.rewrites.added[numberOf(id) - kFirstAddedLaunch].launch;
    } else if (const Conversion* conversion = insertionAt(id).conversion) {
        launch.op = conversion->step.op;
        launch.name = fmt::format("{}/{}#{}", graph[conversion->value.node].name, launch.op,
                                  numberOf(id) - kFirstConversionLaunch);
    } else {
        const auto op = static_cast<NodeId>(id);
        launch = {
            .name = graph[op].name, .op = graph[op].op, .standsFor = {op}, .trace = m_selection.decision(op).trace};
        if (const Kernel* kernel = kernelOf(id)) launch.backend = kernel->backend;
        if (!recordedBy().empty() && graph[op].recorded) launch.backend = graph[op].recorded->backend;
    }
    for (const Link& link : linksOf(id)) launch.inputs.push_back(follow(link));
    return launch;
}

std::vector<LaunchId> Execution::launches() const {
    std::vector<LaunchId> order;
    if (m_selection.rewrites.isWhole) {
        for (std::uint32_t index = 0; index < m_selection.rewrites.added.size(); ++index)
            order.push_back(static_cast<LaunchId>(kFirstAddedLaunch + index));
        return order;
    }
    std::unordered_set<LaunchId> seen;
    const auto addWithFeeders = [&](LaunchId last) {
        // Each launch is met twice: first to put its feeders above it, then to take its turn.
        std::vector<std::pair<LaunchId, bool>> stack{{last, false}};
        while (!stack.empty()) {
            const auto [id, isFed] = stack.back();
            stack.pop_back();
            if (isFed) order.push_back(id);
            const bool isSource = isNode(id) && m_selection.graph[static_cast<NodeId>(id)].isSource();
            if (isFed || id == LaunchId::None || isSource || !seen.insert(id).second) continue;
            stack.emplace_back(id, true);
            const std::vector<Link> links = linksOf(id);
            for (std::size_t index = links.size(); index-- > 0;) stack.emplace_back(follow(links[index]).launch, false);
        }
    };
    for (const NodeId op : m_selection.order) {
        const Rewrites::Fate* fate = fateOf(op);
        std::ranges::for_each(fate ? fate->launches : launchesOf(op), addWithFeeders);
    }
    for (std::uint32_t index = 0; index < m_selection.conversions.size(); ++index) addWithFeeders(ofConversion(index));
    return order;
}

}  // namespace kernelscope
