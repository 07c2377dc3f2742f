#pragma once

#include "geometry/aabb.hpp"

#include <instep/core/limits.hpp>

#include <array>

namespace instep::physics {

enum class Form : std::uint8_t { convex, link, plane };

/// Every geometry in one form: a convex core of 1 to 8 vertices with a skin. A circle has one vertex; a
/// capsule, a segment and a chain link have two, and so two faces back to back; a plane has none.
struct Hull {
    static constexpr std::size_t capacity = limits::max_polygon_corners;

    // The members up to the origin, and the vertices, define it; the rest follow from them.
    Form form = Form::convex;
    std::uint8_t count = 0;
    Fixed radius;
    /// The centre of the vertices' bounding box, in the body's frame. All else is relative to it.
    Vec2 origin;
    /// The farthest that the outline is from the origin, and the nearest that it is to the centroid.
    Fixed reach;
    Fixed thickness;
    /// Anticlockwise. A link's face 0 is its front, and its vertices 2 and 3 are the chain's points beyond
    /// vertices 0 and 1, or those same vertices where the chain ends. A plane keeps its normal in vertex 0.
    std::array<Vec2, capacity> vertices{};
    /// Of the face from each vertex to the next, outward. A link's 2 and 3 are those of its neighbours.
    std::array<PackedVector<30>, capacity> normals{};
    /// Half the sizes of the core's rectangle.
    Vec2 half;
    Vec2 centroid;
    /// m²; and the second moment about the centroid over the area, m².
    Wide area;
    Wide gyration;

    [[nodiscard]] std::size_t next(std::size_t vertex) const { return vertex + 1 < count ? vertex + 1 : 0; }
    [[nodiscard]] std::size_t previous(std::size_t vertex) const { return (vertex > 0 ? vertex : count) - 1; }
    [[nodiscard]] std::size_t face_count() const { return count > 1 ? count : 0; }
    /// Whether a link's chain goes on beyond vertex 0 or 1.
    [[nodiscard]] bool continues(std::size_t vertex) const {
        return vertices[vertex + 2] != vertices[vertex];
    }
};

/// The hull of a geometry that is turned by `angle` and moved by `offset`, or what is wrong with it.
Result<Hull> make_hull(const Geometry& geometry, Vec2 offset = {}, Fixed angle = 0);

/// The hull of a capsule from `end` to `-end`, or of a circle if that is zero, for use as a probe: it is not
/// checked, and has no area.
Hull centred_capsule(Vec2 end, Fixed radius);

/// Checks the defining members of a hull, which need not be trusted, and fills in the rest.
Status complete(Hull& hull);

/// The geometry that gives the same hull when moved by its origin.
Geometry geometry_of(const Hull& hull);

/// Fills in the centroid, the area and the gyration.
void measure(Hull& hull);

/// How far the outline reaches from a point of the body's frame.
Fixed farthest_point(const Hull& hull, Vec2 from);

/// A hull in the world.
struct PlacedHull {
    const Hull* hull;
    Point origin;
    Rotation rotation;

    /// A point of the hull's frame in the world.
    [[nodiscard]] Point point(Vec2 local) const { return origin + rotated<20>(rotation, exact(local)); }
    [[nodiscard]] Point vertex(std::size_t index) const { return point(hull->vertices[index]); }
    [[nodiscard]] Direction normal(std::size_t face) const {
        return rotated<30>(rotation, hull->normals[face]);
    }
    [[nodiscard]] Aabb aabb() const;
};

}  // namespace instep::physics
