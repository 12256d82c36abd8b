#pragma once

#include "app/gui/canvas/camera.h"
#include "engine/drawing/look.h"
#include "engine/drawing/pointing.h"

namespace kernelscope {

/// What is selected, lit, under the keyboard and under the pointer.
struct Attention {
    Emphasis emphasis;
    std::vector<NodeId> selectedNodes;  ///< where there are several
    std::optional<std::uint32_t> selectedConversion;
    /// Of a fold or an output, which the keyboard may be on but which is no node.
    std::uint32_t focusedUnit = kNoIndex;
    Pointed pointed;

    /// The card that the keyboard is on.
    std::optional<std::uint32_t> focusCard(const Scene& scene) const;
    /// That card if it is on screen, else the one nearest the middle.
    std::uint32_t anchorCard(const Scene& scene, const Camera& camera) const;
    /// Gives true if the edge that is lit changes with it.
    bool hover(const Scene* scene, Pointed now);
    /// For a screen reader.
    std::string description(const Scene& scene) const;
};

}  // namespace kernelscope
