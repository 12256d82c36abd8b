#pragma once

#include "engine/drawing/look.h"
#include "engine/drawing/picture.h"

namespace kernelscope {

/// Below these zooms a card shows only its mark and op, and then only a block.
inline constexpr double kReadingZoom = 0.55, kTitleZoom = 0.25;

/// What touches `area`, in the detail that suits `zoom`. Problems stay visible at any zoom.
Picture drawScene(const Scene& scene, const Look& look, const Rect& area, double zoom);

/// Marks of `size` for the cards in `area` that have a problem, with `area` mapped onto `target`. Where they would
/// crowd, the worst stands for the rest.
void addProblemMarks(Picture& picture, const Scene& scene, const Look& look, const Rect& area, const Rect& target,
                     double size);

Rect legendSize(const Colouring& colouring);
void addLegend(Picture& picture, const Colouring& colouring, const Palette& palette, Point corner);

/// A line from `from` down to `to` that is upright at both: the three points that continue a curved path.
std::array<Point, 3> bendBetween(Point from, Point to);

}  // namespace kernelscope
