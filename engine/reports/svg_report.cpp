#include <fmt/format.h>

#include <cmath>
#include <ostream>

#include "engine/reports/markup.h"
#include "engine/reports/picture_reports.h"
#include "engine/reports/picture_sheet.h"

namespace kernelscope {
namespace {

constexpr std::size_t kMostCards = 5000;

double rounded(double value) { return std::round(value * 100) / 100; }

std::string paintOf(Colour fill, const Stroke& stroke) {
    std::string text = fmt::format(R"(fill="{}")", fill.visible() ? toHex(fill) : "none");
    if (stroke.colour.visible())
        text += fmt::format(R"( stroke="{}" stroke-width="{}")", toHex(stroke.colour), rounded(stroke.width));
    if (stroke.dashed) text += R"( stroke-dasharray="4 2" stroke-linecap="butt")";
    return text;
}

std::string element(const BoxShape& box) {
    return fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}" rx="{}" {}/>)", rounded(box.rect.x),
                       rounded(box.rect.y), rounded(box.rect.width), rounded(box.rect.height), rounded(box.radius),
                       paintOf(box.fill, box.stroke));
}

std::string element(const PathShape& path) {
    std::string data;
    for (std::size_t index = 0; index < path.points.size(); ++index) {
        data += index == 0 ? "M" : index == 1 && path.curved ? "C" : " ";
        data += fmt::format("{},{}", rounded(path.points[index].x), rounded(path.points[index].y));
    }
    return fmt::format(R"(<path d="{}{}" {}/>)", data, path.fill.visible() ? "Z" : "", paintOf(path.fill, path.stroke));
}

std::string element(const TextShape& text) {
    constexpr std::array kFaces{"", R"( font-weight="bold")", R"( font-family="DejaVu Sans Mono, monospace")"};
    constexpr std::array kAnchors{"", R"( text-anchor="middle")", R"( text-anchor="end")"};
    return fmt::format(R"(<text x="{}" y="{}" font-size="{}" fill="{}"{}{}>{}</text>)", rounded(text.at.x),
                       rounded(text.at.y), text.size, toHex(text.colour), kFaces[static_cast<std::size_t>(text.face)],
                       kAnchors[static_cast<std::size_t>(text.align)], escapeMarkup(text.text));
}

}  // namespace

void writeSvgReport(const ReportRequest& request, std::ostream& out) {
    const Picture sheet = drawSheet(request, kMostCards);
    out << R"(<?xml version="1.0" encoding="UTF-8"?>)" << '\n'
        << fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
                       R"(font-family="DejaVu Sans, sans-serif" stroke-linecap="round" stroke-linejoin="round">)",
                       sheet.bounds.width, sheet.bounds.height)
        << "\n<title>" << escapeMarkup(request.analysis.document->name) << "</title>\n"
        << element(BoxShape{sheet.bounds, 0, sheet.background}) << '\n';
    for (const auto& shape : sheet.shapes)
        out << std::visit([](const auto& each) { return element(each); }, shape) << '\n';
    out << "</svg>\n";
}

}  // namespace kernelscope
