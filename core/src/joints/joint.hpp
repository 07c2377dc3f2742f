#pragma once

#include "solver/rows.hpp"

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
    std::optional<Limits> limits;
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

    static void fields(auto& self, auto& f) {
        f("type", self.type);
        f("anchor_a", self.anchor_a);
        f("anchor_b", self.anchor_b);
        f("axis", self.axis);
        f("reference", self.reference);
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

/// What is wrong with a setup, if anything.
Status check(const JointSetup& setup);

/// The impulses of a joint's rows in the last substep, m/s or rad/s.
template <class Number>
struct JointImpulses {
    /// What holds the anchors: together, along the world's axes; or on their line, in x alone.
    Number x;
    Number y;
    /// What holds the angle of a weld or a prismatic joint.
    Number angle;
    /// What acts on the joint's coordinate. A rod's is its spring.
    Number spring;
    Number motor;
    Number lower;
    Number upper;

    template <class Convert>
    [[nodiscard]] auto map(const Convert& convert) const -> JointImpulses<decltype(convert(x))> {
        return {convert(x),     convert(y),     convert(angle), convert(spring),
                convert(motor), convert(lower), convert(upper)};
    }

    static void fields(auto& self, auto& f) {
        f("x", self.x);
        f("y", self.y);
        f("angle", self.angle);
        f("spring", self.spring);
        f("motor", self.motor);
        f("lower", self.lower);
        f("upper", self.upper);
    }
};

using StoredImpulses = JointImpulses<Packed<20>>;

/// Where a body is in the present substep.
struct Frame {
    Point center;
    Rotation rotation;
    Angle angle;
};

/// One of a joint's bodies, as `link_joint` needs it.
struct JointEnd {
    bool is_static = true;
    /// Its place among the awake bodies, or 0.
    std::uint32_t body = 0;
    /// Zero unless it is dynamic.
    Wide mass;
    Inertia inertia;
    /// Its centre of mass in its own frame; and, if it is static, where it stands.
    Vec2 center;
    Frame frame{};
};

/// All that the solver needs of a joint which lasts from tick to tick. It follows from the state.
/// A static body is folded in: its anchor, its axis and its angle are given in the world.
struct JointLink {
    std::uint32_t body_a = 0;
    std::uint32_t body_b = 0;
    /// From each centre of mass.
    Vec2 anchor_a;
    Vec2 anchor_b;
    Couple couple{};
    JointType type = JointType::revolute;
    /// Whether either body can be moved, and turned; and which parts the joint has.
    bool active = false;
    bool turns = false;
    bool limited = false;
    bool powered = false;
    bool sprung = false;
    bool breakable = false;

    AngleRow angle_row{};
    Angle reference;
    PackedVector<30> axis{};
    /// m or rad.
    Packed<20> rest{};
    Packed<20> lower{};
    Packed<20> upper{};
    Packed<20> motor_speed{};
    /// Of the motor, or of a target joint's pull.
    Impulse strength{};
    Springiness spring{};
    /// The reduced mass, kg; and that over the reduced inertia, 1/m².
    Wide mass;
    Wide turnability;
};

JointLink link_joint(const JointSetup& setup, const JointEnd& a, const JointEnd& b, const Timing& timing);

/// How a joint stands.
struct JointPose {
    /// From each centre of mass to its anchor, and from anchor A to anchor B.
    Point arm_a;
    Point arm_b;
    Point between;

    INSTEP_INLINE static JointPose of(const JointLink& link, const Frame& a, const Frame& b) {
        const Point arm_a = turned<20>(a.rotation, exact(link.anchor_a));
        const Point arm_b = turned<20>(b.rotation, exact(link.anchor_b));
        return {arm_a, arm_b, b.center + arm_b - a.center - arm_a};
    }
};

/// How far B has turned against A since the joint was made, rad, taken within half a turn of `middle`.
inline Length joint_angle(const JointLink& link, const Frame& a, const Frame& b, Length middle) {
    const Turns about = to<32>(middle * to<36>(Q<64>{detail::turns_per_radian}));
    return middle + to<20>(radians_of(turns_of(b.angle - a.angle - link.reference - angle_of(about))));
}

/// What a joint's impulses mean for body B.
struct Reaction {
    WideVec2 force;
    Wide torque;
};

Reaction reaction_of(const JointLink& link, const StoredImpulses& impulses, const Frame& a, const Frame& b,
                     const Timing& timing);

}  // namespace instep::physics
