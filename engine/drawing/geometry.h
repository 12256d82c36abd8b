#pragma once

#include <algorithm>

namespace kernelscope {

struct Point {
    double x = 0, y = 0;
    friend Point operator+(Point left, Point right) { return {left.x + right.x, left.y + right.y}; }
    friend Point operator-(Point left, Point right) { return {left.x - right.x, left.y - right.y}; }
    friend Point operator*(Point point, double factor) { return {point.x * factor, point.y * factor}; }
    friend bool operator==(const Point&, const Point&) = default;
};

struct Rect {
    double x = 0, y = 0, width = 0, height = 0;

    static Rect around(Point centre, double width, double height) {
        return {centre.x - width / 2, centre.y - height / 2, width, height};
    }
    double right() const { return x + width; }
    double bottom() const { return y + height; }
    Point corner() const { return {x, y}; }
    Point centre() const { return {x + width / 2, y + height / 2}; }
    Rect moved(Point by) const { return {x + by.x, y + by.y, width, height}; }
    Rect grown(double by) const { return {x - by, y - by, width + 2 * by, height + 2 * by}; }
    bool contains(Point point) const {
        return point.x >= x && point.x <= right() && point.y >= y && point.y <= bottom();
    }
    bool contains(const Rect& other) const {
        return other.x >= x && other.right() <= right() && other.y >= y && other.bottom() <= bottom();
    }
    bool touches(const Rect& other) const {
        return other.x <= right() && x <= other.right() && other.y <= bottom() && y <= other.bottom();
    }
    Rect united(const Rect& other) const {
        const Point start{std::min(x, other.x), std::min(y, other.y)};
        return {start.x, start.y, std::max(right(), other.right()) - start.x,
                std::max(bottom(), other.bottom()) - start.y};
    }
    friend bool operator==(const Rect&, const Rect&) = default;
};

}  // namespace kernelscope
