#pragma once

#include <instep/app/canvas.hpp>

#include <algorithm>

namespace instep::app {

/// A place in a picture, from its top left. Every picture is `picture_height` of these units high.
struct Dot {
    double x = 0;
    double y = 0;
};

inline constexpr double picture_height = 720;

/// Maps the world onto a picture.
struct Camera {
    /// Units to the metre. At the most, the largest shape still fits Cairo's 24-bit coordinates.
    static constexpr double min_scale = 0.005;
    static constexpr double max_scale = 600;

    Spot center;
    double scale = 30;
    double width = 1280;

    [[nodiscard]] Dot to_picture(Spot spot) const {
        return {width / 2 + (spot.x - center.x) * scale, picture_height / 2 - (spot.y - center.y) * scale};
    }
    [[nodiscard]] Spot to_world(Dot dot) const {
        return {center.x + (dot.x - width / 2) / scale, center.y - (dot.y - picture_height / 2) / scale};
    }

    /// The part of the world in the picture, and a margin around it, m.
    [[nodiscard]] Bounds visible(double margin = 0) const {
        const Spot lower = to_world({0, picture_height});
        const Spot upper = to_world({width, 0});
        return {{from_double(lower.x - margin), from_double(lower.y - margin)},
                {from_double(upper.x + margin), from_double(upper.y + margin)}};
    }

    void fit(const Bounds& bounds) {
        const Spot lower = bounds.lower;
        const Spot upper = bounds.upper;
        center = {(lower.x + upper.x) / 2, (lower.y + upper.y) / 2};
        const double across = width / std::max(upper.x - lower.x, 0.01);
        scale = std::clamp(std::min(across, picture_height / std::max(upper.y - lower.y, 0.01)), min_scale,
                           max_scale);
    }

    /// Moves the picture's content by so many units.
    void pan(double right, double down) { center = {center.x - right / scale, center.y + down / scale}; }

    /// Zooms, and keeps what is at `pivot` in its place.
    void zoom(double factor, Dot pivot) {
        const Spot held = to_world(pivot);
        scale = std::clamp(scale * factor, min_scale, max_scale);
        const Dot moved = to_picture(held);
        pan(pivot.x - moved.x, pivot.y - moved.y);
    }
};

}  // namespace instep::app
