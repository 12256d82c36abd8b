#pragma once

#include "app/gui/canvas/camera.h"
#include "engine/drawing/scene.h"

namespace kernelscope {

/// How near to a port the pointer must come, in the scene's units.
inline constexpr double kPortReach = 8;

/// Where edges can be dragged from or dropped: a card's outputs, or its inputs and one free port.
std::vector<Point> portsOf(const Scene& scene, std::uint32_t index, Side side, double zoom);
/// The output of that card whose port lies at the point of the scene.
std::optional<Value> outputNear(const Scene& scene, std::uint32_t card, Point point, double zoom);

/// What a pressed button is doing. Places are the widget's.
struct Drag {
    enum class Kind : std::uint8_t { None, Click, Pan, Minimap, Connect, Band };

    Kind kind = Kind::None;
    Point pressedAt, pointer;
    Value connectFrom;

    /// What the rubber band covers, in the scene.
    Rect band(const Camera& camera) const;
    /// The input that the edge would be connected to, if it were let go now.
    std::optional<Use> dropTarget(const Scene& scene, const Camera& camera) const;
};

}  // namespace kernelscope
