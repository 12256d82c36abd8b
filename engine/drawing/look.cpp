#include "engine/drawing/look.h"

#include <algorithm>

namespace kernelscope {
namespace {

class Looker {
public:
    Looker(const Scene& scene, const Emphasis& emphasis, const Colouring& colouring, const Palette& palette)
        : m_scene(scene),
          m_hierarchy(*scene.hierarchy),
          m_emphasis(emphasis),
          m_colouring(colouring),
          m_cause(emphasis.lights[static_cast<std::size_t>(Light::Cause)].nodes),
          m_plainFill(colouring.by == ColourBy::Outcome ? Colour{} : palette.tone(Status::Exact).fill) {
        const std::span<const NodeId> order = scene.analysis().order;
        if (emphasis.decided) m_undecided = NodeSet(order.subspan(std::min(*emphasis.decided, order.size())));
        m_plain = !emphasis.hits && !emphasis.decided && colouring.fills.empty() &&
                  std::all_of(emphasis.lights.begin(), emphasis.lights.end(),
                              [](const auto& lit) { return lit.nodes.empty(); });
    }

    std::vector<CardLook> cards() const {
        std::vector<CardLook> looks;
        looks.reserve(m_scene.cards.size());
        for (const Card& card : m_scene.cards) looks.push_back(card.isStub() ? stubLook(card) : cardLook(card));
        if (!m_plain) addSources(looks);
        return looks;
    }

    WireLook wireLook(const Wire& wire) const {
        WireLook look{.undecided = !m_undecided.empty()};
        bool joinsHits = false;
        for (const std::uint32_t index : wire.edges) {
            const UnitEdge& edge = m_hierarchy.edges[index];
            const NodeId from = m_hierarchy.units[edge.from].node;
            const NodeId to = m_hierarchy.units[edge.to].node;
            look.lit = look.lit || isLit(edge.use) || (m_cause.contains(from) && m_cause.contains(edge.use.node));
            look.besideSelected = look.besideSelected || from == m_emphasis.selected || to == m_emphasis.selected ||
                                  edge.use == m_emphasis.pointedEdge;
            look.undecided = look.undecided && m_undecided.contains(to);
            joinsHits = joinsHits || (isHit(from) && isHit(to));
        }
        look.dimmed = !look.lit && !look.besideSelected && (!m_cause.empty() || (m_emphasis.hits && !joinsHits));
        return look;
    }

private:
    bool isHit(NodeId node) const { return m_emphasis.hits && m_emphasis.hits->contains(node); }
    bool isLit(NodeId node) const {
        return std::any_of(m_emphasis.lights.begin(), m_emphasis.lights.end(),
                           [node](const Emphasis::Lit& lit) { return lit.nodes.contains(node); });
    }
    bool isLit(Use use) const {
        return std::any_of(m_emphasis.lights.begin(), m_emphasis.lights.end(), [use](const Emphasis::Lit& lit) {
            return std::find(lit.edges.begin(), lit.edges.end(), use) != lit.edges.end();
        });
    }
    bool dims(const CardLook& look) const {
        return !look.lit && (!m_cause.empty() || (m_emphasis.hits && look.hits == 0));
    }

    CardLook stubLook(const Card& card) const {
        const WireLook wire = wireLook({.edges = card.edges});
        return {.dimmed = wire.dimmed, .undecided = wire.undecided, .lit = wire.lit};
    }

    CardLook cardLook(const Card& card) const {
        CardLook look;
        for (std::size_t index = 0; index < card.chips.size(); ++index) {
            const Chip& chip = card.chips[index];
            if (isLit(chip.use) || isLit(chip.source) || isHit(chip.source)) look.litChips |= 1U << index;
        }
        if (const auto caption = m_emphasis.captions.find(m_scene.nodeOf(card)); caption != m_emphasis.captions.end()) {
            look.caption = caption->second;
        }
        if (m_plain) return look;
        const std::uint32_t end = card.kind == CardKind::Fold ? m_hierarchy.groups[card.group].end : card.unit + 1;
        std::uint32_t undecided = 0;
        std::optional<double> greatest;
        look.fill = m_plainFill;
        for (std::uint32_t unit = card.unit; unit < end; ++unit) {
            if (m_hierarchy.units[unit].isOutput()) continue;
            const NodeId node = m_hierarchy.units[unit].node;
            look.hits += isHit(node) ? 1 : 0;
            look.lit = look.lit || isLit(node);
            undecided += m_undecided.contains(node) ? 1 : 0;
            if (m_colouring.fills.empty() || !m_colouring.fills[indexOf(node)].visible()) continue;
            const bool isGreatest = !m_colouring.numbers.empty() && m_colouring.numbers[indexOf(node)] > greatest;
            if (isGreatest) greatest = m_colouring.numbers[indexOf(node)];
            if (isGreatest || card.kind == CardKind::Op) look.fill = m_colouring.fills[indexOf(node)];
        }
        if (greatest) look.number = m_colouring.numberText(*greatest);
        look.undecided =
            undecided > 0 && (card.kind != CardKind::Fold || undecided == m_hierarchy.groups[card.group].tally.ops());
        look.dimmed = dims(look) && (card.kind == CardKind::Fold || m_scene.nodeOf(card) != m_emphasis.selected);
        return look;
    }

    /// A chip that is found or lit counts for the card or the fold that holds it.
    void addSources(std::vector<CardLook>& looks) const {
        for (const NodeId source : m_scene.analysis().graph.sources()) {
            if ((!isHit(source) && !isLit(source)) || !m_hierarchy.isChip(source)) continue;
            const std::uint32_t card = m_scene.cardOf(m_hierarchy.unitOf(source));
            looks[card].hits += isHit(source) ? 1 : 0;
            looks[card].lit = looks[card].lit || (isLit(source) && m_scene.cards[card].kind == CardKind::Fold);
            looks[card].dimmed = false;
        }
    }

    const Scene& m_scene;
    const Hierarchy& m_hierarchy;
    const Emphasis& m_emphasis;
    const Colouring& m_colouring;
    const NodeSet& m_cause;
    Colour m_plainFill;
    NodeSet m_undecided;
    bool m_plain = true;
};

}  // namespace

NodeSet::NodeSet(std::span<const NodeId> nodes) {
    for (const NodeId node : nodes) {
        if (node == NodeId::None) continue;
        if (indexOf(node) >= m_members.size()) m_members.resize(indexOf(node) * 2 + 1);
        m_members[indexOf(node)] = true;
    }
}

Look lookOf(const Scene& scene, const Emphasis& emphasis, const Colouring& colouring, const Palette& palette) {
    const Looker looker(scene, emphasis, colouring, palette);
    Look look{&palette, looker.cards(), {}, emphasis.conversions, emphasis.edgeLabels};
    for (const Wire& wire : scene.wires) look.wires.push_back(looker.wireLook(wire));
    const std::uint32_t selected = scene.hierarchy->unitOf(emphasis.selected);
    if (selected == kNoIndex || scene.hierarchy->isChip(emphasis.selected)) return look;
    for (const Side side : {Side::Input, Side::Output}) {
        for (const std::uint32_t unit : scene.hierarchy->neighbours(selected, side)) {
            look.cards[scene.cardOf(unit)].besideSelected = true;
        }
    }
    return look;
}

}  // namespace kernelscope
