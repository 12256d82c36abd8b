#include "engine/drawing/distant_labels.h"

#include <algorithm>

#include "engine/drawing/cards.h"
#include "engine/drawing/draw_scene.h"

namespace kernelscope {
namespace {

constexpr std::size_t kMostLabels = 60;
// In pixels.
constexpr double kLabelHeight = 16, kWidestLabel = 180, kGap = 6, kLeastFrameHeight = 14;

class Labeller {
public:
    Labeller(Picture& picture, const Palette& palette, double zoom)
        : m_picture(picture), m_palette(palette), m_pixel(1 / zoom) {}

    /// Scopes are named on the left and cards on the right.
    void add(const std::string& title, const Rect& of, bool isScope) {
        if (m_taken.size() >= kMostLabels || !of.touches(m_picture.bounds)) return;
        const double height = kLabelHeight * m_pixel, gap = kGap * m_pixel;
        const double top = isScope ? std::max(of.y, m_picture.bounds.y) : of.centre().y - height / 2;
        const auto placeFor = [&](double width) {
            return Rect{isScope ? of.x - gap - width : of.right() + gap, top, width, height};
        };
        const auto isTaken = [this](const Rect& rect) {
            return std::ranges::any_of(m_taken, [&rect](const Rect& other) { return other.touches(rect); });
        };
        // Most are refused, and measuring their words would cost more than the rest of the frame.
        if (isTaken(placeFor(gap))) return;
        const Face face = isScope ? Face::Bold : Face::Plain;
        std::string text = fitted(title, kWidestLabel, kTextSize, face);
        const Rect rect = placeFor((textWidth(text, kTextSize, face) + kGap) * m_pixel);
        if (isTaken(rect)) return;
        m_taken.push_back(rect);
        m_picture.shapes.emplace_back(BoxShape{rect, 3 * m_pixel, m_palette.canvas});
        m_picture.shapes.emplace_back(
            TextShape{{isScope ? rect.right() - gap / 2 : rect.x + gap / 2, rect.y + 12 * m_pixel},
                      std::move(text),
                      kTextSize * m_pixel,
                      face,
                      isScope ? Align::Right : Align::Left,
                      isScope ? m_palette.mutedText : m_palette.text});
    }

private:
    Picture& m_picture;
    const Palette& m_palette;
    double m_pixel;
    std::vector<Rect> m_taken;
};

}  // namespace

void addDistantLabels(Picture& picture, const Scene& scene, const Look& look, double zoom) {
    Labeller labeller(picture, *look.palette, zoom);
    std::vector<const Frame*> frames;
    for (const Frame& frame : scene.frames) {
        if (frame.rect.height * zoom >= kLeastFrameHeight) frames.push_back(&frame);
    }
    std::ranges::stable_sort(frames, {},
                             [&scene](const Frame* frame) { return scene.hierarchy->groups[frame->group].depth; });
    for (const Frame* frame : frames) labeller.add(frame->title, frame->rect, true);
    if (zoom >= kTitleZoom) return;

    std::vector<const Card*> cards;
    for (std::size_t index = 0; index < scene.cards.size(); ++index) {
        const Card& card = scene.cards[index];
        if (!card.isStub() && !look.cards[index].dimmed && card.rect.touches(picture.bounds)) cards.push_back(&card);
    }
    const auto urgencyOf = [](const Card* card) {
        return std::tuple(severityOf(card->status), card->fellBack || card->differs || card->warned,
                          card->kind != CardKind::Op);
    };
    std::ranges::stable_sort(cards, std::greater(), urgencyOf);
    for (const Card* card : cards) {
        const bool isPlainOp =
            card->kind == CardKind::Op && card->status == Status::Exact && !std::get<1>(urgencyOf(card));
        if (!isPlainOp) labeller.add(card->title, card->rect, false);
    }
}

}  // namespace kernelscope
