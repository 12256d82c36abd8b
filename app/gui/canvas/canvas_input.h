#pragma once

#include "app/gui/canvas/canvas_parts.h"

class QContextMenuEvent;
class QHelpEvent;
class QKeyEvent;
class QMouseEvent;
class QWheelEvent;

namespace kernelscope {

/// Answers the mouse and the keys on a canvas.
class CanvasInput {
public:
    explicit CanvasInput(CanvasParts& parts);

    void press(QMouseEvent* event);
    void move(QMouseEvent* event);
    void release(QMouseEvent* event);
    void doubleClick(QMouseEvent* event);
    void wheel(QWheelEvent* event);
    void key(QKeyEvent* event);
    void contextMenu(QContextMenuEvent* event);
    void showToolTip(const QHelpEvent& event);
    void hover(Pointed now);
    void choose(std::uint32_t index);

private:
    const Scene* scene() const { return m_folds.scene(); }
    bool isOnMinimap(Point inWidget) const;
    bool isOverlay(Point inWidget) const;
    Pointed pointedAt(Point inWidget) const;
    std::optional<Value> outputAt(Point inWidget) const;
    std::optional<std::uint32_t> focusCard() const;
    void click(Point inWidget);
    void extendSelection(const Rect& band, bool toggles);
    void chooseNode(NodeId node);
    void foldAroundFocus();

    CanvasParts& m_parts;
    GraphCanvas& m_canvas;
    Camera& m_camera;
    Attention& m_attention;
    Drag& m_drag;
    Folds& m_folds;
    bool m_clickActed = false;  ///< it folded, unfolded or jumped, so the second half of a double click must not
    std::size_t m_stubClicks = 0;
};

}  // namespace kernelscope
