#include "app/gui/canvas/canvas_parts.h"

#include "app/gui/canvas/canvas_accessibility.h"
#include "app/gui/canvas/graph_canvas.h"

namespace kernelscope {

CanvasParts::CanvasParts(GraphCanvas& owner)
    : canvas(owner),
      camera(owner,
             [this](bool zoomed) {
                 canvas.update();
                 if (zoomed) emit canvas.zoomChanged(camera.zoom());
             }),
      painter(camera, attention, drag),
      folds(owner, camera, attention,
            [this](bool sameGraph, const std::string& failure) { adoptScene(sameGraph, failure); }) {}

void CanvasParts::restyle() {
    painter.restyle();
    canvas.update();
}

void CanvasParts::recolour() {
    painter.recolour();
    canvas.update();
}

void CanvasParts::announce() {
    canvas.setAccessibleDescription(folds.scene() ? QString::fromStdString(attention.description(*folds.scene()))
                                                  : QString());
    if (const auto card = canvas.focusCard()) announceFocus(canvas, *card);
}

void CanvasParts::adoptScene(bool sameGraph, const std::string& failure) {
    painted = false;
    if (!sameGraph) attention.focusedUnit = kNoIndex;
    attention.hover(folds.scene(), {});
    if (drag.kind == Drag::Kind::Connect) drag.kind = Drag::Kind::None;
    sameGraph ? restyle() : recolour();
    announce();
    if (!failure.empty()) emit canvas.layoutDegraded(QString::fromStdString(failure));
}

}  // namespace kernelscope
