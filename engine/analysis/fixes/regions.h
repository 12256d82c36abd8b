#pragma once

#include <map>
#include <vector>

#include "engine/ops/inference.h"

namespace kernelscope::fixes {

/// Values that must have one dtype, and so can only change together. An operand whose dtype the op fixes is not tied to
/// the others, and no tie crosses a Cast.
struct Region {
    DType dtype = DType::Unknown;
    std::vector<NodeId> sources, casts;  ///< where the dtype comes from
    std::vector<NodeId> ops;             ///< all that read or give one of the values
    bool isFixed = false;                ///< some op takes nothing else
    bool crossesSubgraphs = false;
};

class Regions {
public:
    Regions(const Graph& typed, const OpLanguage& language);

    /// Those at the op's ports, each once.
    std::vector<std::size_t> around(NodeId op) const;
    std::size_t of(Value value) const { return m_regionOf[slotOf(value)]; }
    const Region& operator[](std::size_t index) const { return m_regions[index]; }

private:
    std::size_t slotOf(Value value) const { return m_firstSlot[indexOf(value.node)] + value.output; }
    std::vector<Value> portsOf(NodeId op) const;
    std::size_t rootOf(std::size_t slot);
    void tie(Value left, Value right);
    void tiePorts(NodeId op, const OpLanguage& language, std::vector<Value>& fixed);
    void tieSubgraphs(std::vector<Value>& crossing);

    const Graph& m_graph;
    std::vector<std::size_t> m_firstSlot;
    std::vector<std::size_t> m_regionOf;  // by slot; while tying, a slot nearer to the root
    std::vector<Region> m_regions;
};

}  // namespace kernelscope::fixes
