#pragma once

#include "geometry/hull.hpp"

// The narrow phase. Hull B may be a plane; hull A may not. Normals point from B to A, in the world.
namespace instep::physics {

/// Whose face an axis is the normal of; neither's if it joins two corners.
enum class Owner : std::uint8_t { a, b, neither };

/// The axis along which two hulls are farthest apart, or overlap least.
struct Separation {
    Direction normal;
    /// Negative for an overlap. It never exceeds the true distance, and is within 0.3 mm of it unless the
    /// hulls are over 128 m apart.
    Length gap;
    Owner owner;
};

Separation separate(const PlacedHull& a, const PlacedHull& b);

/// The gap between the hulls' shadows on any axis, which is a lower bound on their distance.
Length gap_along(const PlacedHull& a, const PlacedHull& b, Direction normal);

/// Where two hulls touch, or come nearest.
struct Manifold {
    /// 0 to 2 points on the surface of A, in the order of the normal turned anticlockwise.
    std::size_t count = 0;
    std::array<Point, 2> points{};
    std::array<Length, 2> gaps{};
    Separation axis{};
    /// How far the hulls can slide along the face before they are past each other.
    Length face_overlap{};

    [[nodiscard]] std::size_t deepest() const { return count == 2 && gaps[1] < gaps[0] ? 1 : 0; }
    [[nodiscard]] Length gap() const { return gaps[deepest()]; }
};

/// The manifold of two hulls; only its axis if they are farther apart than `reach`, or just graze.
Manifold collide(const PlacedHull& a, const PlacedHull& b, Length reach);

/// The manifold that one face of B would have; without points if no part of A lies before that face.
Manifold collide_with_face(const PlacedHull& a, const PlacedHull& b, std::size_t face);

/// One point: that of A which lies deepest along a normal, against a surface through `surface`.
Manifold collide_with_line(const PlacedHull& a, Point surface, Direction normal);

}  // namespace instep::physics
