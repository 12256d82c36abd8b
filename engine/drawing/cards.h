#pragma once

#include "engine/drawing/scene.h"

namespace kernelscope {

inline constexpr double kTitleSize = 12.5, kTextSize = 11, kSmallSize = 10;
inline constexpr double kCardHeight = 56, kCardInset = 12;

/// These have their corner at the origin. A card's size depends on the graph alone, never on a verdict.
Card unitCard(const Hierarchy& hierarchy, std::uint32_t unit);
Card foldCard(const Hierarchy& hierarchy, std::uint32_t group);
Card stubCard(const Hierarchy& hierarchy, CardKind kind, std::vector<std::uint32_t> edges);

/// Puts the conversions on the wires that arrive at their readers, so that no two pills overlap.
void addPills(Scene& scene);

/// `f16 NC1HWC0 8×64×56×56`: the value as its producer leaves it.
std::string valueLabel(const Analysis& analysis, Value value, bool withShape);
/// The same with its shape, and without its format.
std::string briefValueLabel(const Analysis& analysis, Value value);
/// A backend's name, short enough for a badge.
std::string_view badgeOf(Symbol backend);

}  // namespace kernelscope
