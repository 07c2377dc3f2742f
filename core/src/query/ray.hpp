#pragma once

#include "query/rounded_polygon.hpp"
#include "query/search.hpp"

#include <algorithm>

namespace instep::physics {

/// A ray that passes a corner this closely hits it, so that none slips between neighbouring shapes.
inline constexpr Length ray_thickness = to<20>(Q<17>{1});

/// A ray of some length, as a frame in which it runs from the origin along +x.
class Ray {
public:
    /// The displacement must not be zero.
    Ray(Point start, Vector<16> displacement);

    [[nodiscard]] Point start() const { return start_; }
    [[nodiscard]] Length length() const { return length_; }
    [[nodiscard]] Rotation rotation() const { return rotation_; }

    /// A point of the world in the ray's frame.
    [[nodiscard]] Point local(Point place) const {
        const Point offset = place - start_;
        return {to<20>(dot(coarse_, offset) + to<44>(dot(fine_, offset))),
                to<20>(cross(coarse_, offset) + to<44>(cross(fine_, offset)))};
    }

    /// The vector from the start to a distance along the ray.
    [[nodiscard]] Point translation(Length distance) const {
        return to<20>(coarse_ * distance + to<44>(fine_ * distance));
    }

private:
    Point start_;
    Length length_;
    /// The direction is the sum of these. With 30 bits, a ray across the world would stray by 0.1 mm.
    Vector<24> coarse_;
    Vector<48> fine_;
    Rotation rotation_;
};

/// Where the line y = 0 enters a polygon whose origin is at `center`: x, and the normal there.
std::optional<Gap> ray_entry(const RoundedPolygon& polygon, Point center);

/// Ranks boxes by when a rectangle that moves along a ray enters them.
///
/// Each axis's distance is multiplied by the other axis's speed, which compares times without dividing.
class RayMetric {
public:
    /// The rectangle has these half sizes around the ray's start.
    RayMetric(const Ray& ray, Point half);

    [[nodiscard]] std::int64_t rank(const Aabb& aabb) const {
        const std::int64_t enter = std::max(x_.enter(aabb.left, aabb.right), y_.enter(aabb.bottom, aabb.top));
        const std::int64_t leave = std::min(x_.leave(aabb.left, aabb.right), y_.leave(aabb.bottom, aabb.top));
        return std::max(enter, std::int64_t{0}) <= leave ? enter : out_of_reach;
    }

    void shorten(Length distance) { limit = (to<16>(distance * fast_).raw + 1) * slow_; }

    std::int64_t limit = 0;

private:
    struct Axis {
        Axis(Length start, Length half, bool backward, std::int64_t other_speed);

        [[nodiscard]] std::int64_t enter(std::int64_t low, std::int64_t high) const {
            return (scale < 0 ? high : low) * scale - head;
        }
        [[nodiscard]] std::int64_t leave(std::int64_t low, std::int64_t high) const {
            return (scale < 0 ? low : high) * scale - tail;
        }

        std::int64_t scale;
        std::int64_t head;
        std::int64_t tail;
    };

    Axis x_;
    Axis y_;
    /// The greater speed along an axis, and the lesser, raw.
    Q<25> fast_;
    std::int64_t slow_;
};

}  // namespace instep::physics
