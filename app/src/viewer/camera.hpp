#pragma once

#include <instep/app/canvas.hpp>

#include <algorithm>

namespace instep::app {

/// A point on the screen or in an image, from its top left. Whatever its pixels, the screen is
/// `screen_height` of these units high.
struct ScreenPoint {
    double x = 0;
    double y = 0;
};

inline constexpr double screen_height = 720;

/// Maps world coordinates to screen coordinates.
struct Camera {
    /// Screen units per metre. At `max_scale` the largest shape still fits Cairo's 24-bit coordinates.
    static constexpr double min_scale = 0.005;
    static constexpr double max_scale = 600;

    Spot center;
    double scale = 30;
    double width = 1280;

    [[nodiscard]] ScreenPoint to_screen(Spot spot) const {
        return {width / 2 + (spot.x - center.x) * scale, screen_height / 2 - (spot.y - center.y) * scale};
    }
    [[nodiscard]] Spot to_world(ScreenPoint point) const {
        return {center.x + (point.x - width / 2) / scale, center.y - (point.y - screen_height / 2) / scale};
    }

    /// The part of the world in the picture, and a margin around it, m.
    [[nodiscard]] Bounds visible(double margin = 0) const {
        const Spot lower = to_world({0, screen_height});
        const Spot upper = to_world({width, 0});
        return {{from_double(lower.x - margin), from_double(lower.y - margin)},
                {from_double(upper.x + margin), from_double(upper.y + margin)}};
    }

    void fit(const Bounds& bounds) {
        const Spot lower = bounds.lower;
        const Spot upper = bounds.upper;
        center = {(lower.x + upper.x) / 2, (lower.y + upper.y) / 2};
        const double across = width / std::max(upper.x - lower.x, 0.01);
        scale = std::clamp(std::min(across, screen_height / std::max(upper.y - lower.y, 0.01)), min_scale,
                           max_scale);
    }

    /// Moves the picture's content by so many units.
    void pan(double right, double down) { center = {center.x - right / scale, center.y + down / scale}; }

    /// Zooms, and keeps what is at `pivot` in its place.
    void zoom(double factor, ScreenPoint pivot) {
        const Spot held = to_world(pivot);
        scale = std::clamp(scale * factor, min_scale, max_scale);
        const ScreenPoint moved = to_screen(held);
        pan(pivot.x - moved.x, pivot.y - moved.y);
    }
};

}  // namespace instep::app
