#include "engine/analysis/value_histories.h"

#include <algorithm>

#include "engine/selection/traffic.h"

namespace kernelscope {
namespace {

std::uint64_t keyOf(Port port) {
    return std::uint64_t{static_cast<std::uint32_t>(port.dtype)} << 32U | port.format.id();
}

}  // namespace

ValueHistories::ValueHistories(const Analysis& analysis, const Setting& setting)
    : m_analysis(analysis), m_setting(setting) {
    for (const Placement& placement : analysis.placements) m_placedBy[placement.source] = placement.by;
}

ValueHistories::Id ValueHistories::ofSource(NodeId source) {
    const bool waits = m_placedBy.contains(source);
    return intern(
        {{source}, waits ? m_analysis.graph[source].device.value_or(Port()) : m_analysis.state({source}), !waits});
}

ValueHistories::Id ValueHistories::ofOutput(Value value, Port port) {
    // The search asks for the same few again and again, right after it made them.
    constexpr std::size_t kRecent = 32;
    for (std::size_t index = m_histories.size() - std::min(m_histories.size(), kRecent); index < m_histories.size();
         ++index) {
        const History& history = m_histories[index];
        if (history.value == value && history.state == port && history.wants.empty()) return index;
    }
    return intern({value, port});
}

std::int64_t ValueHistories::read(Id& history, Use reader, Port port) {
    std::vector<Move>& moves = m_moves[history];
    if (!moves.empty() && moves.back().reader.node != reader.node) moves.clear();
    auto move =
        std::ranges::find_if(moves, [&](const Move& known) { return known.reader == reader && known.port == port; });
    if (move == moves.end()) {
        History next = m_histories[history];
        if (!next.settled && (next.wants.empty() || m_placedBy.at(next.value.node) == reader)) {
            next.state = m_analysis.policy->placed(m_analysis.graph[next.value.node], port, m_setting);
            next.settled = m_placedBy.at(next.value.node) == reader;
        }
        if (std::ranges::find(next.wants, port) == next.wants.end()) next.wants.push_back(port);
        if (next.settled)
            std::erase_if(next.wants, [&](Port want) { return price({next.value, next.state, true, {want}}) == 0; });
        std::ranges::sort(next.wants, {}, keyOf);
        move = moves.insert(moves.end(), {reader, port, intern(std::move(next))});
    }
    const std::int64_t before = m_histories[history].bytes;
    history = move->to;
    return m_histories[history].bytes - before;
}

ValueHistories::Id ValueHistories::intern(History history) {
    std::vector<std::uint64_t> key{m_analysis.slotOf(history.value), keyOf(history.state), history.settled};
    for (const Port want : history.wants) key.push_back(keyOf(want));
    const auto [entry, isNew] = m_ids.try_emplace(std::move(key), m_histories.size());
    if (isNew) {
        history.bytes = history.settled ? price(history) : 0;
        m_histories.push_back(std::move(history));
        m_moves.emplace_back();
    }
    return entry->second;
}

std::int64_t ValueHistories::price(const History& history) const {
    const TensorType& type = m_analysis.graph.typeOf(history.value);
    std::vector<std::vector<ConversionStep>> routes;
    std::int64_t bytes = 0;
    for (const Port want : history.wants) {
        const auto route =
            m_analysis.policy->convert({type, m_analysis.graph[history.value.node].kind, history.state, want});
        std::ptrdiff_t shared = 0;
        for (const auto& other : routes)
            shared = std::max(shared, std::ranges::mismatch(route, other).in1 - route.begin());
        for (const ConversionStep& step : std::span(route).subspan(shared))
            bytes += bytesMovedBy(step, type.shape, *m_analysis.policy).value_or(1);
        routes.push_back(route);
    }
    return bytes;
}

}  // namespace kernelscope
