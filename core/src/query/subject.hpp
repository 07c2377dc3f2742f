#pragma once

#include "query/outline.hpp"
#include "query/search.hpp"

namespace instep::physics::query {

/// What a query asks about: a point, a probe or a shape.
struct Subject {
    Outline outline;
    /// In the world.
    Point origin{};
    Point centroid{};
    Extent extent;

    explicit Subject(Vec2 point);
    /// The hull must be no plane.
    explicit Subject(const Placed& placed);
};

/// A probe's hull, whose origin is in the world, or what is wrong with the probe.
Result<Hull> hull_of(const Probe& probe);

inline Placed in_world(const Hull& probe) {
    return {&probe, to<20>(probe.origin), {}};
}

/// How something meets a shape, in the world.
struct Meeting {
    Point point;
    Direction normal;
    /// Of the thing, when it meets the shape; and how far it has sunk in.
    Point centroid;
    Length depth;
};

inline bool has_one_side(const ShapeSlot& shape) {
    return shape.hull.form == Form::link || shape.one_way != Vec2{};
}

/// Whether a chain link or a one-way shape stops what meets it so, by the rules that hold for bodies.
bool stops(const Target& target, const Meeting& meeting);

}  // namespace instep::physics::query
