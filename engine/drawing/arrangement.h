#pragma once

#include <cstdint>
#include <vector>

#include "engine/drawing/geometry.h"
#include "engine/drawing/layouter.h"

namespace kernelscope {

/// The inside of one open group, as sizes and links alone.
struct Piece {
    /// Lines meet a frame at given offsets and spread over a card. Entries and exits are points on the border.
    enum class Role : std::uint8_t { Card, Frame, Entry, Exit };
    struct Box {
        Role role = Role::Card;
        int width = 8;  ///< a multiple of twice `kLayoutGrid`
        double height = 0;
    };
    /// `from` is less than `to`. Links from one place share their way down.
    struct Link {
        std::uint32_t from = 0, to = 0;
        int fromOffset = 0, toOffset = 0;
    };
    std::vector<Box> boxes;
    std::vector<Link> links;
};

struct Route {
    std::vector<Point> points;  ///< downward; the line is upright at each
    Point label;                ///< in the gap above the target, which has room for two pills
};

struct Arrangement {
    double width = 0, height = 0;
    std::vector<Rect> boxes;
    std::vector<Route> routes;
};

Arrangement arrange(const Piece& piece, Layouter& layouter, Progress& progress);

}  // namespace kernelscope
