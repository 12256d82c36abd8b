#pragma once

#include <optional>
#include <string>

#include "engine/drawing/scene.h"

namespace kernelscope {

/// What lies at a point of a scene.
struct Pointed {
    enum class Kind : std::uint8_t { Nothing, Card, Chip, Pill, Wire, FrameTitle };
    Kind kind = Kind::Nothing;
    std::uint32_t index = 0;  ///< in the scene's list of that kind; a chip's card
    std::uint32_t chip = 0;
    friend bool operator==(const Pointed&, const Pointed&) = default;
};

/// Finds only what is drawn at this zoom.
Pointed pointAt(const Scene& scene, Point point, double zoom, bool conversions);
/// The input that a chip, a pill or a wire of one edge stands for.
std::optional<Use> useOf(const Scene& scene, Pointed pointed);
/// Printable lines of plain text; empty for nothing.
std::string describe(const Scene& scene, Pointed pointed);

enum class Direction : std::uint8_t { Up, Down, Left, Right };
/// The nearest producer or reader, or the next card in the row; `card` itself if there is none.
std::uint32_t stepFrom(const Scene& scene, std::uint32_t card, Direction direction);
/// Of a scene that has cards; never a stub.
std::uint32_t cardNearest(const Scene& scene, Point point);

}  // namespace kernelscope
