#include "engine/drawing/draw_card.h"

#include <algorithm>

#include "engine/base/text.h"
#include "engine/drawing/cards.h"
#include "engine/drawing/draw_scene.h"

namespace kernelscope {
namespace {

constexpr double kCorner = 6, kMarkSize = 10, kRightInset = 8;

class CardPainter {
public:
    CardPainter(Picture& picture, const Scene& scene, const Look& look, std::size_t index, double zoom)
        : m_picture(picture),
          m_scene(scene),
          m_palette(*look.palette),
          m_card(scene.cards[index]),
          m_look(look.cards[index]),
          m_rect(m_card.rect),
          m_zoom(zoom),
          m_conversions(look.conversions),
          m_status(m_look.undecided ? Status::Exact : m_card.status),
          m_ink(m_palette.tone(m_status).ink),
          m_fill(m_palette.tone(m_card.kind == CardKind::Fold ? Status::Exact : m_status).fill) {
        if (m_look.fill.visible()) m_fill = m_look.fill;
        if (m_look.undecided || m_card.isStub()) m_fill = m_palette.canvas;
        if (isPill()) m_fill = mix(m_palette.canvas, m_palette.text, 0.08);
    }

    void paint() {
        if (m_zoom < kTitleZoom) {
            paintBlock();
            return;
        }
        paintBody();
        if (m_zoom < kReadingZoom) {
            paintLargeTitle();
        } else if (m_card.isStub()) {
            text({m_rect.width / 2, 13.5}, m_card.title, kSmallSize, Face::Plain, m_palette.mutedText, Align::Centre);
        } else if (isPill()) {
            text({m_rect.width / 2, 15}, m_card.title, kTextSize, Face::Bold, m_palette.text, Align::Centre);
            text({m_rect.width / 2, 29}, m_card.detail, kSmallSize, Face::Mono, m_palette.mutedText, Align::Centre);
        } else if (m_card.kind == CardKind::Fold) {
            paintFold();
        } else {
            paintOp();
        }
    }

private:
    bool isPill() const { return m_card.kind == CardKind::Source || m_card.kind == CardKind::Output; }
    double right() const { return m_rect.width - kRightInset; }
    Colour shown(Colour colour) const { return m_look.dimmed ? mix(colour, m_palette.canvas, kDimming) : colour; }

    // These take places within the card.
    void box(const Rect& rect, double radius, Colour fill, Stroke stroke = {}) {
        stroke.colour = shown(stroke.colour);
        m_picture.shapes.emplace_back(BoxShape{rect.moved(m_rect.corner()), radius, shown(fill), stroke});
    }
    void text(Point at, std::string words, double size, Face face, Colour colour, Align align = Align::Left) {
        if (words.empty()) return;
        m_picture.shapes.emplace_back(
            TextShape{at + m_rect.corner(), std::move(words), size, face, align, shown(colour)});
    }
    void mark(Mark which, Point at, Colour ink, double size = kMarkSize) {
        addMark(m_picture, which, Rect{at.x, at.y, size, size}.moved(m_rect.corner()), shown(ink));
    }
    Rect whole() const { return {0, 0, m_rect.width, m_rect.height}; }

    void paintBlock() {
        if (m_card.isStub()) return;
        Colour fill = mix(m_ink, m_palette.canvas, m_look.undecided ? 0.85 : 0.55);
        if (m_look.fill.visible()) fill = mix(m_fill, m_palette.text, 0.15);
        if (m_look.lit || m_look.hits > 0) fill = m_palette.lit;
        const double pixel = 1 / m_zoom;
        box(Rect::around(whole().centre(), std::max(m_rect.width, 2 * pixel), std::max(m_rect.height, pixel)), 0, fill);
    }

    void paintBody() {
        const double radius = isPill() || m_card.isStub() ? m_rect.height / 2 : kCorner;
        Stroke border{m_ink, m_status == Status::Unmatched ? 2.0 : 1.0};
        border.dashed = m_zoom >= kReadingZoom && (m_card.isStub() || (m_card.assumed && !m_look.undecided));
        if (m_look.undecided) border.colour = mix(m_ink, m_palette.canvas, 0.5);
        if (m_look.besideSelected && m_status == Status::Exact) border.colour = m_palette.text;
        if (m_look.lit)
            box(whole().grown(4), radius + 4, mix(m_palette.lit, m_palette.canvas, 0.7), {m_palette.lit, 1.5});
        if (m_card.kind == CardKind::Fold) {
            for (const double shift : {6.0, 3.0}) box(whole().moved({shift, shift}), radius, m_fill, {border.colour});
        }
        box(whole(), radius, m_fill, border);
        if (m_card.kind != CardKind::Op || m_look.undecided || m_zoom < kReadingZoom) return;
        if (m_status == Status::Unmapped) paintHatch();
        box({3, 5, 3, m_rect.height - 10}, 1.5, m_status == Status::Exact ? mix(m_ink, m_fill, 0.6) : m_ink);
    }

    void paintHatch() {
        const Rect inside = m_rect.grown(-3);
        for (int start = 10; start < inside.width + inside.height; start += 10) {
            const double top = std::min<double>(start, inside.width);
            const double side = std::min<double>(start, inside.height);
            m_picture.shapes.emplace_back(PathShape{
                .points = {inside.corner() + Point{top, start - top}, inside.corner() + Point{start - side, side}},
                .stroke = {shown(mix(m_ink, m_fill, 0.82))}});
        }
    }

    void paintLargeTitle() {
        const double size = std::max(24.0, kTextSize * 0.9 / m_zoom);
        if (m_card.isStub()) return;
        const double middle = m_rect.height / 2;
        const bool marked = !isPill() && !m_look.undecided && m_status != Status::Exact;
        const double left = marked ? 36 : 8;
        if (marked) mark(markOf(m_status), {10, middle - 10}, m_ink, 20);
        text({(left + right()) / 2, middle + size / 3}, fitted(m_card.title, right() - left, size, Face::Plain), size,
             Face::Plain, m_look.undecided ? m_palette.mutedText : m_palette.text, Align::Centre);
    }

    void paintOp() {
        text({kCardInset + 15, 18}, m_card.title, kTitleSize, Face::Bold,
             m_look.undecided ? m_palette.mutedText : m_palette.text);
        text({kCardInset, 33}, m_card.name, kTextSize, Face::Plain, m_palette.mutedText);
        paintChips();
        if (m_look.undecided) {
            text({kCardInset, 48}, "not decided yet", kTextSize, Face::Plain, m_palette.mutedText);
            return;
        }
        mark(markOf(m_status), {kCardInset, 8.5}, m_ink);
        if (m_card.fellBack) {
            const double width = textWidth(m_card.badge, kSmallSize, Face::Plain) + 19;
            box({right() + 3 - width, 6, width, 15}, 3, m_palette.text);
            mark(Mark::FellBack, {right() + 7 - width, 9}, m_palette.canvas, 9);
        }
        text({right(), 17.5}, m_card.badge, kSmallSize, Face::Plain,
             m_card.fellBack ? m_palette.canvas : m_palette.mutedText, Align::Right);
        double x = right() - kMarkSize;
        for (const auto& [flagged, which] :
             {std::pair(m_card.differs, Mark::Differs), {m_card.warned, Mark::Warning}}) {
            if (!flagged) continue;
            mark(which, {x, 24}, inkOf(which, m_palette));
            x -= kMarkSize + 3;
        }
        if (m_card.assumed)
            text({x + kMarkSize / 2, 33}, "?", kTextSize, Face::Bold, m_palette.mutedText, Align::Centre);
        const double room = right() - kCardInset - textWidth(m_look.number, kTextSize, Face::Bold);
        const Face face = m_look.caption.empty() ? Face::Mono : Face::Bold;
        text({kCardInset, 48}, fitted(m_look.caption.empty() ? m_card.detail : m_look.caption, room, kTextSize, face),
             kTextSize, face, m_palette.text);
        text({right(), 48}, m_look.number, kTextSize, Face::Bold, m_palette.text, Align::Right);
    }

    void paintChips() {
        for (std::size_t index = 0; index < m_card.chips.size(); ++index) {
            const Chip& chip = m_card.chips[index];
            const Rect rect = chip.rect.moved(m_rect.corner() * -1);
            // A converted weight is outlined, as a conversion's pill is.
            const bool converted = m_conversions && !chip.conversions.empty() && !m_look.undecided;
            Stroke outline{converted ? m_palette.edge : Colour{}};
            if ((m_look.litChips >> index & 1U) != 0) outline = {m_palette.lit, 2};
            box(rect, converted ? rect.height / 2 : 3, mix(m_fill, m_palette.text, 0.07), outline);
            text({rect.centre().x, rect.y + 11}, chip.text, kSmallSize, Face::Plain, m_palette.mutedText,
                 Align::Centre);
        }
    }

    void paintFold() {
        const Tally& tally = m_scene.hierarchy->groups[m_card.group].tally;
        mark(Mark::Closed, {kCardInset - 1, 8.5}, m_palette.text);
        text({kCardInset + 14, 18}, m_card.title, kTitleSize, Face::Bold, m_palette.text);
        text({right(), 17.5}, m_card.badge, kSmallSize, Face::Plain, m_palette.mutedText, Align::Right);
        text({kCardInset, 34}, m_card.name, kTextSize, Face::Plain, m_palette.mutedText);
        if (m_look.undecided) return;
        const double baseline = m_rect.height - 20;
        const std::string note = m_look.hits > 0 ? counted(m_look.hits, "hit") : m_look.number;
        text({right(), baseline}, note, kTextSize, Face::Bold, m_palette.text, Align::Right);
        const double end = right() - textWidth(note, kTextSize, Face::Bold);
        double x = kCardInset;
        const auto count = [&](Mark which, std::uint32_t number) {
            const std::string digits = std::to_string(number);
            const double width = kMarkSize + 3 + textWidth(digits, kTextSize, Face::Mono);
            if (number == 0 || x + width > end) return;
            mark(which, {x, baseline - 9}, inkOf(which, m_palette));
            text({x + kMarkSize + 3, baseline}, digits, kTextSize, Face::Mono, m_palette.text);
            x += width + 8;
        };
        for (const Status status : kStatusesWorstFirst) {
            if (status == Status::Exact) {
                count(Mark::Differs, tally.differs);
                count(Mark::FellBack, tally.fellBack);
            }
            count(markOf(status), tally.count(status));
        }
        paintBar(tally);
    }

    void paintBar(const Tally& tally) {
        constexpr double kLeastShare = 3;
        const Rect bar{kCardInset, m_rect.height - 13, right() - kCardInset, 5};
        box(bar, 0, mix(m_palette.tone(Status::Exact).ink, m_fill, 0.7));
        double x = bar.x;
        for (const Status status : kStatusesWorstFirst) {
            const std::uint32_t number = tally.count(status);
            if (status == Status::Exact || number == 0) continue;
            const double width = std::min(std::max(bar.width * number / tally.ops(), kLeastShare), bar.right() - x);
            box({x, bar.y, width, bar.height}, 0, m_palette.tone(status).ink);
            x += width;
        }
    }

    Picture& m_picture;
    const Scene& m_scene;
    const Palette& m_palette;
    const Card& m_card;
    const CardLook& m_look;
    Rect m_rect;
    double m_zoom;
    bool m_conversions;
    Status m_status;
    Colour m_ink, m_fill;
};

}  // namespace

void addCard(Picture& picture, const Scene& scene, const Look& look, std::size_t card, double zoom) {
    CardPainter(picture, scene, look, card, zoom).paint();
}

}  // namespace kernelscope
