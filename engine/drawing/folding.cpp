#include "engine/drawing/folding.h"

#include <algorithm>

namespace kernelscope {

Folding::Folding(std::shared_ptr<const Hierarchy> hierarchy)
    : m_hierarchy(std::move(hierarchy)), m_open(m_hierarchy->groups.size(), true) {
    if (!m_hierarchy->isSmall()) foldAll();
}

Folding::Folding(std::shared_ptr<const Hierarchy> hierarchy, const Folding& earlier) : Folding(std::move(hierarchy)) {
    const Hierarchy& before = *earlier.m_hierarchy;
    for (std::uint32_t index = 1; index < m_open.size(); ++index) {
        const Group& group = m_hierarchy->groups[index];
        const std::uint32_t unit = before.unitOf(m_hierarchy->units[(group.begin + group.end) / 2].node);
        if (unit == kNoIndex) continue;
        // The same group, or else the innermost that held this one's middle.
        std::uint32_t old = before.units[unit].group;
        while (before.groups[old].depth > group.depth) old = before.groups[old].parent;
        m_open[index] = earlier.m_open[old];
    }
}

void Folding::setOpen(std::uint32_t group, bool open) {
    m_open[group] = open || group == 0;
    for (; open && group != 0; group = m_hierarchy->groups[group].parent) m_open[group] = true;
}

void Folding::setScopeOpen(std::string_view scope, bool open) {
    const auto reaches = [scope](std::string_view other) {
        return other.starts_with(scope) && (other.size() == scope.size() || other[scope.size()] == '/');
    };
    for (std::uint32_t index = 1; index < m_open.size(); ++index) {
        const Group& group = m_hierarchy->groups[index];
        if (reaches(group.scope) && !reaches(m_hierarchy->groups[group.parent].scope)) setOpen(index, open);
    }
}

void Folding::showWithNeighbours(std::uint32_t unit) {
    constexpr std::size_t kMostEachWay = 4;
    constexpr std::uint32_t kNear = 200;
    show(unit);
    for (const Side side : {Side::Input, Side::Output}) {
        std::vector<std::uint32_t> others = m_hierarchy->neighbours(unit, side);
        std::erase_if(others,
                      [unit](std::uint32_t other) { return std::max(unit, other) - std::min(unit, other) > kNear; });
        others.resize(std::min(others.size(), kMostEachWay));
        for (const std::uint32_t other : others) show(other);
    }
}

void Folding::showStart() {
    const std::vector<Unit>& units = m_hierarchy->units;
    const auto first = std::find_if(units.begin(), units.end(), [this](const Unit& unit) {
        return !m_hierarchy->analysis->graph[unit.node].isSource();
    });
    if (first != units.end()) setOpen(first->group, true);
}

void Folding::unfoldAround(std::uint32_t unit, std::size_t count) {
    const std::size_t total = m_hierarchy->units.size();
    const std::size_t end = std::min(total, std::max(count, unit + count / 2));
    const std::size_t begin = end - std::min(end, count);
    for (std::uint32_t index = 1; index < m_open.size(); ++index) {
        m_open[index] = m_hierarchy->groups[index].begin < end && m_hierarchy->groups[index].end > begin;
    }
}

void Folding::foldAll() {
    // A scope that is nearly the whole graph would leave one card and nothing to see.
    for (std::uint32_t index = 0; index < m_open.size(); ++index) {
        const Group& group = m_hierarchy->groups[index];
        m_open[index] = index == 0 || (group.end - group.begin) * 10 > m_hierarchy->units.size() * 8;
    }
}

}  // namespace kernelscope
