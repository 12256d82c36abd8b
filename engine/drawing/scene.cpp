#include "engine/drawing/scene.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "engine/drawing/arrangement.h"
#include "engine/drawing/cards.h"
#include "engine/drawing/picture.h"

namespace kernelscope {
namespace {

using Role = Piece::Role;
/// A producer's unit and output.
using ValueKey = std::pair<std::uint32_t, std::uint32_t>;

constexpr double kFramePadding = 16, kFrameHeader = 24;
constexpr std::size_t kMostInputStubs = 6;

/// An open group, laid out with its corner at the origin.
struct Block {
    std::uint32_t group = 0;
    bool framed = false;
    double width = 0, height = 0;
    Point inset;  // of the arrangement
    Piece piece;
    Arrangement arrangement;
    std::vector<std::pair<std::uint32_t, Card>> cards;  // with their boxes
    std::vector<Block> blocks;
    std::uint32_t box = 0;  // in the block around it
    std::vector<std::vector<std::uint32_t>> edgesByLink;
    std::map<ValueKey, std::uint32_t> entries, exits;  // their boxes

    int offsetOf(std::uint32_t port) const {
        return std::lround(inset.x + arrangement.boxes[port].centre().x - width / 2);
    }
};

/// Recurses no deeper than groups nest.
class BlockBuilder {
public:
    BlockBuilder(const Folding& folding, std::uint32_t group, Layouter& layouter, Progress& progress)
        : m_folding(folding),
          m_hierarchy(*folding.hierarchy()),
          m_group(m_hierarchy.groups[group]),
          m_layouter(layouter),
          m_progress(progress),
          m_block{.group = group, .framed = group != 0 && (m_group.part == 0 || !m_hierarchy.isSmall())},
          m_members(m_group.members.size()) {}

    Block build() && {
        m_progress.step("Laying out", m_group.begin, m_hierarchy.units.size());
        // Edges in the order of their ends, so that equal blocks make equal pieces.
        std::vector<std::uint32_t> edges = m_group.edges;
        std::stable_sort(edges.begin(), edges.end(), [this](std::uint32_t left, std::uint32_t right) {
            return std::pair(edge(left).to, edge(left).use.index) < std::pair(edge(right).to, edge(right).use.index);
        });
        for (const std::uint32_t index : edges) noteEnds(index);
        for (std::size_t member = 0; member < m_members.size(); ++member) addMember(member);
        for (const std::uint32_t index : edges) {
            if (edge(index).joined) addLink(index);
        }
        m_block.arrangement = arrange(m_block.piece, m_layouter, m_progress);
        measure();
        return std::move(m_block);
    }

private:
    struct Place {
        std::uint32_t box = 0, block = kNoIndex;
        bool fed = false, read = false;
        std::vector<std::uint32_t> stubsIn, stubsOut;
    };

    const UnitEdge& edge(std::uint32_t index) const { return m_hierarchy.edges[index]; }
    Place& placeOf(std::uint32_t unit) { return m_members[m_group.memberAt(unit)]; }

    std::uint32_t addBox(Piece::Box box) {
        m_block.piece.boxes.push_back(box);
        return m_block.piece.boxes.size() - 1;
    }
    std::uint32_t addCard(Card card) {
        const std::uint32_t box = addBox({Role::Card, static_cast<int>(card.rect.width), card.rect.height});
        m_block.cards.emplace_back(box, std::move(card));
        return box;
    }
    void link(Piece::Link link, std::vector<std::uint32_t> edges) {
        m_block.piece.links.push_back(link);
        m_block.edgesByLink.push_back(std::move(edges));
    }

    void noteEnds(std::uint32_t index) {
        const UnitEdge& ends = edge(index);
        if (!ends.joined) {
            if (m_hierarchy.units[ends.to].group == m_block.group) placeOf(ends.to).stubsIn.push_back(index);
            if (m_hierarchy.units[ends.from].group == m_block.group) placeOf(ends.from).stubsOut.push_back(index);
            return;
        }
        if (m_group.holds(ends.to)) placeOf(ends.to).fed = true;
        if (m_group.holds(ends.from)) {
            placeOf(ends.from).read = true;
        } else if (!m_block.entries.contains({ends.from, ends.output})) {
            m_block.entries[{ends.from, ends.output}] = addBox({Role::Entry});
        }
    }

    void addMember(std::size_t index) {
        const Member member = m_group.members[index];
        Place& place = m_members[index];
        if (member.group != kNoIndex && m_folding.isOpen(member.group)) {
            Block inner = BlockBuilder(m_folding, member.group, m_layouter, m_progress).build();
            place.box = addBox({Role::Frame, static_cast<int>(inner.width), inner.height});
            place.block = m_block.blocks.size();
            inner.box = place.box;
            m_block.blocks.push_back(std::move(inner));
            return;
        }
        if (member.group != kNoIndex) {
            // One stub keeps a fold from seeming to stand alone.
            const Group& folded = m_hierarchy.groups[member.group];
            if (!place.fed && folded.stubIn != kNoIndex) place.stubsIn = {folded.stubIn};
            if (!place.read && folded.stubOut != kNoIndex) place.stubsOut = {folded.stubOut};
        }
        std::vector<std::vector<std::uint32_t>> stubs;
        for (const std::uint32_t stub : place.stubsIn) {
            if (stubs.size() < kMostInputStubs) stubs.emplace_back();
            stubs.back().push_back(stub);
        }
        const std::uint32_t firstStub = m_block.piece.boxes.size();
        for (const auto& edges : stubs) addCard(stubCard(m_hierarchy, CardKind::StubIn, edges));
        place.box = addCard(member.group == kNoIndex ? unitCard(m_hierarchy, member.unit)
                                                     : foldCard(m_hierarchy, member.group));
        for (std::uint32_t stub = 0; stub < stubs.size(); ++stub) link({firstStub + stub, place.box}, stubs[stub]);
        if (!place.stubsOut.empty()) {
            link({place.box, addCard(stubCard(m_hierarchy, CardKind::StubOut, place.stubsOut))}, place.stubsOut);
        }
    }

    void addLink(std::uint32_t index) {
        const UnitEdge& ends = edge(index);
        const ValueKey value{ends.from, ends.output};
        Piece::Link wanted;
        if (m_group.holds(ends.from)) {
            const Place& place = placeOf(ends.from);
            wanted.from = place.box;
            if (place.block != kNoIndex) {
                const Block& inner = m_block.blocks[place.block];
                wanted.fromOffset = inner.offsetOf(inner.exits.at(value));
            }
        } else {
            wanted.from = m_block.entries.at(value);
        }
        if (m_group.holds(ends.to)) {
            const Place& place = placeOf(ends.to);
            wanted.to = place.box;
            if (place.block != kNoIndex) {
                const Block& inner = m_block.blocks[place.block];
                wanted.toOffset = inner.offsetOf(inner.entries.at(value));
            }
        } else {
            if (!m_block.exits.contains(value)) m_block.exits[value] = addBox({Role::Exit});
            wanted.to = m_block.exits[value];
        }
        // Each input of a card has its own line; other edges that go the same way share one.
        const std::uint32_t own = m_hierarchy.units[ends.to].group == m_block.group ? index : kNoIndex;
        const auto [known, isNew] = m_links.try_emplace(
            {wanted.from, wanted.to, wanted.fromOffset, wanted.toOffset, own}, m_block.piece.links.size());
        if (isNew) link(wanted, {});
        m_block.edgesByLink[known->second].push_back(index);
    }

    void measure() {
        const Arrangement& inside = m_block.arrangement;
        if (m_block.framed)
            m_block.inset = {kFramePadding, m_block.entries.empty() ? kFrameHeader + 8 : kFrameHeader - 4};
        const double below = m_block.framed && m_block.exits.empty() ? kFramePadding : 0;
        m_block.width = std::ceil((inside.width + 2 * m_block.inset.x) / (2 * kLayoutGrid)) * 2 * kLayoutGrid;
        m_block.height = m_block.inset.y + inside.height + below;
    }

    const Folding& m_folding;
    const Hierarchy& m_hierarchy;
    const Group& m_group;
    Layouter& m_layouter;
    Progress& m_progress;
    Block m_block;
    std::vector<Place> m_members;
    std::map<std::tuple<std::uint32_t, std::uint32_t, int, int, std::uint32_t>, std::size_t> m_links;
};

void addFrame(Scene& scene, const Block& block, Point corner) {
    Frame frame{.rect = {corner.x, corner.y, block.width, block.height}, .group = block.group};
    frame.title = fitted(scene.hierarchy->labelOf(block.group), block.width - 40, kTextSize, Face::Bold);
    frame.header = {corner.x + 4, corner.y + 3, textWidth(frame.title, kTextSize, Face::Bold) + 24, kFrameHeader - 6};
    scene.frames.push_back(std::move(frame));
}

void addBlock(Scene& scene, Block& block, Point corner) {
    if (block.framed) addFrame(scene, block, corner);
    const Point origin = corner + block.inset;
    std::vector<bool> takesInputs(block.piece.boxes.size());
    for (auto& [box, card] : block.cards) {
        takesInputs[box] = card.kind != CardKind::StubOut;
        card.rect = block.arrangement.boxes[box].moved(origin);
        for (Chip& chip : card.chips) chip.rect = chip.rect.moved(card.rect.corner());
        scene.cards.push_back(std::move(card));
    }
    for (std::size_t index = 0; index < block.piece.links.size(); ++index) {
        const Piece::Link& link = block.piece.links[index];
        Route& route = block.arrangement.routes[index];
        Wire wire{.points = std::move(route.points),
                  .edges = std::move(block.edgesByLink[index]),
                  .arrives = takesInputs[link.to]};
        wire.label = Rect::around(route.label + origin, 0, 0);
        wire.labelLeft = route.label.x < block.arrangement.boxes[link.to].centre().x - 1;
        for (Point& point : wire.points) point = point + origin;
        if (block.piece.boxes[link.from].role == Role::Entry && block.inset.y > 0) {
            wire.points.insert(wire.points.begin(), {wire.points.front().x, corner.y});
        }
        wire.bounds = Rect::around(wire.points.front(), 0, 0);
        for (const Point point : wire.points) wire.bounds = wire.bounds.united(Rect::around(point, 0, 0));
        scene.wires.push_back(std::move(wire));
    }
    for (Block& inner : block.blocks) addBlock(scene, inner, origin + block.arrangement.boxes[inner.box].corner());
}

}  // namespace

std::uint32_t Scene::cardOf(std::uint32_t unit) const {
    const auto after = std::partition_point(cards.begin(), cards.end(),
                                            [unit](const Card& card) { return !card.isStub() && card.unit <= unit; });
    return after - cards.begin() - 1;
}

NodeId Scene::nodeOf(const Card& card) const {
    return card.kind >= CardKind::Fold ? NodeId::None : hierarchy->units[card.unit].node;
}

std::optional<Rect> Scene::rectOf(NodeId node) const {
    const std::uint32_t unit = hierarchy->unitOf(node);
    if (unit == kNoIndex) return std::nullopt;
    const Card& card = cards[cardOf(unit)];
    if (card.kind == CardKind::Fold) return std::nullopt;
    const auto chip =
        std::find_if(card.chips.begin(), card.chips.end(), [node](const Chip& each) { return each.source == node; });
    return chip == card.chips.end() ? card.rect : chip->rect;
}

std::optional<Rect> Scene::rectOfGroup(std::uint32_t index) const {
    if (index == 0) return bounds;
    for (const Frame& frame : frames) {
        if (frame.group == index) return frame.rect;
    }
    const Group& group = hierarchy->groups[index];
    const std::uint32_t first = cardOf(group.begin);
    if (cards[first].kind == CardKind::Fold && hierarchy->groups[cards[first].group].depth < group.depth)
        return std::nullopt;
    Rect rect = cards[first].rect;
    for (std::uint32_t card = first; card <= cardOf(group.end - 1); ++card) rect = rect.united(cards[card].rect);
    return rect;
}

Scene buildScene(const Folding& folding, Layouter& layouter, Progress& progress) {
    Block whole = BlockBuilder(folding, 0, layouter, progress).build();
    Scene scene{.hierarchy = folding.hierarchy(), .bounds = {0, 0, whole.width, whole.height}};
    addBlock(scene, whole, {});
    std::stable_sort(scene.cards.begin(), scene.cards.end(), [](const Card& left, const Card& right) {
        return std::pair(left.isStub(), left.unit) < std::pair(right.isStub(), right.unit);
    });
    addPills(scene);
    return scene;
}

}  // namespace kernelscope
