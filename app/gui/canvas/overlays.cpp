#include "app/gui/canvas/overlays.h"

#include <QPainter>
#include <algorithm>
#include <cmath>

#include "engine/drawing/cards.h"
#include "engine/drawing/draw_scene.h"

namespace kernelscope {
namespace {

constexpr double kMargin = 8, kPadding = 6;
constexpr double kLeastMapSide = 44, kMostMapSide = 150;
constexpr double kCrumbHeight = 22, kCrumbGap = 16, kWidestCrumb = 180;

BoxShape panel(const Rect& rect, const Palette& palette) {
    return {rect, 6, palette.tone(Status::Exact).fill, {mix(palette.edge, palette.canvas, 0.5)}};
}

}  // namespace

Point Minimap::toScene(Point point) const {
    return {m_scene.x + std::clamp((point.x - m_inside.x) / m_inside.width, 0.0, 1.0) * m_scene.width,
            m_scene.y + std::clamp((point.y - m_inside.y) / m_inside.height, 0.0, 1.0) * m_scene.height};
}

Rect Minimap::fromScene(const Rect& rect) const {
    const Point scale{m_inside.width / m_scene.width, m_inside.height / m_scene.height};
    return {m_inside.x + (rect.x - m_scene.x) * scale.x, m_inside.y + (rect.y - m_scene.y) * scale.y,
            rect.width * scale.x, rect.height * scale.y};
}

void Minimap::render(const Scene& scene, const Look& look, double ratio) {
    const Palette& palette = *look.palette;
    Picture picture{m_rect};
    picture.shapes.emplace_back(panel(m_rect, palette));
    const Colour plain = mix(palette.edge, palette.tone(Status::Exact).fill, 0.6);
    for (const Card& card : scene.cards) {
        if (!card.isStub()) picture.shapes.emplace_back(BoxShape{fromScene(card.rect), 0, plain});
    }
    addProblemMarks(picture, scene, look, m_scene, m_inside, 6);
    for (std::size_t card = 0; card < scene.cards.size(); ++card) {
        if (!look.cards[card].lit && look.cards[card].hits == 0) continue;
        picture.shapes.emplace_back(BoxShape{fromScene(scene.cards[card].rect).grown(0.5), 0, palette.lit});
    }
    m_picture = QPixmap(QSizeF(m_rect.width * ratio, m_rect.height * ratio).toSize());
    m_picture.setDevicePixelRatio(ratio);
    m_picture.fill(Qt::transparent);
    QPainter painter(&m_picture);
    PicturePainter().paint(painter, picture, 1, m_rect.corner() * -1);
}

void Minimap::paint(QPainter& painter, const Scene& scene, const Look& look, const Rect& widget, const Rect& view) {
    const double most = std::floor(std::min({kMostMapSide, widget.height * 0.4, widget.width * 0.25}));
    if (view.contains(scene.bounds) || most < kLeastMapSide) {
        hide();
        return;
    }
    // A network is a hundred times taller than wide, so the two directions have their own scales.
    m_scene = scene.bounds;
    const double scale = most / std::max(m_scene.width, m_scene.height);
    const double width = std::round(std::max(m_scene.width * scale, kLeastMapSide)) + 2 * kPadding;
    const double height = std::round(std::max(m_scene.height * scale, kLeastMapSide)) + 2 * kPadding;
    if (width != m_rect.width || height != m_rect.height) invalidate();
    m_rect = {widget.right() - kMargin - width, widget.bottom() - kMargin - height, width, height};
    m_inside = m_rect.grown(-kPadding);
    const double ratio = painter.device()->devicePixelRatioF();
    if (m_picture.isNull() || m_picture.devicePixelRatio() != ratio) render(scene, look, ratio);
    painter.drawPixmap(QPointF(m_rect.x, m_rect.y), m_picture);

    const Rect seen = fromScene(view).grown(2);
    const Rect limit = m_rect.grown(-2);
    const Point start{std::clamp(seen.x, limit.x, limit.right() - 4), std::clamp(seen.y, limit.y, limit.bottom() - 4)};
    const Rect outline{start.x, start.y, std::clamp(seen.right(), start.x + 4, limit.right()) - start.x,
                       std::clamp(seen.bottom(), start.y + 4, limit.bottom()) - start.y};
    PicturePainter().paint(painter, {m_rect, {}, {BoxShape{outline, 2, {}, {look.palette->text}}}});
}

void Breadcrumb::add(Picture& picture, const Hierarchy& hierarchy, std::uint32_t innermost, const Palette& palette) {
    // The innermost groups matter most where there is no room for all.
    std::vector<std::pair<std::string, std::uint32_t>> labels;
    double width = 0;
    for (std::uint32_t group = innermost; group != kNoIndex; group = hierarchy.groups[group].parent) {
        if (hierarchy.groups[group].part != 0 && hierarchy.isSmall()) continue;
        std::string label = fitted(hierarchy.labelOf(group), kWidestCrumb, kTextSize, Face::Plain);
        const double needed = textWidth(label, kTextSize, Face::Plain) + kCrumbGap;
        if (width + needed > picture.bounds.width - 2 * kMargin) break;
        width += needed;
        labels.emplace(labels.begin(), std::move(label), group);
    }
    m_crumbs.clear();
    if (labels.empty()) return;
    picture.shapes.emplace_back(panel({kMargin, kMargin, width, kCrumbHeight}, palette));
    double x = kMargin;
    for (auto& [label, group] : labels) {
        const Rect rect{x, kMargin, textWidth(label, kTextSize, Face::Plain) + kCrumbGap, kCrumbHeight};
        if (!m_crumbs.empty()) addMark(picture, Mark::Closed, Rect::around({x, rect.centre().y}, 8, 8), palette.edge);
        picture.shapes.emplace_back(TextShape{{rect.centre().x, rect.y + 15},
                                              std::move(label),
                                              kTextSize,
                                              Face::Plain,
                                              Align::Centre,
                                              group == labels.back().second ? palette.text : palette.mutedText});
        m_crumbs.emplace_back(rect, group);
        x = rect.right();
    }
}

std::optional<std::uint32_t> Breadcrumb::groupAt(Point point) const {
    for (const auto& [rect, group] : m_crumbs) {
        if (rect.contains(point)) return group;
    }
    return std::nullopt;
}

}  // namespace kernelscope
