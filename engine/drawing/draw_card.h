#pragma once

#include "engine/drawing/look.h"
#include "engine/drawing/picture.h"

namespace kernelscope {

/// How far a dimmed colour moves toward the canvas.
inline constexpr double kDimming = 0.55;

void addCard(Picture& picture, const Scene& scene, const Look& look, std::size_t card, double zoom);

}  // namespace kernelscope
