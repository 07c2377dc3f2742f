#pragma once

#include "arithmetic/formats.hpp"

#include <instep/core/joint.hpp>

#include <array>

// The rows of a joint. As with contacts, an impulse is counted as speed: m/s over the pair's reduced mass, or
// rad/s over its reduced inertia. So joints hold alike from grams to tonnes.
namespace instep::physics {

/// The largest impulse of an iterated joint's row in one substep.
inline constexpr Packed<20> max_joint_impulse = pack(whole<20>(1000));

/// Which rows a joint has.
struct JointKind {
    JointType type = JointType::revolute;
    /// Whether either body can be turned. If not, the rows that would only turn them are left out.
    bool turns = false;
    bool has_limits = false;
    bool has_motor = false;
    bool has_spring = false;

    friend bool operator==(const JointKind&, const JointKind&) = default;
};

// These are static so that no copy compiled for a wider instruction set can stand in for the plain one.

/// Whether a joint holds its anchors together, as opposed to on or along a line.
static constexpr bool has_point_block(JointKind kind) {
    return kind.type == JointType::revolute || kind.type == JointType::weld || kind.type == JointType::target;
}

/// Whether it has a row that acts on its angle.
static constexpr bool has_angle_row(JointKind kind) {
    if (kind.type == JointType::revolute) {
        return kind.has_limits || kind.has_motor || kind.has_spring;
    }
    return kind.turns && kind.type != JointType::distance && kind.type != JointType::target;
}

/// Whether a rigid row holds its angle.
static constexpr bool holds_angle(JointKind kind) {
    return kind.turns &&
           (kind.type == JointType::prismatic || (kind.type == JointType::weld && !kind.has_spring));
}

/// Whether it is a distance joint that nothing frees.
static constexpr bool is_rod(JointKind kind) {
    return kind.type == JointType::distance && !kind.has_spring && !kind.has_motor && !kind.has_limits;
}

/// Whether it has rows that are not rigid. A distance joint's line has a damper.
static constexpr bool has_drives(JointKind kind) {
    return kind.has_spring || kind.has_motor || kind.type == JointType::distance;
}

/// Whether it is anything but a free hinge.
static constexpr bool has_extra_rows(JointKind kind) {
    return kind.type != JointType::revolute || has_angle_row(kind);
}

/// The impulses of a joint's rows in the last substep.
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

    static constexpr std::array<Number JointImpulses::*, 7> parts() {
        return {&JointImpulses::x,     &JointImpulses::y,     &JointImpulses::angle, &JointImpulses::spring,
                &JointImpulses::motor, &JointImpulses::lower, &JointImpulses::upper};
    }
};

}  // namespace instep::physics
