#include "viewer/painter.hpp"

#include <array>
#include <cmath>
#include <numbers>

namespace instep::app {

void Painter::add_path(std::span<const ScreenPoint> points) {
    for (const ScreenPoint& point : points) {
        line_to(point);
    }
}

void Painter::circle(ScreenPoint center, double radius, const Style& style) {
    if (std::isfinite(center.x + center.y + radius)) {
        arc(center, radius, 0, 2 * std::numbers::pi, false);
        fill_and_stroke(style);
    }
}

void Painter::line(std::span<const ScreenPoint> points, const Style& style) {
    add_path(points);
    fill_and_stroke({{}, style.stroke, style.stroke_width});
}

void Painter::line(ScreenPoint from, ScreenPoint to, Paint paint, double thickness) {
    line(std::array{from, to}, {{}, paint, thickness});
}

void Painter::polygon(std::span<const ScreenPoint> corners, const Style& style) {
    add_path(corners);
    close_path();
    fill_and_stroke(style);
}

void Painter::rounded(std::span<const ScreenPoint> corners, double radius, const Style& style) {
    if (radius <= 0) {
        polygon(corners, style);
        return;
    }
    const auto outward = [&](std::size_t edge) {
        const ScreenPoint from = corners[edge % corners.size()];
        const ScreenPoint to = corners[(edge + 1) % corners.size()];
        return std::atan2(to.x - from.x, from.y - to.y);
    };
    for (std::size_t i = 0; i < corners.size(); ++i) {
        arc(corners[i], radius, outward(i + corners.size() - 1), outward(i), true);
    }
    close_path();
    fill_and_stroke(style);
}

void Painter::panel(ScreenPoint corner, double width, double height, Paint fill) {
    const double radius = std::min({6.0, width / 2, height / 2});
    const ScreenPoint top_left{corner.x + radius, corner.y + radius};
    const ScreenPoint bottom_right{corner.x + width - radius, corner.y + height - radius};
    constexpr double quarter = std::numbers::pi / 2;
    arc(bottom_right, radius, 0, quarter, false);
    arc({top_left.x, bottom_right.y}, radius, quarter, 2 * quarter, false);
    arc(top_left, radius, 2 * quarter, 3 * quarter, false);
    arc({bottom_right.x, top_left.y}, radius, 3 * quarter, 4 * quarter, false);
    fill_and_stroke({fill});
}

}  // namespace instep::app
