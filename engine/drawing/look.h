#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/drawing/colouring.h"
#include "engine/drawing/scene.h"

namespace kernelscope {

/// What is lit. The three kinds are independent; `Cause` also dims all else.
enum class Light : std::uint8_t { Hover, Cause, Changed };

class NodeSet {
public:
    NodeSet() = default;
    explicit NodeSet(std::span<const NodeId> nodes);
    bool contains(NodeId node) const { return indexOf(node) < m_members.size() && m_members[indexOf(node)]; }
    bool empty() const { return m_members.empty(); }

private:
    std::vector<bool> m_members;
};

/// What the user has singled out, in the graph's terms. It may name nodes that are gone.
struct Emphasis {
    struct Lit {
        NodeSet nodes;
        std::vector<Use> edges;
    };
    NodeId selected = NodeId::None;
    std::optional<Use> pointedEdge;
    std::optional<NodeSet> hits;
    std::array<Lit, 3> lights;  ///< by `Light`
    std::unordered_map<NodeId, std::string> captions;
    std::optional<std::size_t> decided;  ///< the stepper's position
    bool conversions = true, edgeLabels = false;
};

struct CardLook {
    Colour fill;  ///< invisible where the outcome decides
    bool dimmed = false, undecided = false, lit = false, besideSelected = false;
    std::uint32_t hits = 0;
    std::uint8_t litChips = 0;  ///< a bit for each
    std::string caption, number;
};

struct WireLook {
    bool dimmed = false, undecided = false, lit = false, besideSelected = false;
};

/// The same in a scene's terms: a fold stands for what is inside it.
struct Look {
    const Palette* palette = nullptr;
    std::vector<CardLook> cards;
    std::vector<WireLook> wires;
    bool conversions = true, edgeLabels = false;
};

Look lookOf(const Scene& scene, const Emphasis& emphasis, const Colouring& colouring, const Palette& palette);

}  // namespace kernelscope
