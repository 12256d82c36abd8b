#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "engine/drawing/hierarchy.h"

namespace kernelscope {

/// Which groups of a hierarchy are open. A group inside a folded one remembers its own state.
class Folding {
public:
    /// A small graph starts unfolded; a large one shows its top scopes.
    explicit Folding(std::shared_ptr<const Hierarchy> hierarchy);
    /// Keeps what it can of the folds of an earlier state of the same graph.
    Folding(std::shared_ptr<const Hierarchy> hierarchy, const Folding& earlier);

    const std::shared_ptr<const Hierarchy>& hierarchy() const { return m_hierarchy; }
    bool isOpen(std::uint32_t group) const { return m_open[group]; }

    /// Opening opens the parents too. The whole graph never folds.
    void setOpen(std::uint32_t group, bool open);
    void setScopeOpen(std::string_view scope, bool open);
    /// Opens what hides the unit.
    void show(std::uint32_t unit) { setOpen(m_hierarchy->units[unit].group, true); }
    /// The same for its nearest neighbours too.
    void showWithNeighbours(std::uint32_t unit);
    /// Opens what hides the first op, so that a graph without problems shows more than folds.
    void showStart();
    /// Opens all that holds one of `count` consecutive units around this one.
    void unfoldAround(std::uint32_t unit, std::size_t count);
    void foldAll();

private:
    std::shared_ptr<const Hierarchy> m_hierarchy;
    std::vector<bool> m_open;
};

}  // namespace kernelscope
