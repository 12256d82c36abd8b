#include "app/gui/widgets/picture_painter.h"

#include <QFontDatabase>
#include <QFontMetricsF>
#include <QGuiApplication>
#include <QPainter>
#include <QPainterPath>
#include <QPixmapCache>
#include <cmath>

#include "app/gui/widgets/painting.h"

namespace kernelscope {
namespace {

constexpr std::size_t kMostLines = 8000;
constexpr double kOffScreen = 64;
constexpr double kLeastRadius = 2.6;  // a corner this small is not worth its time in a frame of a thousand cards

QRectF onPixels(const QRectF& rect) {
    const QPointF corner(std::round(rect.x()), std::round(rect.y()));
    return {corner, QSizeF(std::max(std::round(rect.right()) - corner.x(), 1.0),
                           std::max(std::round(rect.bottom()) - corner.y(), 1.0))};
}

/// The smallest box with these corners.
QPixmap cornersOf(const QColor& fill, const QColor& ink, int border, double radius) {
    const QString key = QString::asprintf("corners %x %x %d %.1f", fill.rgba(), ink.rgba(), border, radius);
    QPixmap corners;
    if (QPixmapCache::find(key, &corners)) return corners;
    const int size = 2 * static_cast<int>(std::ceil(radius + border));
    corners = QPixmap(size, size);
    corners.fill(Qt::transparent);
    QPainter painter(&corners);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(border > 0 ? QPen(ink, border) : QPen(Qt::NoPen));
    painter.setBrush(fill);
    painter.drawRoundedRect(QRectF(border / 2.0, border / 2.0, size - border, size - border), radius, radius);
    painter.end();
    QPixmapCache::insert(key, corners);
    return corners;
}

/// Smoothing every box's whole outline would be most of a frame's time, and only its corners need it.
void drawFromCorners(QPainter& painter, const BoxShape& box, const QRect& rect, int border, double radius) {
    const QColor fill = toQColor(box.fill), ink = toQColor(box.stroke.colour);
    const QPixmap corners = cornersOf(fill, ink, border, radius);
    const int side = corners.width() / 2, across = rect.width() - 2 * side, down = rect.height() - 2 * side;
    painter.fillRect(rect.adjusted(0, side, 0, -side), fill);
    for (const int far : {0, 1}) {
        const int top = rect.y() + far * (side + down);
        painter.fillRect(rect.x() + side, top, across, side, fill);
        painter.drawPixmap(rect.x(), top, corners, 0, far * side, side, side);
        painter.drawPixmap(rect.x() + side + across, top, corners, side, far * side, side, side);
        if (border == 0) continue;
        painter.fillRect(rect.x() + side, rect.y() + far * (rect.height() - border), across, border, ink);
        painter.fillRect(rect.x() + far * (rect.width() - border), rect.y() + side, border, down, ink);
    }
}

}  // namespace

void PicturePainter::paint(QPainter& painter, const Picture& picture, double zoom, Point shift) {
    if (m_lines > kMostLines) {
        m_typefaces.clear();
        m_lines = 0;
    }
    // Working in the device's pixels keeps borders sharp, and lets zooms share their glyphs.
    const double ratio = painter.device()->devicePixelRatioF();
    painter.save();
    painter.scale(1 / ratio, 1 / ratio);
    painter.setRenderHint(QPainter::Antialiasing);
    m_zoom = zoom * ratio;
    m_shift = shift * ratio;
    m_visible = QRectF(placed(picture.bounds.corner()), placed({picture.bounds.right(), picture.bounds.bottom()}))
                    .adjusted(-kOffScreen, -kOffScreen, kOffScreen, kOffScreen);
    for (const auto& shape : picture.shapes) std::visit([&](const auto& each) { draw(painter, each); }, shape);
    painter.restore();
}

double PicturePainter::penWidth(const Stroke& stroke) const {
    const double width = stroke.width * m_zoom;
    return width < 1.3 ? 1 : width;  // Qt draws a line of one pixel several times faster
}

void PicturePainter::setPen(QPainter& painter, const Stroke& stroke, double width) const {
    if (!stroke.colour.visible()) {
        painter.setPen(Qt::NoPen);
        return;
    }
    painter.setPen(QPen(toQColor(stroke.colour), width, stroke.dashed ? Qt::DashLine : Qt::SolidLine,
                        stroke.dashed ? Qt::FlatCap : Qt::RoundCap, Qt::RoundJoin));
}

void PicturePainter::draw(QPainter& painter, const BoxShape& box) const {
    QRectF rect(placed(box.rect.corner()), QSizeF(box.rect.width * m_zoom, box.rect.height * m_zoom));
    const double radius = box.radius * m_zoom;
    const bool isDot = radius >= 1 && std::max(rect.width(), rect.height()) < 14;
    if (!isDot) rect = onPixels(rect & m_visible);
    const double width = isDot ? penWidth(box.stroke) : std::round(penWidth(box.stroke));
    if (radius < kLeastRadius && !isDot && box.fill.visible() && !box.stroke.dashed) {
        const int border = box.stroke.colour.visible() ? static_cast<int>(width) : 0;
        if (border > 0) painter.fillRect(rect.toRect(), toQColor(box.stroke.colour));
        const QRect inside = rect.toRect().adjusted(border, border, -border, -border);
        if (inside.isValid()) painter.fillRect(inside, toQColor(box.fill));
        return;
    }
    const int side = static_cast<int>(std::ceil(radius + width));
    if (!isDot && !box.stroke.dashed && toQColor(box.fill).alpha() == 255 &&
        2 * side <= std::min(rect.width(), rect.height()))
        return drawFromCorners(painter, box, rect.toRect(), box.stroke.colour.visible() ? static_cast<int>(width) : 0,
                               radius);
    if (box.stroke.colour.visible() && !isDot) rect.adjust(width / 2, width / 2, -width / 2, -width / 2);
    setPen(painter, box.stroke, width);
    painter.setBrush(box.fill.visible() ? QBrush(toQColor(box.fill)) : QBrush());
    const double corner = std::min({radius, rect.width() / 2, rect.height() / 2});
    painter.drawRoundedRect(rect, corner, corner);
}

void PicturePainter::draw(QPainter& painter, const PathShape& shape) const {
    const double width = penWidth(shape.stroke);
    setPen(painter, shape.stroke, width);
    painter.setBrush(shape.fill.visible() ? QBrush(toQColor(shape.fill)) : QBrush());
    const std::vector<Point>& points = shape.points;
    QPainterPath path(placed(points.front()));
    for (std::size_t index = 1; index < points.size(); index += shape.curved ? 3 : 1) {
        if (!shape.curved) {
            path.lineTo(placed(points[index]));
        } else if (points[index - 1].x == points[index + 2].x && points[index].x == points[index + 1].x) {
            path.lineTo(placed(points[index + 2]));
        } else {
            path.cubicTo(placed(points[index]), placed(points[index + 1]), placed(points[index + 2]));
        }
    }
    if (shape.fill.visible()) path.closeSubpath();
    painter.drawPath(path);
}

PicturePainter::Typeface& PicturePainter::typeface(Face face, int pixels) {
    const auto [found, isNew] = m_typefaces.try_emplace({face, pixels});
    Typeface& result = found->second;
    if (!isNew) return result;
    result.font = face == Face::Mono ? QFontDatabase::systemFont(QFontDatabase::FixedFont) : QGuiApplication::font();
    if (face == Face::Mono) result.font.setStyleHint(QFont::Monospace);
    result.font.setBold(face == Face::Bold);
    result.font.setPixelSize(pixels);
    result.font.setHintingPreference(QFont::PreferVerticalHinting);  // widths then follow the zoom
    result.font.setStyleStrategy(QFont::NoSubpixelAntialias);
    result.ascent = QFontMetricsF(result.font).ascent();
    return result;
}

void PicturePainter::draw(QPainter& painter, const TextShape& text) {
    Typeface& face = typeface(text.face, std::max(static_cast<int>(text.size * m_zoom + 0.25), 1));
    const auto [found, isNew] = face.lines.try_emplace(text.text);
    QStaticText& line = found->second;
    if (isNew) {
        ++m_lines;
        line.setTextFormat(Qt::PlainText);
        line.setText(QString::fromStdString(text.text));
        line.prepare(QTransform(), face.font);
    }
    QPointF at = placed(text.at) - QPointF(0, face.ascent);
    if (text.align != Align::Left) at.rx() -= line.size().width() / (text.align == Align::Centre ? 2 : 1);
    painter.setFont(face.font);
    painter.setPen(toQColor(text.colour));
    painter.drawStaticText(QPointF(std::round(at.x()), std::round(at.y() + face.ascent) - face.ascent), line);
}

}  // namespace kernelscope
