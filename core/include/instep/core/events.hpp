#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <instep/core/handles.hpp>
#include <instep/core/vec2.hpp>

#include <array>
#include <cstdint>
#include <vector>

namespace instep {

/// Two shapes and their bodies. If one of the bodies is not dynamic, it is B.
struct ShapePair {
    ShapeId shape_a;
    ShapeId shape_b;
    BodyId body_a;
    BodyId body_b;

    friend constexpr bool operator==(const ShapePair&, const ShapePair&) = default;

    static void fields(auto& self, auto& f) {
        f("shape_a", self.shape_a);
        f("shape_b", self.shape_b);
        f("body_a", self.body_a);
        f("body_b", self.body_b);
    }
};

/// An impact faster than `WorldDef::hit_speed`.
struct HitEvent {
    ShapePair pair;
    /// Where, in the world, m; the unit normal from B to A; and how fast the two closed along it, m/s.
    Vec2 point;
    Vec2 normal;
    Fixed speed;
    /// The position and angle of each body at that instant. They are zero under rules 1, and are not among
    /// the `fields` of a copy that a game keeps.
    Vec2 position_a{};
    Fixed angle_a{};
    Vec2 position_b{};
    Fixed angle_b{};

    friend constexpr bool operator==(const HitEvent&, const HitEvent&) = default;

    static void fields(auto& self, auto& f) {
        f("pair", self.pair);
        f("point", self.point);
        f("normal", self.normal);
        f("speed", self.speed);
    }
};

/// A sensor and a shape that overlaps it, with their bodies.
struct SensorEvent {
    ShapeId sensor;
    ShapeId visitor;
    BodyId sensor_body;
    BodyId visitor_body;

    friend constexpr bool operator==(const SensorEvent&, const SensorEvent&) = default;

    static void fields(auto& self, auto& f) {
        f("sensor", self.sensor);
        f("visitor", self.visitor);
        f("sensor_body", self.sensor_body);
        f("visitor_body", self.visitor_body);
    }
};

/// A joint that broke. Its handle is stale by now.
struct BreakEvent {
    JointId joint;
    BodyId body_a;
    BodyId body_b;
    std::uint64_t tag = 0;

    friend constexpr bool operator==(const BreakEvent&, const BreakEvent&) = default;

    static void fields(auto& self, auto& f) {
        f("joint", self.joint);
        f("body_a", self.body_a);
        f("body_b", self.body_b);
        f("tag", self.tag);
    }
};

/// What happened in the last step. It is part of the state, and lasts until the next step.
///
/// Every begin is followed by one end and every enter by one leave, also when a shape is destroyed: its
/// handle in the event is then stale. Falling asleep ends nothing.
struct Events {
    /// Ordered by the lower, then the higher shape index. A pair in both lists ended first.
    std::vector<ShapePair> contact_begin;
    std::vector<ShapePair> contact_end;
    std::vector<HitEvent> hits;
    /// Ordered by the sensor's index, then the visitor's.
    std::vector<SensorEvent> sensor_enter;
    std::vector<SensorEvent> sensor_leave;
    /// Ordered by index.
    std::vector<BreakEvent> joints_broken;
    /// Bodies that reached `limits::max_coordinate` and stopped there, ordered by index.
    std::vector<BodyId> out_of_range;
    /// Shapes that may have lost contacts or sensor overlaps to `limits::max_crowded_pairs`, ordered by
    /// index. A world saves it; a copy in a game's own `fields` does not.
    std::vector<ShapeId> crowded;
    /// Bodies that fell asleep, ordered by index. It is empty under rules 1, and saved like `crowded`.
    std::vector<BodyId> fell_asleep;

    friend bool operator==(const Events&, const Events&) = default;

    static void fields(auto& self, auto& f) {
        f("contact_begin", self.contact_begin);
        f("contact_end", self.contact_end);
        f("hits", self.hits);
        f("sensor_enter", self.sensor_enter);
        f("sensor_leave", self.sensor_leave);
        f("joints_broken", self.joints_broken);
        f("out_of_range", self.out_of_range);
    }
};

/// One point of a contact.
struct ContactPoint {
    /// On the surface of shape A, in the world, m.
    Vec2 position;
    /// How far the shapes overlap here, m; negative for a gap.
    Fixed penetration;
};

/// Two shapes that touch, or are about to.
struct Contact {
    ShapePair pair;
    /// The unit normal, from B to A.
    Vec2 normal;
    /// One or two points.
    std::uint32_t point_count = 0;
    std::array<ContactPoint, 2> points{};
    /// The pair's mixed material.
    Fixed friction;
    Fixed restitution;
    /// True between the contact's begin event and its end event.
    bool touching = false;
    /// What A received in the last step that it was awake for, N s: along the normal, and along the normal
    /// turned anticlockwise. The latter is the last substep's friction, taken for the whole tick.
    Wide normal_impulse;
    Wide friction_impulse;
};

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
