#include "engine/reports/paragraphs.h"

#include "engine/base/text.h"

namespace kernelscope {

std::vector<std::string> wrappedLines(std::string_view text, double width, double size, Face face) {
    std::vector<std::string> lines(1);
    for (const std::string_view piece : split(text, ' ')) {
        const std::string word = fitted(piece, width, size, face);
        if (!lines.back().empty() && textWidth(lines.back() + ' ' + word, size, face) > width) lines.emplace_back();
        lines.back() += (lines.back().empty() ? "" : " ") + word;
    }
    return lines;
}

void Paragraphs::add(std::string_view text, double size, Face face, Colour colour) {
    for (std::string& line : wrappedLines(text, width, size, face)) {
        y += size * kLineSpacing;
        picture.shapes.emplace_back(TextShape{{0, y}, std::move(line), size, face, Align::Left, colour});
    }
}

void append(Picture& to, Picture from, Point shift) {
    for (auto& shape : from.shapes) {
        if (auto* box = std::get_if<BoxShape>(&shape)) box->rect = box->rect.moved(shift);
        if (auto* text = std::get_if<TextShape>(&shape)) text->at = text->at + shift;
        if (auto* path = std::get_if<PathShape>(&shape)) {
            for (Point& point : path->points) point = point + shift;
        }
        to.shapes.push_back(std::move(shape));
    }
}

}  // namespace kernelscope
