#include "app/gui/shell/theme.h"

#include <QApplication>
#include <QPainter>
#include <QSettings>
#include <QSvgRenderer>
#include <QToolTip>

#include "app/gui/canvas/painting.h"
#include "engine/base/resources.h"

namespace kernelscope {
namespace {

QPalette qtPalette(const Palette& colours) {
    const Colour base = colours.tone(Status::Exact).fill;
    const auto shade = [&](double amount) { return toQColor(mix(base, colours.text, amount)); };
    QPalette palette(shade(colours.dark ? 0.1 : 0.02), shade(colours.dark ? 0.03 : 0.04));
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::HighlightedText,
                            QPalette::ToolTipText}) {
        palette.setColor(role, toQColor(colours.text));
        palette.setColor(QPalette::Disabled, role, shade(0.45));
    }
    for (const auto role : {QPalette::Base, QPalette::ToolTipBase}) palette.setColor(role, toQColor(base));
    palette.setColor(QPalette::AlternateBase, shade(0.03));
    palette.setColor(QPalette::PlaceholderText, toQColor(colours.mutedText));
    const Colour accent = colours.tone(Status::Raised).ink;
    palette.setColor(QPalette::Highlight, toQColor(mix(mix(base, accent, 0.16), colours.text, 0.05)));
    palette.setColor(QPalette::Link, toQColor(accent));
    return palette;
}

}  // namespace

void applyTheme(Theme theme) {
    static const bool systemIsDark = paletteFor(QApplication::palette()).dark;
    [[maybe_unused]] static const QStyle* const style = QApplication::setStyle("Fusion");
    const bool dark = theme == Theme::System ? systemIsDark : theme == Theme::Dark;
    const QPalette palette = qtPalette(dark ? darkPalette() : lightPalette());
    QApplication::setPalette(palette);
    QToolTip::setPalette(palette);
}

Theme rememberedTheme() {
    const QString name = QSettings().value("theme").toString();
    return name == "dark" ? Theme::Dark : name == "light" ? Theme::Light : Theme::System;
}

void rememberTheme(Theme theme) {
    QSettings().setValue("theme", theme == Theme::Dark ? "dark" : theme == Theme::Light ? "light" : "system");
}

QIcon applicationIcon() {
    const std::string_view svg = findResource("icons/kernelscope.svg").value_or("");
    QSvgRenderer renderer(QByteArray(svg.data(), std::ssize(svg)));
    QIcon icon;
    for (const int side : {16, 32, 64, 128}) {
        QPixmap pixmap(side, side);
        pixmap.fill(Qt::transparent);
        QPainter painter(&pixmap);
        renderer.render(&painter);
        painter.end();
        icon.addPixmap(pixmap);
    }
    return icon;
}

}  // namespace kernelscope
