#pragma once

#include "geometry/hull.hpp"

// The Minkowski difference B - A is the set of positions at which A's origin makes the two overlap. So a
// distance is that of a point to this difference, and a shape cast is a ray at it. Neither needs iteration.
namespace instep::physics {

/// Things this near to each other touch: four steps of a `Fixed`.
inline constexpr Length touch_tolerance = to<20>(Fixed::from_raw(4));

/// The point at any distance in a direction.
constexpr Point toward_far(Direction direction, Length distance) {
    return {long_product<20>(direction.x, distance), long_product<20>(direction.y, distance)};
}

/// A convex polygon with a skin, around an origin of its own. It is laid out like a `Hull`.
struct RoundedPolygon {
    static constexpr std::size_t capacity = 2 * Hull::capacity;

    std::size_t count;
    Length radius;
    std::array<Point, capacity> vertices;
    std::array<Direction, capacity> normals;

    /// A single point.
    RoundedPolygon() : count(1), radius{} { vertices[0] = {}; }

    /// A hull that is no plane, turned.
    RoundedPolygon(const Hull& hull, Rotation rotation) : count(hull.count), radius(to<20>(hull.radius)) {
        vertices[0] = rotated<20>(rotation, exact(hull.vertices[0]));
        for (std::size_t i = 0; i < hull.face_count(); ++i) {
            vertices[i] = rotated<20>(rotation, exact(hull.vertices[i]));
            normals[i] = rotated<30>(rotation, hull.normals[i]);
        }
    }

    [[nodiscard]] std::size_t next(std::size_t vertex) const { return vertex + 1 < count ? vertex + 1 : 0; }
    [[nodiscard]] std::size_t face_count() const { return count > 1 ? count : 0; }

    /// The first of the vertices that lie farthest along a direction; and how far the skin reaches there.
    [[nodiscard]] std::size_t support(Direction direction) const;
    [[nodiscard]] Length reach(Direction direction) const {
        return along(direction, vertices[support(direction)]) + radius;
    }
};

/// Every point of B less every point of A.
RoundedPolygon minkowski_difference(const RoundedPolygon& b, const RoundedPolygon& a);

/// How far something is outside a polygon, negative inside, and the direction out.
struct Gap {
    Length distance;
    Direction normal;
};

/// For a point anywhere in the world's range.
Gap gap_to(const RoundedPolygon& polygon, Point point);

/// The point of B's surface that faces A along a normal of their difference, with A's origin at `offset`.
Point witness_point(const RoundedPolygon& b, const RoundedPolygon& a, Point offset, Direction normal);

/// The point of A's surface that lies farthest against a normal.
Point support_point(const RoundedPolygon& a, Direction normal);

}  // namespace instep::physics
