#include "app/gui/workspace/node_focus.h"

#include <algorithm>
#include <utility>

#include "engine/analysis/search.h"

namespace kernelscope {

void NodeFocus::follow(std::shared_ptr<const Analysis> analysis, std::optional<NodeId> first) {
    m_analysis = std::move(analysis);
    m_conversion.reset();
    m_hits.reset();
    if (first) {
        m_node = *first;
        m_visited.assign(m_node == NodeId::None ? 0 : 1, m_node);
        m_position = m_visited.size();
    }
    if (!m_analysis || !m_analysis->graph.contains(m_node)) m_node = NodeId::None;
    std::erase_if(m_nodes, [this](NodeId node) { return !m_analysis || !m_analysis->graph.contains(node); });
    if (first || m_nodes.size() < 2) m_nodes.assign(m_node == NodeId::None ? 0 : 1, m_node);
    if (m_node == NodeId::None && !m_nodes.empty()) m_node = m_nodes.front();
    m_searchJob.cancel();
    if (!m_query.trimmed().isEmpty()) startSearch();
}

void NodeFocus::select(NodeId node, Move move) {
    if (!m_analysis || !m_analysis->graph.contains(node)) node = NodeId::None;
    if (node != NodeId::None && (m_position == 0 || m_visited[m_position - 1] != node)) {
        m_visited.resize(m_position++);
        m_visited.push_back(node);
    }
    show(node, std::nullopt, move);
}

void NodeFocus::selectMany(std::vector<NodeId> nodes) {
    std::ranges::sort(nodes);
    nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    std::erase_if(nodes, [this](NodeId node) { return !m_analysis || !m_analysis->graph.contains(node); });
    if (nodes.size() < 2) return select(nodes.empty() ? NodeId::None : nodes.front(), Move::Stay);
    if (!std::ranges::binary_search(nodes, m_node)) m_node = nodes.front();
    m_nodes = std::move(nodes);
    m_conversion.reset();
    emit changed();
}

void NodeFocus::selectConversion(std::uint32_t conversion, Move move) {
    if (!m_analysis || conversion >= m_analysis->conversions.size()) return;
    const Conversion& chosen = m_analysis->conversions[conversion];
    show(chosen.firstReader == NodeId::None ? chosen.value.node : chosen.firstReader, conversion, move);
}

void NodeFocus::show(NodeId node, std::optional<std::uint32_t> conversion, Move move) {
    if (node != m_node || conversion != m_conversion || m_nodes.size() > 1) {
        m_nodes.assign(node == NodeId::None ? 0 : 1, node);
        m_node = node;
        m_conversion = conversion;
        emit changed();
    }
    if (move == Move::Stay || node == NodeId::None) return;
    if (conversion) {
        emit conversionRevealRequested(*conversion);
    } else {
        emit revealRequested(node);
    }
}

void NodeFocus::travel(int direction) {
    if (!m_analysis) return;
    for (auto index = static_cast<std::ptrdiff_t>(m_position) - 1 + std::max(direction, 0);
         index >= 0 && index < std::ssize(m_visited); index += direction) {
        const NodeId node = m_visited[index];
        if (!m_analysis->graph.contains(node) || (node == m_node && !m_conversion)) continue;
        m_position = index + 1;
        return show(node, std::nullopt, Move::Reveal);
    }
}

void NodeFocus::search(const QString& query) {
    if (query == m_query) return;
    m_query = query;
    m_pendingStep = 0;
    emit queryChanged();
    if (!query.trimmed().isEmpty()) return startSearch();
    m_searchJob.cancel();
    m_hits.reset();
    emit hitsChanged();
}

void NodeFocus::startSearch() {
    if (!m_analysis) return;
    m_searchJob.start(
        [analysis = m_analysis, query = m_query.toStdString()](Progress& progress) {
            progress.step("Searching");
            return searchNodes(*analysis, query);
        },
        [this](std::vector<NodeId> found) {
            m_hits = std::make_shared<const std::vector<NodeId>>(std::move(found));
            emit hitsChanged();
            if (m_pendingStep != 0) stepThroughHits(std::exchange(m_pendingStep, 0));
        });
}

void NodeFocus::stepThroughHits(int direction) {
    if (m_searchJob.running()) {
        m_pendingStep = direction;
    } else if (m_hits && !m_hits->empty()) {
        const auto count = std::ssize(*m_hits), at = std::ranges::find(*m_hits, m_node) - m_hits->begin();
        select((*m_hits)[at == count ? (direction > 0 ? 0 : count - 1) : (at + direction + count) % count]);
    }
}

}  // namespace kernelscope
