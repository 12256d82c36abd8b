#include <cairo/cairo-pdf.h>
#include <cairo/cairo.h>
#include <fmt/format.h>
#include <pango/pangocairo.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ostream>

#include "engine/drawing/draw_scene.h"
#include "engine/reports/picture_reports.h"
#include "engine/reports/picture_sheet.h"
#include "engine/reports/report_pages.h"

namespace kernelscope {
namespace {

constexpr std::size_t kMostPngCards = 1000;
constexpr double kLongestPng = 32'000, kMostPixels = 48e6, kSharpPixels = 8e6;

using Surface = std::unique_ptr<cairo_surface_t, void (*)(cairo_surface_t*)>;

cairo_status_t writeTo(void* stream, const unsigned char* bytes, unsigned size) {
    static_cast<std::ostream*>(stream)->write(reinterpret_cast<const char*>(bytes), size);
    return CAIRO_STATUS_SUCCESS;  // the stream's owner reports a failed write
}

void check(cairo_status_t status) {
    if (status != CAIRO_STATUS_SUCCESS)
        throw Error({.cause = fmt::format("cannot draw the picture: {}", cairo_status_to_string(status))});
}

class CairoPainter {
public:
    CairoPainter(cairo_surface_t* surface, double scale)
        : m_owner(cairo_create(surface), cairo_destroy), m_cairo(m_owner.get()) {
        cairo_scale(m_cairo, scale, scale);
        cairo_set_line_join(m_cairo, CAIRO_LINE_JOIN_ROUND);
        // The desktop's font settings must not reach the bytes.
        cairo_font_options_t* options = cairo_font_options_create();
        cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
        cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
        cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
        PangoContext* context = pango_cairo_create_context(m_cairo);
        pango_cairo_context_set_font_options(context, options);
        pango_context_set_language(context, pango_language_from_string("en"));
        pango_context_set_round_glyph_positions(context, FALSE);
        m_layout.reset(pango_layout_new(context));
        pango_layout_set_auto_dir(m_layout.get(), FALSE);
        g_object_unref(context);
        cairo_font_options_destroy(options);
    }

    /// What lies within the picture's bounds, scaled to fill `place`.
    void paint(const Picture& picture, const Rect& place, Progress& progress) {
        cairo_save(m_cairo);
        cairo_rectangle(m_cairo, place.x, place.y, place.width, place.height);
        cairo_clip(m_cairo);
        cairo_translate(m_cairo, place.x, place.y);
        cairo_scale(m_cairo, place.width / picture.bounds.width, place.height / picture.bounds.height);
        cairo_translate(m_cairo, -picture.bounds.x, -picture.bounds.y);
        use(picture.background);
        cairo_paint(m_cairo);
        for (std::size_t index = 0; index < picture.shapes.size(); ++index) {
            progress.step("Painting", index, picture.shapes.size());
            std::visit([this](const auto& shape) { draw(shape); }, picture.shapes[index]);
        }
        cairo_restore(m_cairo);
        check(cairo_status(m_cairo));
    }

private:
    void use(Colour colour) {
        cairo_set_source_rgb(m_cairo, colour.red / 255.0, colour.green / 255.0, colour.blue / 255.0);
    }

    void finish(Colour fill, const Stroke& stroke) {
        if (fill.visible()) {
            use(fill);
            cairo_fill_preserve(m_cairo);
        }
        if (stroke.colour.visible()) {
            constexpr std::array kDashes{4.0, 2.0};
            use(stroke.colour);
            cairo_set_line_width(m_cairo, stroke.width);
            cairo_set_line_cap(m_cairo, stroke.dashed ? CAIRO_LINE_CAP_BUTT : CAIRO_LINE_CAP_ROUND);
            cairo_set_dash(m_cairo, kDashes.data(), stroke.dashed ? kDashes.size() : 0, 0);
            cairo_stroke(m_cairo);
        }
        cairo_new_path(m_cairo);
    }

    void draw(const BoxShape& box) {
        constexpr double kQuarter = std::numbers::pi / 2;
        const Rect centres = box.rect.grown(-box.radius);
        cairo_arc(m_cairo, centres.right(), centres.bottom(), box.radius, 0, kQuarter);
        cairo_arc(m_cairo, centres.x, centres.bottom(), box.radius, kQuarter, 2 * kQuarter);
        cairo_arc(m_cairo, centres.x, centres.y, box.radius, 2 * kQuarter, 3 * kQuarter);
        cairo_arc(m_cairo, centres.right(), centres.y, box.radius, 3 * kQuarter, 4 * kQuarter);
        cairo_close_path(m_cairo);
        finish(box.fill, box.stroke);
    }

    void draw(const PathShape& path) {
        const std::vector<Point>& points = path.points;
        cairo_move_to(m_cairo, points.front().x, points.front().y);
        for (std::size_t at = 1; at < points.size(); at += path.curved ? 3 : 1) {
            if (path.curved) {
                cairo_curve_to(m_cairo, points[at].x, points[at].y, points[at + 1].x, points[at + 1].y,
                               points[at + 2].x, points[at + 2].y);
            } else {
                cairo_line_to(m_cairo, points[at].x, points[at].y);
            }
        }
        finish(path.fill, path.stroke);
    }

    void draw(const TextShape& text) {
        // Pango, unlike Cairo alone, takes a character that DejaVu lacks from another font.
        PangoFontDescription* font = pango_font_description_new();
        pango_font_description_set_family_static(font, text.face == Face::Mono ? "DejaVu Sans Mono" : "DejaVu Sans");
        pango_font_description_set_weight(font, text.face == Face::Bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
        pango_font_description_set_absolute_size(font, text.size * PANGO_SCALE);
        pango_layout_set_font_description(m_layout.get(), font);
        pango_font_description_free(font);
        pango_layout_set_text(m_layout.get(), withoutNonCharacters(text.text).c_str(), -1);

        PangoLayoutLine* line = pango_layout_get_line_readonly(m_layout.get(), 0);
        PangoRectangle extents{};
        pango_layout_line_get_extents(line, nullptr, &extents);
        cairo_move_to(m_cairo, text.at.x - pango_units_to_double(extents.width) * static_cast<int>(text.align) / 2,
                      text.at.y);
        use(text.colour);
        pango_cairo_show_layout_line(m_cairo, line);
        cairo_new_path(m_cairo);
    }

    /// Cairo gives up the whole picture at U+FFFE or its like.
    static std::string withoutNonCharacters(std::string text) {
        for (std::size_t at = 0; at + 2 < text.size(); ++at) {
            const std::string_view three = std::string_view(text).substr(at, 3);
            const bool endsPlane =
                (three[0] & 0x0F) == 0x0F && (three.ends_with("\xBF\xBE") || three.ends_with("\xBF\xBF"));
            const bool reserved = three.starts_with("\xEF\xB7") && three >= "\xEF\xB7\x90" && three <= "\xEF\xB7\xAF";
            if (endsPlane || reserved) text[at + 2] = '\xBD';
        }
        return text;
    }

    std::unique_ptr<cairo_t, void (*)(cairo_t*)> m_owner;
    cairo_t* m_cairo;
    std::unique_ptr<PangoLayout, void (*)(void*)> m_layout{nullptr, g_object_unref};
};

double pngScale(const Rect& bounds) {
    const double area = bounds.width * bounds.height;
    const double wanted = area * 4 <= kSharpPixels ? 2 : 1;
    return std::min({wanted, kLongestPng / std::max(bounds.width, bounds.height), std::sqrt(kMostPixels / area)});
}

}  // namespace

void writePngReport(const ReportRequest& request, std::ostream& out) {
    Picture sheet = drawSheet(request, kMostPngCards);
    // A PNG cannot be zoomed, so it folds until its cards can be read.
    for (const std::size_t cards : {150, 30}) {
        if (pngScale(sheet.bounds) < kReadingZoom) sheet = drawSheet(request, cards);
    }
    const double scale = pngScale(sheet.bounds);
    const Surface surface(
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, static_cast<int>(std::ceil(sheet.bounds.width * scale)),
                                   static_cast<int>(std::ceil(sheet.bounds.height * scale))),
        cairo_surface_destroy);
    CairoPainter(surface.get(), scale).paint(sheet, sheet.bounds, request.progress);
    check(cairo_surface_write_to_png_stream(surface.get(), writeTo, &out));
}

void writePdfReport(const ReportRequest& request, std::ostream& out) {
    const std::vector<Page> pages = layOutPages(request);
    const Surface surface(cairo_pdf_surface_create_for_stream(writeTo, &out, kPageWidth, kPageHeight),
                          cairo_surface_destroy);
    cairo_pdf_surface_restrict_to_version(surface.get(), CAIRO_PDF_VERSION_1_4);        // whichever Cairo writes it
    cairo_pdf_surface_set_metadata(surface.get(), CAIRO_PDF_METADATA_CREATE_DATE, "");  // else it is the present time
    for (const Page& page : pages) {
        CairoPainter painter(surface.get(), 1);
        painter.paint(page.text, page.text.bounds, request.progress);
        for (const Inset& inset : page.insets) painter.paint(inset.picture, inset.place, request.progress);
        cairo_surface_show_page(surface.get());
    }
    cairo_surface_finish(surface.get());
    check(cairo_surface_status(surface.get()));
}

}  // namespace kernelscope
