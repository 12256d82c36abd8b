#pragma once

#include <QElapsedTimer>

#include "app/gui/canvas/graph_canvas.h"
#include "app/gui/canvas/overlays.h"
#include "app/gui/canvas/scene_worker.h"
#include "engine/drawing/pointing.h"

namespace kernelscope {

inline Point toPoint(QPointF point) { return {point.x(), point.y()}; }

/// Shared by the canvas's own files only: canvas_view.cpp moves the view, canvas_paint.cpp paints, and
/// canvas_input.cpp answers the user.
struct GraphCanvas::State {
    /// Where the view goes when the next scene arrives. Without one, what is on screen stays put.
    struct Aim {
        enum class Kind : std::uint8_t { None, Node, Conversion, Group };
        Kind kind = Kind::None;
        NodeId node = NodeId::None;
        std::uint32_t index = kNoIndex;  ///< a conversion, a group that folds or unfolds, or one of the graph's outputs
    };
    enum class Drag : std::uint8_t { None, Click, Pan, Minimap, Connect };

    explicit State(GraphCanvas& owner);

    // The view
    Point toScene(Point inWidget) const { return (inWidget - shift) * (1 / zoom); }
    Rect toWidget(const Rect& rect) const {
        return {rect.x * zoom + shift.x, rect.y * zoom + shift.y, rect.width * zoom, rect.height * zoom};
    }
    Rect widgetRect() const;
    Rect view() const;
    bool hasCards() const { return scene && !scene->cards.empty(); }
    double fittingZoom(const Rect& rect) const;
    void setView(double newZoom, Point newShift);
    void centreOn(Point point, double newZoom);
    void zoomAbout(Point inWidget, double newZoom);
    void showFromTop(const Rect& rect);
    /// The unit's card with as many of its neighbours as can still be read.
    Rect surroundings(std::uint32_t unit) const;
    void showUnit(std::uint32_t unit);
    void keepOnScreen(const Rect& rect);
    /// The selected card if it is on screen, else the one nearest the middle.
    std::uint32_t anchorCard() const;

    // Scenes
    void receive(const SceneWorker::Result& result);
    void keepInPlace(const Scene& before, std::uint32_t anchor);
    void followAim(bool isFirst);
    void change(SceneWorker::Change action);
    void toggleGroup(std::uint32_t group, bool open);
    void revealUnit(const Unit& unit);

    // Painting
    void restyle(bool recolour = false);
    void paint(QPainter& painter);
    void addRings(Picture& picture) const;
    void addPorts(Picture& picture) const;
    void paintOverlays(QPainter& painter);
    void paintMessage(QPainter& painter);
    void announce();

    // Input
    Pointed pointedAt(Point inWidget) const;
    bool isOverlay(Point inWidget) const;
    void hover(Pointed now);
    void click(Point inWidget);
    void choose(std::uint32_t card);
    void chooseNode(NodeId node);
    std::optional<std::uint32_t> focusCard() const;
    void foldAroundFocus();
    /// Where edges can be dragged from or dropped: a card's outputs, or its inputs and one free port.
    std::vector<Point> portsOf(std::uint32_t card, Side side) const;
    std::optional<Value> outputAt(Point inWidget) const;
    std::optional<Use> dropTarget() const;

    GraphCanvas& canvas;
    std::shared_ptr<const Scene> scene;
    bool hasAnalysis = false, settled = false;
    QElapsedTimer waiting;  ///< for the first scene
    Aim aim;

    double zoom = 1;
    Point shift;
    /// The view is still where it was put for this node, or for the graph's start; a resize puts it there again.
    std::optional<NodeId> untouchedView;

    Emphasis emphasis;
    std::optional<std::uint32_t> selectedConversion;
    std::uint32_t focusedUnit =
        kNoIndex;  ///< of a fold or an output, which the keyboard may be on but which is no node
    ColourBy colourBy = ColourBy::Outcome;
    NodeNumbers numbers;
    std::optional<Colouring> colouring;
    std::optional<Look> look;
    bool minimapShown = true;

    PicturePainter picturePainter;
    Minimap minimap;
    Breadcrumb breadcrumb;

    Drag drag = Drag::None;
    Point pressedAt, pointer;
    Pointed pointed;
    Value connectFrom;
    bool clickActed = false;  ///< it folded, unfolded or jumped, so the second half of a double click must not
    std::size_t stubClicks = 0;

    SceneWorker worker;
};

}  // namespace kernelscope
