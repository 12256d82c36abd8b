#include <QPainter>
#include <algorithm>

#include "app/gui/canvas/canvas_state.h"
#include "app/gui/canvas/painting.h"
#include "engine/base/text.h"
#include "engine/drawing/cards.h"
#include "engine/drawing/draw_scene.h"

namespace kernelscope {
namespace {

constexpr int kSilentMilliseconds = 200;

void addRing(Picture& picture, const Rect& around, double radius, Stroke stroke, double zoom) {
    stroke.width = std::max(stroke.width, stroke.width / zoom);
    const double gap = stroke.width + 2;
    if (around.grown(gap).touches(picture.bounds))
        picture.shapes.emplace_back(BoxShape{around.grown(gap), radius + gap, {}, stroke});
}

double radiusOf(const Card& card) {
    return card.kind == CardKind::Op || card.kind == CardKind::Fold ? 5 : card.rect.height / 2;
}

}  // namespace

void GraphCanvas::State::restyle(bool recolour) {
    if (recolour) colouring.reset();
    look.reset();
    canvas.update();
}

void GraphCanvas::State::announce() {
    std::string text;
    if (const std::optional<std::uint32_t> card = focusCard()) {
        text = describe(*scene, {Pointed::Kind::Card, *card});
    } else if (scene) {
        text = counted(scene->analysis().graph.ops().size(), "op") + ". The arrow keys move along edges.";
    }
    canvas.setAccessibleDescription(QString::fromStdString(text));
}

void GraphCanvas::State::addRings(Picture& picture) const {
    const Colour ink = look->palette->text;
    if (selectedConversion && emphasis.conversions) {
        for (const Pill& pill : scene->pills) {
            if (pill.conversion == *selectedConversion)
                addRing(picture, pill.rect, pill.rect.height / 2, {ink, 2}, zoom);
        }
        for (const Card& card : scene->cards) {
            for (const Chip& chip : card.chips) {
                if (std::count(chip.conversions.begin(), chip.conversions.end(), *selectedConversion) == 0) continue;
                addRing(picture, chip.rect.grown(-2), chip.rect.height / 2, {ink, 2}, zoom);
            }
        }
    }
    if (const std::uint32_t unit = scene->hierarchy->unitOf(emphasis.selected); unit != kNoIndex) {
        const Card& card = scene->cards[scene->cardOf(unit)];
        const Rect rect = scene->rectOf(emphasis.selected).value_or(card.rect);
        const bool onChip = rect != card.rect;
        addRing(picture, rect.grown(onChip ? -2 : 0), onChip ? 1 : radiusOf(card),
                {ink, 2, card.kind == CardKind::Fold}, zoom);
    }
    if (focusedUnit != kNoIndex) {
        const Card& card = scene->cards[scene->cardOf(focusedUnit)];
        addRing(picture, card.rect, radiusOf(card), {ink, 2, true}, zoom);
    }
}

void GraphCanvas::State::addPorts(Picture& picture) const {
    const Palette& palette = *look->palette;
    const bool connecting = drag == Drag::Connect;
    const std::optional<Use> target = connecting ? dropTarget() : std::nullopt;
    std::vector<Point> ports;
    if (connecting) {
        const std::vector<Point> outputs =
            portsOf(scene->cardOf(scene->hierarchy->unitOf(connectFrom.node)), Side::Output);
        if (outputs.empty()) return;  // the zoom changed during the drag
        if (target) ports = portsOf(scene->cardOf(scene->hierarchy->unitOf(target->node)), Side::Input);
        const Point start = outputs[connectFrom.output];
        const auto [first, second, end] = bendBetween(start, target ? ports[target->index] : toScene(pointer));
        picture.shapes.emplace_back(
            PathShape{.points = {start, first, second, end}, .curved = true, .stroke = {palette.lit, 2}});
    } else if (pointed.kind == Pointed::Kind::Card || pointed.kind == Pointed::Kind::Chip) {
        ports = portsOf(pointed.index, Side::Output);
    }
    const double size = connecting || ports.size() > 1 ? 15 : 9;
    for (std::size_t index = 0; index < ports.size(); ++index) {
        const bool chosen = target && target->index == index;
        picture.shapes.emplace_back(BoxShape{Rect::around(ports[index], size, size),
                                             size / 2,
                                             chosen ? palette.lit : palette.canvas,
                                             {palette.lit, 1.5}});
        if (!connecting && ports.size() == 1) continue;
        picture.shapes.emplace_back(TextShape{
            ports[index] + Point{0, 3.5}, connecting && index + 1 == ports.size() ? "+" : std::to_string(index),
            kSmallSize, Face::Plain, Align::Centre, chosen ? palette.canvas : palette.text});
    }
}

void GraphCanvas::State::paintOverlays(QPainter& painter) {
    Picture picture{widgetRect()};
    breadcrumb.add(picture, *scene->hierarchy, scene->groupAround(scene->cards[anchorCard()]), *look->palette);
    // Marks explain the outcome's colours; other fills need a legend.
    if (colourBy != ColourBy::Outcome && !colouring->legend.empty()) {
        addLegend(picture, *colouring, *look->palette, {8, canvas.height() - 8 - legendSize(*colouring).height});
    }
    picturePainter.paint(painter, picture);
    if (minimapShown) {
        minimap.paint(painter, *scene, *look, widgetRect(), view());
    } else {
        minimap.hide();
    }
}

void GraphCanvas::State::paintMessage(QPainter& painter) {
    minimap.hide();
    breadcrumb.hide();
    if (!hasAnalysis || (worker.busy() && waiting.isValid() && waiting.elapsed() < kSilentMilliseconds)) return;
    QString message = tr("The graph could not be drawn. The outline and the inspector still work.");
    if (scene) message = tr("This graph has no nodes yet.");
    if (worker.busy()) message = tr("Laying out…");
    painter.setPen(toQColor(paletteFor(canvas.palette()).mutedText));
    painter.drawText(canvas.rect(), Qt::AlignCenter | Qt::TextWordWrap, message);
}

void GraphCanvas::State::paint(QPainter& painter) {
    const Palette& palette = paletteFor(canvas.palette());
    painter.fillRect(canvas.rect(), toQColor(palette.canvas));
    if (!hasCards()) {
        paintMessage(painter);
        return;
    }
    if (!colouring) colouring = colourNodes(scene->analysis(), colourBy, numbers, palette);
    if (!look) {
        look = lookOf(*scene, emphasis, *colouring, palette);
        minimap.invalidate();
    }
    Picture picture = drawScene(*scene, *look, view(), zoom);
    addRings(picture);
    addPorts(picture);
    picturePainter.paint(painter, picture, zoom, shift);
    paintOverlays(painter);
}

}  // namespace kernelscope
