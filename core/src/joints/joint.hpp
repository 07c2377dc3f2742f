#pragma once

#include "joints/joint_kind.hpp"
#include "joints/spring.hpp"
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
using WideImpulses = JointImpulses<Speed>;

/// What the solver carries over for a joint from one tick to the next. It is saved and hashed.
struct JointSolverState {
    static constexpr std::int32_t max_exponent = 24;

    StoredImpulses impulses{};
    /// The impulses are to be multiplied by 2 to this power. It is 0 unless they would not fit.
    std::int32_t exponent = 0;
    /// About how far a hinge has turned, in turns. Its bodies' angles say exactly where it is within a turn.
    Packed<8> winding{};

    [[nodiscard]] WideImpulses wide() const;
    void set(const WideImpulses& wide);

    /// The angle nearest to the winding that differs from this one by whole turns.
    [[nodiscard]] Turns unwrapped(Angle angle) const {
        return to<32>(winding) + turns_of(angle - angle_of(to<32>(winding)));
    }
};

/// Radians, for any number of turns that a winding can hold.
constexpr Q<20> total_radians(Turns turns) {
    constexpr Q<28> whole_turn = to<28>(Q<60>{detail::radians_per_turn});
    const Q<0> count = to<0>(turns);
    return to_mirrored<20>(count * whole_turn + radians_of(turns - to<32>(count)));
}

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
    /// If it could be a ragdoll's joint, a number above 0 that goes with the log2 of `mass`.
    std::uint8_t limb_class = 0;
    /// If it is iterated: how far along each axis its levers may be lengthened to meet; and the impulse along
    /// each up to which its geometric stiffness is left out.
    Packed<20> max_gap{};
    Packed<20> calm_impulse{};

    Packed<20> turn_gain_a{};
    Packed<20> turn_gain_b{};
    /// B's angle less A's from which the joint's angle is measured.
    Angle reference;
    PackedVector<30> axis{};
    /// m; or rad from the reference.
    Packed<20> rest{};
    Packed<20> lower{};
    Packed<20> upper{};
    Packed<20> motor_speed{};
    /// The largest impulse of the motor, or of a target joint's pull.
    Packed<20> max_impulse{};
    /// Under rules 1 only.
    JointSoftness spring{};
    /// The reduced mass, kg; and that over the reduced inertia, 1/m².
    Wide mass;
    Wide inv_gyration;
    /// The force or torque behind `max_impulse`.
    Wide max_force;
    SpringSim spring_sim{};
    /// How many times lighter than `mass` its anchors can seem, since a push there also turns the bodies.
    Packed<16> leverage{};
};

/// The anchors of a joint from their centres of mass, and the way from anchor A to anchor B.
struct JointLevers {
    Point a;
    Point b;
    Point between;
};

/// Where the jointed bodies are after the substeps so far, by awake index, in the form of velocities.
struct JointPoses {
    /// The wrapped centre, and the angle turned in this tick, rad.
    const Velocity* positions;
    /// The cosine and the sine.
    const Velocity* rotations;

    [[nodiscard]] Rotation rotation_of(std::uint32_t body) const {
        return {rotations[body].x.raw, rotations[body].y.raw};
    }
    [[nodiscard]] JointLevers levers_of(const JointSim& sim) const {
        const Point a = rotated<20>(rotation_of(sim.body_a), sim.anchor_a);
        const Point b = rotated<20>(rotation_of(sim.body_b), sim.anchor_b);
        return {a, b,
                wrap(positions[sim.body_b].linear() - positions[sim.body_a].linear() + b - a + sim.offset)};
    }
    [[nodiscard]] Direction axis_of(const JointSim& sim) const {
        return rotated<30>(rotation_of(sim.body_a), sim.axis);
    }
    /// How far a joint has turned in this tick.
    [[nodiscard]] Q<20> turn_of(const JointSim& sim) const {
        return positions[sim.body_b].spin - positions[sim.body_a].spin;
    }
};

/// How a joint stands in the world.
struct JointPose {
    Point anchor_a;
    Point anchor_b;
    /// Zero unless the joint slides.
    Direction axis;
    /// m; or rad, within half a turn of zero.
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
    /// The coordinate that users see.
    Length (*coordinate)(const JointSetup& setup, const JointPose& pose, const JointSolverState& state);
};

extern const JointFormulas joint_formulas;

}  // namespace instep::physics
