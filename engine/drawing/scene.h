#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/drawing/folding.h"
#include "engine/drawing/geometry.h"
#include "engine/drawing/layouter.h"

namespace kernelscope {

/// A weight or a constant, on the card that reads it.
struct Chip {
    Rect rect;
    NodeId source = NodeId::None;
    Use use;
    std::string text;
    std::vector<std::uint32_t> conversions;
};

enum class CardKind : std::uint8_t { Op, Source, Output, Fold, StubIn, StubOut };

/// Its texts are printable and cut to fit.
struct Card {
    CardKind kind = CardKind::Op;
    Rect rect;
    std::uint32_t unit = 0;          ///< a fold's first; for a stub, the one at its own end of the edge
    std::uint32_t group = kNoIndex;  ///< of a fold
    std::string title, name, detail, badge;
    Status status = Status::Exact;  ///< a fold's worst
    bool fellBack = false, assumed = false, differs = false, warned = false;
    std::vector<Chip> chips;
    std::vector<std::uint32_t> edges;  ///< of a stub

    bool isStub() const { return kind >= CardKind::StubIn; }
};

/// Around an open group.
struct Frame {
    Rect rect;
    std::uint32_t group = 0;
    std::string title;
    Rect header;  ///< where the title is
};

/// The stretch of some edges that lies in one group. It starts and ends where the next stretches do.
struct Wire {
    std::vector<Point> points;  ///< downward; the line is upright at each
    Rect bounds;
    std::vector<std::uint32_t> edges;
    bool arrives = false;  ///< at a card
    Rect label;            ///< around its pills, or a point
    bool labelLeft = false;
    std::optional<std::int64_t> convertedBytes;  ///< set if it has conversions
};

struct Pill {
    Rect rect;
    std::string text;
    std::uint32_t conversion = 0, wire = 0;
    Use use;
};

/// The open part of a hierarchy, laid out. It never changes once built.
struct Scene {
    std::shared_ptr<const Hierarchy> hierarchy;
    Rect bounds;
    std::vector<Frame> frames;  ///< outer before inner
    std::vector<Card> cards;    ///< in the order of their units, the stubs last
    std::vector<Wire> wires;
    std::vector<Pill> pills;

    const Analysis& analysis() const { return *hierarchy->analysis; }
    /// The unit's card, or the fold that hides it.
    std::uint32_t cardOf(std::uint32_t unit) const;
    /// The open group that the card lies in.
    std::uint32_t groupAround(const Card& card) const {
        return card.kind == CardKind::Fold ? hierarchy->groups[card.group].parent : hierarchy->units[card.unit].group;
    }
    /// The node that a click on the card selects; None for a fold or a stub.
    NodeId nodeOf(const Card& card) const;
    /// The node's card, pill or first chip; nothing while it is folded away.
    std::optional<Rect> rectOf(NodeId node) const;
    /// The group's frame, fold, or all its cards; nothing while it is folded away.
    std::optional<Rect> rectOfGroup(std::uint32_t group) const;
};

Scene buildScene(const Folding& folding, Layouter& layouter, Progress& progress);

}  // namespace kernelscope
