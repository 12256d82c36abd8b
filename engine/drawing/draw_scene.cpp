#include "engine/drawing/draw_scene.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "engine/drawing/cards.h"
#include "engine/drawing/distant_labels.h"
#include "engine/drawing/draw_card.h"

namespace kernelscope {
namespace {

constexpr double kOverhang = 12;  // of a card's ring and stack
constexpr double kLabelWidth = 260;
constexpr double kLegendRow = 18, kLegendPadding = 8, kLegendWidth = 180;

Colour frameFill(const Scene& scene, const Frame& frame, const Palette& palette) {
    const double depth = std::min(scene.hierarchy->groups[frame.group].depth, 5U);
    return mix(palette.canvas, palette.text, depth * 0.012);
}

Stroke strokeOf(const Wire& wire, const WireLook& look, const Look& whole, double zoom) {
    const Palette& palette = *whole.palette;
    Stroke stroke{palette.edge, 1};
    if (whole.conversions && wire.convertedBytes && !look.undecided) {
        // 1.5 up to 10 kB, and 3.5 from 100 MB.
        stroke.width = std::clamp(std::log10(static_cast<double>(*wire.convertedBytes) + 1) / 2 - 0.5, 1.5, 3.5);
    }
    if (look.besideSelected) stroke = {palette.text, std::max(stroke.width, 1.5)};
    if (look.lit) stroke = {palette.lit, std::max({stroke.width, 2.5, 1.5 / zoom})};
    if (look.dimmed || (look.undecided && !look.lit)) stroke.colour = mix(stroke.colour, palette.canvas, kDimming);
    if (zoom < kTitleZoom && !look.lit) stroke.colour = mix(stroke.colour, palette.canvas, 0.4);
    return stroke;
}

void addWire(Picture& picture, const Wire& wire, Stroke stroke, double zoom) {
    const bool curved = zoom >= kTitleZoom;
    const bool pointed = wire.arrives && zoom >= kReadingZoom;
    const double head = 5 + stroke.width;
    const Rect& area = picture.bounds;
    PathShape path{.curved = curved, .stroke = stroke};
    for (std::size_t index = 1; index < wire.points.size(); ++index) {
        Point from = wire.points[index - 1];
        Point to = wire.points[index];
        if (pointed && index + 1 == wire.points.size()) to.y -= head;
        if (to.y < area.y || from.y > area.bottom()) continue;
        if (from.x == to.x) {  // a lane may be a thousand screens long
            from.y = std::max(from.y, area.y - kOverhang);
            to.y = std::min(to.y, area.bottom() + kOverhang);
        }
        if (path.points.empty()) path.points.push_back(from);
        const std::array<Point, 3> bend = bendBetween(from, to);
        path.points.insert(path.points.end(), curved ? bend.begin() : bend.end() - 1, bend.end());
    }
    if (!path.points.empty()) picture.shapes.emplace_back(std::move(path));
    const Point tip = wire.points.back();
    if (!pointed || !area.grown(head).contains(tip)) return;
    picture.shapes.emplace_back(
        PathShape{.points = {tip, tip + Point{-head * 0.55, -head - 0.5}, tip + Point{head * 0.55, -head - 0.5}},
                  .fill = stroke.colour});
}

void addWires(Picture& picture, const Scene& scene, const Look& look, double zoom) {
    for (const bool emphasised : {false, true}) {
        for (std::size_t index = 0; index < scene.wires.size(); ++index) {
            const Wire& wire = scene.wires[index];
            const WireLook& wireLook = look.wires[index];
            if ((wireLook.lit || wireLook.besideSelected) != emphasised) continue;
            if (!wire.bounds.grown(kOverhang).touches(picture.bounds) || wire.bounds.height * zoom < 1.5) continue;
            addWire(picture, wire, strokeOf(wire, wireLook, look, zoom), zoom);
        }
    }
}

void addFrameTitles(Picture& picture, const Scene& scene, const Palette& palette) {
    for (const Frame& frame : scene.frames) {
        if (!frame.header.touches(picture.bounds)) continue;
        const Point corner = frame.header.corner();
        picture.shapes.emplace_back(BoxShape{frame.header, 4, frameFill(scene, frame, palette)});
        addMark(picture, Mark::Open, {corner.x + 4, corner.y + 4, 10, 10}, palette.mutedText);
        picture.shapes.emplace_back(
            TextShape{corner + Point{19, 13}, frame.title, kTextSize, Face::Bold, Align::Left, palette.mutedText});
    }
}

void addPills(Picture& picture, const Scene& scene, const Look& look, double zoom) {
    const Palette& palette = *look.palette;
    for (const Pill& pill : scene.pills) {
        const WireLook& wire = look.wires[pill.wire];
        if (wire.undecided || !pill.rect.touches(picture.bounds)) continue;
        const auto shown = [&](Colour colour) { return wire.dimmed ? mix(colour, palette.canvas, kDimming) : colour; };
        const Rect rect = zoom < kReadingZoom ? Rect::around(pill.rect.centre(), 40, pill.rect.height) : pill.rect;
        picture.shapes.emplace_back(BoxShape{rect,
                                             rect.height / 2,
                                             shown(palette.tone(Status::Exact).fill),
                                             {shown(wire.lit ? palette.lit : palette.edge)}});
        if (zoom < kReadingZoom) continue;
        picture.shapes.emplace_back(TextShape{
            {rect.centre().x, rect.y + 11.5}, pill.text, kSmallSize, Face::Plain, Align::Centre, shown(palette.text)});
    }
}

void addEdgeLabels(Picture& picture, const Scene& scene, const Look& look) {
    const Palette& palette = *look.palette;
    // Labels give way to pills and to each other, the selected node's last.
    std::multimap<double, Rect> taken;
    const Rect area = picture.bounds.grown(2 * kLabelWidth);
    for (const Wire& wire : scene.wires) {
        if (look.conversions && wire.label.width > 0 && wire.label.touches(area))
            taken.emplace(wire.label.centre().y, wire.label);
    }
    for (const bool selected : {true, false}) {
        for (std::size_t index = 0; index < scene.wires.size() && (selected || look.edgeLabels); ++index) {
            const Wire& wire = scene.wires[index];
            const WireLook& wireLook = look.wires[index];
            if (!wire.arrives || wire.edges.size() > 1 || wireLook.besideSelected != selected || wireLook.undecided ||
                wireLook.dimmed || !wire.label.touches(area)) {
                continue;
            }
            const UnitEdge& edge = scene.hierarchy->edges[wire.edges.front()];
            const Value value{scene.hierarchy->units[edge.from].node, edge.output};
            std::string text =
                fitted(selected ? valueLabel(scene.analysis(), value, true) : briefValueLabel(scene.analysis(), value),
                       kLabelWidth, kSmallSize, Face::Mono);
            const Rect beside = look.conversions ? wire.label : Rect::around(wire.label.centre(), 0, 0);
            const double width = textWidth(text, kSmallSize, Face::Mono) + 6;
            const double y = beside.centre().y;
            for (const bool left : {wire.labelLeft, !wire.labelLeft}) {
                const Rect rect{left ? beside.x - 4 - width : beside.right() + 4, y - 7, width, 14};
                if (std::any_of(taken.lower_bound(y - 1), taken.upper_bound(y + 1),
                                [&rect](const auto& other) { return other.second.touches(rect); })) {
                    continue;
                }
                taken.emplace(y, rect);
                picture.shapes.emplace_back(BoxShape{rect, 3, palette.canvas});
                picture.shapes.emplace_back(TextShape{rect.corner() + Point{3, 10.5}, std::move(text), kSmallSize,
                                                      Face::Mono, Align::Left,
                                                      selected ? palette.text : palette.mutedText});
                break;
            }
        }
    }
}

}  // namespace

std::array<Point, 3> bendBetween(Point from, Point to) {
    const double reach = (to.y - from.y) * 0.6;
    return {Point{from.x, from.y + reach}, Point{to.x, to.y - reach}, to};
}

Picture drawScene(const Scene& scene, const Look& look, const Rect& area, double zoom) {
    const Palette& palette = *look.palette;
    Picture picture{area, palette.canvas};
    for (const Frame& frame : scene.frames) {
        if (!frame.rect.touches(area) || frame.rect.width * zoom < 12) continue;
        picture.shapes.emplace_back(BoxShape{frame.rect,
                                             zoom < kTitleZoom ? 0.0 : 8.0,
                                             frameFill(scene, frame, palette),
                                             {mix(palette.edge, palette.canvas, 0.62)}});
    }
    addWires(picture, scene, look, zoom);
    if (zoom >= kReadingZoom) addFrameTitles(picture, scene, palette);
    for (std::size_t card = 0; card < scene.cards.size(); ++card) {
        if (scene.cards[card].rect.grown(kOverhang).touches(area)) addCard(picture, scene, look, card, zoom);
    }
    if (zoom < kTitleZoom) {
        addProblemMarks(picture, scene, look, area, area, 9 / zoom);
        addDistantLabels(picture, scene, look, zoom);
        return picture;
    }
    if (look.conversions) addPills(picture, scene, look, zoom);
    zoom >= kReadingZoom ? addEdgeLabels(picture, scene, look) : addDistantLabels(picture, scene, look, zoom);
    return picture;
}

void addProblemMarks(Picture& picture, const Scene& scene, const Look& look, const Rect& area, const Rect& target,
                     double size) {
    const Point scale{target.width / area.width, target.height / area.height};
    std::map<std::pair<long, long>, const Card*> worstByCell;
    for (std::size_t index = 0; index < scene.cards.size(); ++index) {
        const Card& card = scene.cards[index];
        const bool hasProblem = card.status != Status::Exact || card.fellBack || card.differs;
        if (!hasProblem || look.cards[index].dimmed || look.cards[index].undecided || !card.rect.touches(area))
            continue;
        const Point centre = card.rect.centre();
        const Card*& worst =
            worstByCell[{std::lround(centre.y * scale.y / size), std::lround(centre.x * scale.x / size)}];
        if (!worst || severityOf(card.status) > severityOf(worst->status)) worst = &card;
    }
    for (int severity = 0; severity <= severityOf(Status::Unmatched); ++severity) {
        for (const auto& [cell, card] : worstByCell) {
            if (severityOf(card->status) != severity) continue;
            Mark mark = markOf(card->status);
            if (card->status == Status::Exact) mark = card->differs ? Mark::Differs : Mark::FellBack;
            const Point within = card->rect.centre() - area.corner();
            addMark(picture, mark,
                    Rect::around(target.corner() + Point{within.x * scale.x, within.y * scale.y}, size, size),
                    inkOf(mark, *look.palette));
        }
    }
}

Rect legendSize(const Colouring& colouring) {
    double width = textWidth(colouring.title, kTextSize, Face::Bold);
    for (const LegendEntry& entry : colouring.legend)
        width = std::max(width, textWidth(entry.text, kTextSize, Face::Plain) + 26);
    return {0, 0, std::ceil(std::min(width, kLegendWidth)) + 2 * kLegendPadding,
            kLegendRow * static_cast<double>(colouring.legend.size() + 1) + kLegendPadding};
}

void addLegend(Picture& picture, const Colouring& colouring, const Palette& palette, Point corner) {
    const Stroke border{mix(palette.edge, palette.canvas, 0.5)};
    picture.shapes.emplace_back(
        BoxShape{legendSize(colouring).moved(corner), 6, palette.tone(Status::Exact).fill, border});
    Point at = corner + Point{kLegendPadding, 17};
    picture.shapes.emplace_back(TextShape{at, fitted(colouring.title, kLegendWidth, kTextSize, Face::Bold), kTextSize,
                                          Face::Bold, Align::Left, palette.text});
    for (const LegendEntry& entry : colouring.legend) {
        at.y += kLegendRow;
        picture.shapes.emplace_back(BoxShape{{at.x, at.y - 11, 20, 14}, 3, entry.fill, border});
        if (entry.mark) addMark(picture, *entry.mark, {at.x + 6, at.y - 8, 8, 8}, inkOf(*entry.mark, palette));
        picture.shapes.emplace_back(TextShape{at + Point{26, 0},
                                              fitted(entry.text, kLegendWidth - 26, kTextSize, Face::Plain), kTextSize,
                                              Face::Plain, Align::Left, palette.text});
    }
}

}  // namespace kernelscope
