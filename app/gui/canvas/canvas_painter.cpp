#include "app/gui/canvas/canvas_painter.h"

#include <QPainter>

#include "app/gui/widgets/painting.h"
#include "engine/drawing/cards.h"
#include "engine/drawing/draw_scene.h"

namespace kernelscope {
namespace {

constexpr double kButtonsHeight = 44;  // with their margins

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

void CanvasPainter::recolour() {
    m_colouring.reset();
    restyle();
}

void CanvasPainter::addRings(Picture& picture, const Scene& scene) const {
    const Colour ink = m_look->palette->text;
    if (m_attention.selectedConversion && m_attention.emphasis.conversions) {
        for (const Pill& pill : scene.pills) {
            if (pill.conversion == *m_attention.selectedConversion)
                addRing(picture, pill.rect, pill.rect.height / 2, {ink, 2}, m_camera.zoom());
        }
        for (const Card& card : scene.cards) {
            for (const Chip& chip : card.chips) {
                if (std::count(chip.conversions.begin(), chip.conversions.end(), *m_attention.selectedConversion) == 0)
                    continue;
                addRing(picture, chip.rect.grown(-2), chip.rect.height / 2, {ink, 2}, m_camera.zoom());
            }
        }
    }
    if (const std::uint32_t unit = scene.hierarchy->unitOf(m_attention.emphasis.selected); unit != kNoIndex) {
        const Card& card = scene.cards[scene.cardOf(unit)];
        const Rect rect = scene.rectOf(m_attention.emphasis.selected).value_or(card.rect);
        const bool onChip = rect != card.rect;
        addRing(picture, rect.grown(onChip ? -2 : 0), onChip ? 1 : radiusOf(card),
                {ink, 2, card.kind == CardKind::Fold}, m_camera.zoom());
    }
    std::uint32_t last = kNoIndex;
    for (const NodeId node : m_attention.selectedNodes) {
        const std::uint32_t unit = scene.hierarchy->unitOf(node);
        if (unit == kNoIndex || scene.cardOf(unit) == last) continue;
        last = scene.cardOf(unit);
        const Card& card = scene.cards[last];
        addRing(picture, card.rect, radiusOf(card), {ink, 2, scene.nodeOf(card) != node}, m_camera.zoom());
    }
    if (m_drag.kind == Drag::Kind::Band)
        picture.shapes.emplace_back(BoxShape{m_drag.band(m_camera), 0, {}, {ink, 1 / m_camera.zoom(), true}});
    if (m_attention.focusedUnit != kNoIndex) {
        const Card& card = scene.cards[scene.cardOf(m_attention.focusedUnit)];
        addRing(picture, card.rect, radiusOf(card), {ink, 2, true}, m_camera.zoom());
    }
}

void CanvasPainter::addPorts(Picture& picture, const Scene& scene) const {
    const Palette& palette = *m_look->palette;
    const bool connecting = m_drag.kind == Drag::Kind::Connect;
    const std::optional<Use> target = connecting ? m_drag.dropTarget(scene, m_camera) : std::nullopt;
    std::vector<Point> ports;
    if (connecting) {
        const std::vector<Point> outputs = portsOf(
            scene, scene.cardOf(scene.hierarchy->unitOf(m_drag.connectFrom.node)), Side::Output, m_camera.zoom());
        if (outputs.empty()) return;  // the zoom changed during the drag
        if (target)
            ports = portsOf(scene, scene.cardOf(scene.hierarchy->unitOf(target->node)), Side::Input, m_camera.zoom());
        const Point start = outputs[m_drag.connectFrom.output];
        const auto [first, second, end] =
            bendBetween(start, target ? ports[target->index] : m_camera.toScene(m_drag.pointer));
        picture.shapes.emplace_back(
            PathShape{.points = {start, first, second, end}, .curved = true, .stroke = {palette.lit, 2}});
    } else if (m_attention.pointed.kind == Pointed::Kind::Card || m_attention.pointed.kind == Pointed::Kind::Chip) {
        ports = portsOf(scene, m_attention.pointed.index, Side::Output, m_camera.zoom());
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

void CanvasPainter::paintOverlays(QPainter& painter, const Scene& scene) {
    Picture picture{m_camera.widgetRect()};
    m_breadcrumb.add(picture, *scene.hierarchy, scene.groupAround(scene.cards[m_attention.anchorCard(scene, m_camera)]),
                     *m_look->palette);
    // Marks explain the outcome's colours; other fills need a legend.
    if (colourBy != ColourBy::Outcome && !m_colouring->legend.empty()) {
        addLegend(picture, *m_colouring, *m_look->palette,
                  {8, m_camera.widgetRect().height - kButtonsHeight - legendSize(*m_colouring).height});
    }
    m_picturePainter.paint(painter, picture);
    if (minimapShown) {
        m_minimap.paint(painter, scene, *m_look, m_camera.widgetRect(), m_camera.view());
    } else {
        m_minimap.hide();
    }
}

void CanvasPainter::paint(QPainter& painter, const Scene& scene, const Palette& palette) {
    if (!m_colouring) m_colouring = colourNodes(scene.analysis(), colourBy, numbers, palette);
    if (!m_look) {
        m_look = lookOf(scene, m_attention.emphasis, *m_colouring, palette);
        m_minimap.invalidate();
    }
    Picture picture = drawScene(scene, *m_look, m_camera.view(), m_camera.zoom());
    addRings(picture, scene);
    addPorts(picture, scene);
    m_picturePainter.paint(painter, picture, m_camera.zoom(), m_camera.shift());
    paintOverlays(painter, scene);
}

void CanvasPainter::paintMessage(QPainter& painter, const QString& message, const Palette& palette) {
    m_minimap.hide();
    m_breadcrumb.hide();
    const Rect room = m_camera.widgetRect();
    painter.setPen(toQColor(palette.mutedText));
    painter.drawText(QRectF(0, 0, room.width, room.height), Qt::AlignCenter | Qt::TextWordWrap, message);
}

}  // namespace kernelscope
