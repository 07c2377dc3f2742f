#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <instep/core/handles.hpp>
#include <instep/core/vec2.hpp>

#include <cstdint>
#include <optional>

namespace instep {

/// What a joint holds. Limits, motor and spring act on the joint's coordinate, which is B's relative to A's.
enum class JointType : std::uint8_t {
    /// Keeps two anchors a distance apart: a rod. Limits make it a rope, and a spring or a motor frees it.
    /// The coordinate is the length, m.
    distance,
    /// A hinge. The coordinate is the angle turned since the joint was made, rad.
    revolute,
    /// Slides along an axis of body A, without turning. The coordinate is the displacement, m.
    prismatic,
    /// Holds the bodies together. With a spring they can bend about the anchor. No limits, no motor.
    weld,
    /// Slides like a prismatic joint, with limits and spring, and turns freely. The motor drives the turning.
    wheel,
    /// Drags the anchor on body B toward a point of the world, through a spring. No body A, limits or motor.
    /// The coordinate is the distance left, m.
    target,
};

/// The range of a joint's coordinate, m or rad.
struct JointLimits {
    Fixed lower;
    Fixed upper;

    friend constexpr bool operator==(const JointLimits&, const JointLimits&) = default;

    static void fields(auto& self, auto& f) {
        f("lower", self.lower);
        f("upper", self.upper);
    }
};

/// Drives a joint at a speed, m/s or rad/s, with at most a force, N, or a torque, N m. At speed 0 it brakes.
struct Motor {
    Fixed speed;
    Wide max_force;

    friend constexpr bool operator==(const Motor&, const Motor&) = default;

    static void fields(auto& self, auto& f) {
        f("speed", self.speed);
        f("max_force", self.max_force);
    }
};

/// Pulls a joint toward its rest coordinate, whatever the masses.
struct Spring {
    /// How often it swings, Hz, above 0.
    Fixed hertz = 5;
    /// The damping ratio: 0 swings on, 1 just does not overshoot.
    Fixed damping = 0.7_fx;

    friend constexpr bool operator==(const Spring&, const Spring&) = default;

    static void fields(auto& self, auto& f) {
        f("hertz", self.hertz);
        f("damping", self.damping);
    }
};

/// A joint between two bodies as they stand now. A member that the type has no use for must stay empty.
struct JointDef {
    JointType type = JointType::revolute;
    /// Body A may stay default-made, which joins B to the world itself.
    BodyId body_a;
    BodyId body_b;
    /// Where the bodies are joined, in the world, m.
    Vec2 anchor;
    /// Where body B is held, if not at `anchor`. A distance joint needs it; others pull the two together.
    std::optional<Vec2> anchor_b;
    /// The direction of sliding, in the world. The default is {1, 0} for prismatic and {0, 1} for wheel.
    std::optional<Vec2> axis;
    /// The coordinate that a rod keeps or a spring seeks. The default is the present length, or 0.
    std::optional<Fixed> rest;
    std::optional<JointLimits> limits;
    std::optional<Motor> motor;
    /// A target joint always has one: `Spring{}` by default.
    std::optional<Spring> spring;
    /// The strongest pull of a target joint, N.
    std::optional<Wide> max_force;
    /// The joint is destroyed, and reported, once its mean reaction over a step exceeds this force, N, or
    /// torque, N m.
    std::optional<Wide> break_force;
    std::optional<Wide> break_torque;
    /// Whether the two bodies still collide with each other.
    bool collide = false;
    /// The game's own number.
    std::uint64_t tag = 0;

    static void fields(auto& self, auto& f) {
        f("type", self.type);
        f("body_a", self.body_a);
        f("body_b", self.body_b);
        f("anchor", self.anchor);
        f("anchor_b", self.anchor_b);
        f("axis", self.axis);
        f("rest", self.rest);
        f("limits", self.limits);
        f("motor", self.motor);
        f("spring", self.spring);
        f("max_force", self.max_force);
        f("break_force", self.break_force);
        f("break_torque", self.break_torque);
        f("collide", self.collide);
        f("tag", self.tag);
    }
};

/// A joint as it is now. The members are those of `JointDef`, with these additions.
struct JointState {
    JointType type = JointType::revolute;
    BodyId body_a;
    BodyId body_b;
    /// The anchor on each body, in the world, m. That of a target joint's A is the target.
    Vec2 anchor_a;
    Vec2 anchor_b;
    /// The unit axis in the world, or zero if the joint does not slide.
    Vec2 axis;
    /// The coordinate, as `JointType` describes it; an angle counts whole turns, but not under rules 1.
    Fixed coordinate;
    Fixed rest;
    std::optional<JointLimits> limits;
    std::optional<Motor> motor;
    std::optional<Spring> spring;
    std::optional<Wide> max_force;
    std::optional<Wide> break_force;
    std::optional<Wide> break_torque;
    /// What the joint did to body B at the end of the last step: N at the anchor, and N m about it.
    WideVec2 force;
    Wide torque;
    bool collide = false;
    std::uint64_t tag = 0;
};

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
