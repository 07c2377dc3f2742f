#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <instep/core/geometry.hpp>
#include <instep/core/handles.hpp>

#include <cstdint>

namespace instep {

/// Two shapes meet only if each one's category shares a bit with the other's mask.
struct Filter {
    /// What this shape is, and what it meets.
    std::uint64_t category = 1;
    std::uint64_t mask = ~std::uint64_t{0};
    /// Shapes of one group other than 0 never meet, such as the limbs of one ragdoll.
    std::uint64_t group = 0;

    friend constexpr bool operator==(const Filter&, const Filter&) = default;

    static void fields(auto& self, auto& f) {
        f("category", self.category);
        f("mask", self.mask);
        f("group", self.group);
    }
};

/// A solid or sensing part of a body.
struct ShapeDef {
    Geometry geometry;
    /// Where the geometry's origin lies on the body, m; and its turn about that origin, rad.
    Vec2 offset;
    Fixed angle;
    /// kg/m², 0 or more. Sensors weigh nothing.
    Fixed density = 1;
    /// 0 to `limits::max_friction`. A pair of shapes uses the geometric mean.
    Fixed friction = 0.6_fx;
    /// 0 to 1. A pair of shapes uses the larger. See also `WorldDef::bounce_speed`.
    Fixed restitution;
    /// How fast the surface runs clockwise around the shape, m/s: the top of a conveyor moves right.
    Fixed surface_speed;
    /// If not zero, the shape is solid only to what arrives from this side of it, in the body's frame:
    /// {0, 1} is a platform that can be jumped through from below.
    Vec2 one_way;
    /// A sensor reports the shapes that overlap it and pushes nothing.
    bool sensor = false;
    Filter filter;
    /// The game's own number.
    std::uint64_t tag = 0;
    /// For arrows. At a hit, its body stops where it struck and moves with the other body until the step
    /// ends, so that the game can fix it there. On a body that is not dynamic, it stops what hits it. Needs
    /// rules 2.
    bool stop_on_hit = false;
    /// 0 to `limits::max_rolling_resistance`; needs rules 2. A contact resists rolling with a torque of up to
    /// this, times the radius of the round shape, times the normal force. A pair of shapes uses the larger.
    Fixed rolling_resistance;

    static void fields(auto& self, auto& f) {
        f("geometry", self.geometry);
        f("offset", self.offset);
        f("angle", self.angle);
        f("density", self.density);
        f("friction", self.friction);
        f("restitution", self.restitution);
        f("surface_speed", self.surface_speed);
        f("one_way", self.one_way);
        f("sensor", self.sensor);
        f("filter", self.filter);
        f("tag", self.tag);
        f("stop_on_hit", self.stop_on_hit);
        f("rolling_resistance", self.rolling_resistance);
    }
};

/// A shape as it is now.
struct ShapeState {
    BodyId body;
    /// A definition that makes the same shape. Its angle is 0, its offset is the shape's middle, and a `Box`
    /// has become a `Polygon`, anticlockwise.
    ShapeDef def;
    /// A rectangle in the world that holds the shape.
    Bounds bounds;
};

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
