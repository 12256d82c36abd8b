#include <algorithm>
#include <cmath>

#include "app/gui/canvas/canvas_state.h"
#include "engine/drawing/draw_scene.h"

namespace kernelscope {
namespace {

constexpr double kMargin = 36;  // pixels around what is brought into view; the breadcrumb fits in it
constexpr double kGreatestZoom = 4;
constexpr double kComfortableZoom = 0.8;

/// The least move that brings `[start, end]` into `[0, room]`, with a margin where there is room for one.
double nudge(double start, double end, double room) {
    const double margin = std::clamp((room - (end - start)) / 2, 0.0, kMargin);
    return start < margin ? margin - start : std::min(room - margin - end, 0.0);
}

}  // namespace

Rect GraphCanvas::State::widgetRect() const {
    return {0, 0, static_cast<double>(canvas.width()), static_cast<double>(canvas.height())};
}

Rect GraphCanvas::State::view() const {
    return {-shift.x / zoom, -shift.y / zoom, canvas.width() / zoom, canvas.height() / zoom};
}

double GraphCanvas::State::fittingZoom(const Rect& rect) const {
    const Rect room = widgetRect().grown(-kMargin);
    return std::min({room.width / rect.width, room.height / rect.height, 1.0});
}

void GraphCanvas::State::setView(double newZoom, Point newShift) {
    const bool zoomed = newZoom != zoom;
    zoom = newZoom;
    shift = newShift;
    if (hasCards()) {
        // Some of the graph always stays in sight.
        const Rect whole = toWidget(scene->bounds);
        shift.x += std::max(kMargin - whole.right(), 0.0) - std::max(whole.x - canvas.width() + kMargin, 0.0);
        shift.y += std::max(kMargin - whole.bottom(), 0.0) - std::max(whole.y - canvas.height() + kMargin, 0.0);
    }
    untouchedView.reset();
    canvas.update();
    if (zoomed) emit canvas.zoomChanged(zoom);
}

void GraphCanvas::State::centreOn(Point point, double newZoom) {
    const Point exact = widgetRect().centre() - point * newZoom;
    setView(newZoom, {std::round(exact.x) + 0.5, std::round(exact.y)});  // upright lines then lie on whole pixels
}

void GraphCanvas::State::zoomAbout(Point inWidget, double newZoom) {
    if (!hasCards()) return;
    newZoom = std::clamp(newZoom, std::min({fittingZoom(scene->bounds) * 0.8, kTitleZoom / 2, zoom}), kGreatestZoom);
    setView(newZoom, inWidget - toScene(inWidget) * newZoom);
}

void GraphCanvas::State::showFromTop(const Rect& rect) {
    const double fitting = fittingZoom(rect);
    if (fitting >= kComfortableZoom) {
        centreOn(rect.centre(), fitting);
        return;
    }
    const Rect& first = scene->cards[cardNearest(*scene, {rect.centre().x, rect.y})].rect;
    const bool fitsAcross = rect.width <= canvas.width();
    centreOn({fitsAcross ? rect.centre().x : first.centre().x, rect.y + canvas.height() / 2.0 - kMargin}, 1);
}

Rect GraphCanvas::State::surroundings(std::uint32_t unit) const {
    const std::uint32_t card = scene->cardOf(unit);
    Rect wanted = scene->cards[card].rect;
    const auto include = [&](const Card& other, double leastZoom) {
        const Rect wider = wanted.united(other.rect);
        if (fittingZoom(wider) >= leastZoom) wanted = wider;
    };
    for (const Card& stub : scene->cards) {
        if (stub.isStub() && stub.unit == unit) include(stub, kReadingZoom);
    }
    for (const Direction direction : {Direction::Up, Direction::Down}) {
        include(scene->cards[stepFrom(*scene, card, direction)], kReadingZoom);
    }
    for (const Side side : {Side::Input, Side::Output}) {
        for (const std::uint32_t other : scene->hierarchy->neighbours(unit, side)) {
            include(scene->cards[scene->cardOf(other)], kComfortableZoom);
        }
    }
    return wanted;
}

void GraphCanvas::State::showUnit(std::uint32_t unit) {
    if (fittingZoom(scene->bounds) >= kComfortableZoom) {
        showFromTop(scene->bounds);
    } else {
        const std::uint32_t card = scene->cardOf(unit);
        const Rect wanted = surroundings(unit);
        centreOn(scene->cards[card].rect.centre(), std::max(fittingZoom(wanted), kReadingZoom));
        // No empty ground above or below the graph while there is more of it to show.
        const Rect whole = toWidget(scene->bounds);
        const double room = canvas.height();
        shift.y += std::round(whole.height <= room - 2 * kMargin
                                  ? room / 2 - whole.centre().y
                                  : std::min(kMargin - whole.y, 0.0) + std::max(room - kMargin - whole.bottom(), 0.0));
        keepOnScreen(wanted);
    }
    untouchedView = scene->hierarchy->units[unit].node;
}

void GraphCanvas::State::keepOnScreen(const Rect& rect) {
    const Rect now = toWidget(rect);
    const Point move{nudge(now.x, now.right(), canvas.width()), nudge(now.y, now.bottom(), canvas.height())};
    if (move != Point{}) setView(zoom, shift + Point{std::round(move.x), std::round(move.y)});
}

std::uint32_t GraphCanvas::State::anchorCard() const {
    const std::optional<std::uint32_t> focus = focusCard();
    return focus && view().touches(scene->cards[*focus].rect) ? *focus : cardNearest(*scene, view().centre());
}

void GraphCanvas::State::change(SceneWorker::Change action) {
    settled = false;
    worker.change(std::move(action));
}

void GraphCanvas::State::toggleGroup(std::uint32_t group, bool open) {
    aim = {.kind = Aim::Kind::Group, .index = group};
    change([group, open, hierarchy = scene->hierarchy](Folding& folding) {
        if (folding.hierarchy() == hierarchy) folding.setOpen(group, open);
    });
}

void GraphCanvas::State::revealUnit(const Unit& unit) {
    aim = {Aim::Kind::Node, unit.node, unit.graphOutput};
    change([unit](Folding& folding) {
        const std::uint32_t found = folding.hierarchy()->unitOf(unit.node);
        if (found != kNoIndex) folding.showWithNeighbours(found);
        const std::vector<std::uint32_t>& outputs = folding.hierarchy()->unitByOutput;
        if (unit.graphOutput < outputs.size() && outputs[unit.graphOutput] != kNoIndex)
            folding.show(outputs[unit.graphOutput]);
    });
}

void GraphCanvas::State::keepInPlace(const Scene& before, std::uint32_t anchor) {
    std::optional<Rect> was;
    std::optional<Rect> is;
    if (aim.kind == Aim::Kind::Group && before.hierarchy == scene->hierarchy) {
        was = before.rectOfGroup(aim.index);
        is = scene->rectOfGroup(aim.index);
    }
    // If the anchor was deleted, the next card that is still there serves.
    for (std::size_t step = 0; step < before.cards.size() && !(was && is); ++step) {
        const Card& card = before.cards[(anchor + step) % before.cards.size()];
        const Unit& old = before.hierarchy->units[card.unit];
        std::uint32_t unit = old.isOutput() ? kNoIndex : scene->hierarchy->unitOf(old.node);
        if (before.hierarchy == scene->hierarchy) unit = card.unit;
        if (card.isStub() || unit == kNoIndex) continue;
        was = card.rect;
        is = scene->cards[scene->cardOf(unit)].rect;
    }
    if (!was || !is) {
        showFromTop(scene->bounds);
        return;
    }
    if (was->corner() != is->corner()) setView(zoom, shift + (was->corner() - is->corner()) * zoom);
    if (!view().touches(*is) && aim.kind == Aim::Kind::Group) centreOn(is->centre(), zoom);
}

void GraphCanvas::State::followAim(bool isFirst) {
    const Hierarchy& hierarchy = *scene->hierarchy;
    NodeId node = aim.kind == Aim::Kind::Node ? aim.node : NodeId::None;
    if (aim.kind == Aim::Kind::Conversion && aim.index < scene->analysis().conversions.size()) {
        const Conversion& conversion = scene->analysis().conversions[aim.index];
        node = conversion.firstReader == NodeId::None ? conversion.value.node : conversion.firstReader;
    }
    std::uint32_t unit = hierarchy.unitOf(node);
    if (aim.kind == Aim::Kind::Node && aim.index < hierarchy.unitByOutput.size())
        unit = hierarchy.unitByOutput[aim.index];
    if (unit == kNoIndex) return;
    if (isFirst || zoom < kReadingZoom || !view().contains(surroundings(unit))) showUnit(unit);
}

void GraphCanvas::State::receive(const SceneWorker::Result& result) {
    const bool hadCards = hasCards();
    const std::uint32_t anchor = hadCards ? anchorCard() : 0;
    std::shared_ptr<const Scene> before = std::exchange(scene, result.scene);
    const bool sameGraph = before && scene && before->hierarchy == scene->hierarchy;
    if (!sameGraph) focusedUnit = kNoIndex;
    pointed = {};
    emphasis.pointedEdge.reset();
    if (drag == Drag::Connect) drag = Drag::None;
    if (hasCards() && hadCards) {
        keepInPlace(*before, anchor);
    } else if (hasCards()) {
        showFromTop(scene->bounds);
        untouchedView = NodeId::None;
    }
    if (hasCards()) followAim(!hadCards);
    aim = {};
    worker.discard(std::move(before));
    restyle(!sameGraph);
    announce();
    if (!result.failure.empty()) emit canvas.layoutDegraded(QString::fromStdString(result.failure));
}

}  // namespace kernelscope
