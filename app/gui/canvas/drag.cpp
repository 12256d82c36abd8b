#include "app/gui/canvas/drag.h"

#include <algorithm>
#include <cmath>

#include "engine/drawing/draw_scene.h"

namespace kernelscope {
namespace {

constexpr double kPortSpacing = 28;

}  // namespace

std::vector<Point> portsOf(const Scene& scene, std::uint32_t index, Side side, double zoom) {
    const Card& card = scene.cards[index];
    const bool hasPorts = card.kind == CardKind::Op || (card.kind == CardKind::Source && side == Side::Output);
    if (zoom < kReadingZoom || !hasPorts) return {};
    const Node& node = scene.analysis().graph[scene.nodeOf(card)];
    const std::size_t count = side == Side::Input ? node.inputs.size() + 1 : node.outputs.size();
    const double spacing = std::min(kPortSpacing, card.rect.width / static_cast<double>(count + 1));
    std::vector<Point> ports;
    for (std::size_t port = 0; port < count; ++port) {
        ports.push_back(
            {card.rect.centre().x + (static_cast<double>(port) - static_cast<double>(count - 1) / 2) * spacing,
             side == Side::Input ? card.rect.y : card.rect.bottom()});
    }
    return ports;
}

Rect Drag::band(const Camera& camera) const {
    return Rect::around(camera.toScene(pressedAt), 0, 0).united(Rect::around(camera.toScene(pointer), 0, 0));
}

std::optional<Use> Drag::dropTarget(const Scene& scene, const Camera& camera) const {
    const Point point = camera.toScene(pointer);
    for (std::uint32_t index = 0; index < scene.cards.size(); ++index) {
        const Card& card = scene.cards[index];
        if (!card.rect.grown(kPortReach).contains(point) || scene.nodeOf(card) == connectFrom.node) continue;
        for (const Chip& chip : card.chips) {
            if (chip.rect.contains(point) && camera.zoom() >= kReadingZoom) return chip.use;
        }
        const std::vector<Point> ports = portsOf(scene, index, Side::Input, camera.zoom());
        const auto nearest = std::min_element(ports.begin(), ports.end(), [point](Point left, Point right) {
            return std::abs(left.x - point.x) < std::abs(right.x - point.x);
        });
        if (nearest != ports.end()) return Use{scene.nodeOf(card), static_cast<std::uint32_t>(nearest - ports.begin())};
    }
    return std::nullopt;
}

std::optional<Value> outputNear(const Scene& scene, std::uint32_t card, Point point, double zoom) {
    const std::vector<Point> ports = portsOf(scene, card, Side::Output, zoom);
    for (std::uint32_t port = 0; port < ports.size(); ++port) {
        if (Rect::around(ports[port], 2 * kPortReach, 2 * kPortReach).contains(point))
            return Value{scene.nodeOf(scene.cards[card]), port};
    }
    return std::nullopt;
}

}  // namespace kernelscope
