#pragma once

#include "engine/drawing/picture.h"

namespace kernelscope {

inline constexpr double kLineSpacing = 1.45;

/// Broken at spaces. A word that is wider than a line is cut in the middle.
std::vector<std::string> wrappedLines(std::string_view text, double width, double size, Face face);

/// Lines of text from `y` downward.
struct Paragraphs {
    double width = 0;
    Picture picture;
    double y = 0;

    void add(std::string_view text, double size, Face face, Colour colour);
};

/// Puts one picture's shapes on top of another's.
void append(Picture& to, Picture from, Point shift);

}  // namespace kernelscope
