#pragma once

#include "query/rounded_polygon.hpp"
#include "query/search.hpp"

namespace instep::physics {

/// What a query asks about: a point, a probe or a shape.
struct QueryShape {
    RoundedPolygon polygon;
    /// In the world.
    Point origin{};
    Point centroid{};
    Aabb aabb;

    explicit QueryShape(Vec2 point);
    /// The hull must be no plane.
    explicit QueryShape(const PlacedHull& placed);
};

/// A probe's hull, whose origin is in the world, or what is wrong with the probe.
Result<Hull> hull_of(const Probe& probe);

inline PlacedHull in_world(const Hull& probe) {
    return {&probe, to<20>(probe.origin), {}};
}

/// How something meets a shape, in the world.
struct SurfaceContact {
    Point point;
    Direction normal;
    /// Of the thing, when it meets the shape; and how far it has sunk in.
    Point centroid;
    Length depth;
};

inline bool is_one_sided(const ShapeSlot& shape) {
    return shape.hull.form == Form::link || shape.one_way != Vec2{};
}

/// Whether a chain link or a one-way shape stops what meets it so, as it would stop a body.
bool blocks(const FoundShape& target, const SurfaceContact& contact);

}  // namespace instep::physics
