#pragma once

#include <QIcon>

namespace kernelscope {

enum class Theme : std::uint8_t { System, Light, Dark };

/// The Fusion style in the colours that the canvas and the reports use.
void applyTheme(Theme theme);
Theme rememberedTheme();
void rememberTheme(Theme theme);
QIcon applicationIcon();

}  // namespace kernelscope
