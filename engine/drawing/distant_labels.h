#pragma once

#include "engine/drawing/look.h"
#include "engine/drawing/picture.h"

namespace kernelscope {

/// From afar, cards are too small for words. So scopes and troubled cards get labels of a readable size beside them, as
/// many as have room.
void addDistantLabels(Picture& picture, const Scene& scene, const Look& look, double zoom);

}  // namespace kernelscope
