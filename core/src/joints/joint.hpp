#pragma once

#include "joints/joint_batch.hpp"
#include "solver/rows.hpp"
#include "solver/timing.hpp"

#include <instep/core/result.hpp>

#include <optional>

namespace instep::physics {

/// What a joint is, in its bodies' own frames.
struct JointSetup {
    JointType type = JointType::revolute;
    /// From each body's origin; in the world if there is no body A.
    Vec2 anchor_a;
    Vec2 anchor_b;
    /// In A's frame.
    PackedVector<30> axis{};
    /// B's angle less A's when the joint was made.
    Angle reference;
    Fixed rest;
    std::optional<JointLimits> limits;
    std::optional<Motor> motor;
    std::optional<Spring> spring;
    std::optional<Wide> max_force;
    std::optional<Wide> break_force;
    std::optional<Wide> break_torque;
    bool collide = false;
    std::uint64_t tag = 0;

    friend bool operator==(const JointSetup&, const JointSetup&) = default;

    [[nodiscard]] bool slides() const { return type == JointType::prismatic || type == JointType::wheel; }
    [[nodiscard]] bool motor_turns() const { return type == JointType::revolute || type == JointType::wheel; }
};

using StoredImpulses = JointImpulses<Packed<20>>;

/// What the solver carries over for a joint from one tick to the next. It is saved and hashed.
struct JointSolverState {
    StoredImpulses impulses{};
};

/// Where a body is.
struct Frame {
    Point center;
    Rotation rotation;
    Angle angle;
};

/// One of a joint's bodies.
struct JointEnd {
    bool is_static = true;
    /// Its awake index, or 0.
    std::uint32_t body = 0;
    /// Zero unless it is dynamic.
    Wide mass;
    Inertia inertia;
    /// Its centre of mass in its own frame; and where it stands.
    Vec2 center;
    Frame frame{};
};

/// All that the solver needs of a joint which lasts from tick to tick. It follows from the state.
/// A static body is folded in: its anchor goes into the offset, and its angle into the axis and the
/// reference.
struct JointSim {
    std::uint32_t body_a = 0;
    std::uint32_t body_b = 0;
    /// From each centre of mass.
    PackedVector<20> anchor_a{};
    PackedVector<20> anchor_b{};
    PackedVector<20> offset{};
    PairMass pair_mass{};
    JointKind kind;
    bool dynamic_a = false;
    bool dynamic_b = false;
    bool breakable = false;

    Packed<20> turn_gain_a{};
    Packed<20> turn_gain_b{};
    /// A hinge's reference is the middle of its limits, or else its rest, so that the angle wraps far from
    /// both.
    Angle reference;
    PackedVector<30> axis{};
    /// m; or rad from the reference.
    Packed<20> rest{};
    Packed<20> lower{};
    Packed<20> upper{};
    Packed<20> motor_speed{};
    /// The largest impulse of the motor, or of a target joint's pull.
    Packed<20> max_impulse{};
    JointSoftness spring{};
    /// The reduced mass, kg; and that over the reduced inertia, 1/m².
    Wide mass;
    Wide inv_gyration;
};

/// How a joint stands in the world.
struct JointPose {
    Point anchor_a;
    Point anchor_b;
    /// Zero unless the joint slides.
    Direction axis;
    /// m or rad.
    Length coordinate;
};

/// What a joint's impulses mean for body B.
struct Reaction {
    WideVec2 force;
    Wide torque;
};

/// All that is worked out for a joint outside the solver. A world reaches these through its rules.
struct JointFormulas {
    /// What is wrong with a setup, if anything.
    Status (*check)(const JointSetup& setup);
    JointSim (*sim)(const JointSetup& setup, const JointEnd& a, const JointEnd& b, const Timing& timing);
    JointPose (*pose)(const JointSetup& setup, const JointEnd& a, const JointEnd& b);
    Reaction (*reaction)(const JointSim& sim, const JointSolverState& state, const JointPose& pose,
                         const Timing& timing);
};

extern const JointFormulas joint_formulas;

}  // namespace instep::physics
