#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/drawing/geometry.h"
#include "engine/drawing/palette.h"

namespace kernelscope {

struct Stroke {
    Colour colour;
    double width = 1;
    bool dashed = false;
};

struct BoxShape {
    Rect rect;
    double radius = 0;
    Colour fill;
    Stroke stroke;
};

struct PathShape {
    /// Corners; or, if `curved`, a start and then three points for each cubic Bézier segment.
    std::vector<Point> points;
    bool curved = false;
    Colour fill;  ///< a filled path is closed
    Stroke stroke;
};

enum class Face : std::uint8_t { Plain, Bold, Mono };
enum class Align : std::uint8_t { Left, Centre, Right };

/// One line of printable text.
struct TextShape {
    Point at;  ///< on the baseline
    std::string text;
    double size = 12;
    Face face = Face::Plain;
    Align align = Align::Left;
    Colour colour;
};

/// Shapes from back to front. The canvas, SVG, PNG and PDF all paint this.
struct Picture {
    Rect bounds;
    Colour background;
    std::vector<std::variant<BoxShape, PathShape, TextShape>> shapes;
};

/// Fills the square `box`.
void addMark(Picture& picture, Mark mark, const Rect& box, Colour ink);

/// An estimate that needs no font, so that a layout is the same on every machine. It suits a wide font.
double textWidth(std::string_view text, double size, Face face);
enum class Cut : std::uint8_t { Middle, End };
/// `text` made printable, valid UTF-8 and no wider than `width`.
std::string fitted(std::string_view text, double width, double size, Face face, Cut cut = Cut::Middle);

}  // namespace kernelscope
