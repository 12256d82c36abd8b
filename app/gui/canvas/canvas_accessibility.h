#pragma once

#include <cstdint>

namespace kernelscope {

class GraphCanvas;

/// From now on a screen reader sees a canvas as a list, with an item for each card.
void makeCanvasesAccessible();
/// Tells it that the keyboard has moved to this card.
void announceFocus(GraphCanvas& canvas, std::uint32_t card);

}  // namespace kernelscope
