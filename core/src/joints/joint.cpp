#include "joints/joint.hpp"

#include "geometry/checks.hpp"

#include <instep/core/limits.hpp>

#include <algorithm>

namespace instep::physics {
namespace {

Status check_absent(std::string_view name, bool present, std::string_view owner) {
    return present ? refusal({name, " is given, but a ", owner, " joint has none"}) : Status{};
}

Status check_parts(const JointSetup& setup) {
    if (setup.type != JointType::target && setup.max_force) {
        return Error{"max_force is given, but only a target joint has one; a motor has its own"};
    }
    if (setup.type != JointType::weld && setup.type != JointType::target) {
        return {};
    }
    const std::string_view name = setup.type == JointType::weld ? "weld" : "target";
    if (setup.type == JointType::target && !setup.spring) {
        return Error{"spring is missing, but a target joint needs one"};
    }
    return first_failure({check_absent("limits", setup.limits.has_value(), name),
                          check_absent("motor", setup.motor.has_value(), name),
                          check_absent("rest", setup.rest != 0, name)});
}

Status check_strength(std::string_view name, const std::optional<Wide>& strength) {
    return strength ? check_range(name, *strength, 0, Wide::max()) : Status{};
}

/// A body's inverse inertia, over the pair's inverse mass, times the square of the smaller rim.
Q<54> turnability(Ratio share, const Inertia& body, int least_rim) {
    return body.agility.raw == 0 ? Q<54>{} : scaled(share * body.agility, 2 * (least_rim - body.rim));
}

void link_turning(JointLink& link, const Inertia& a, const Inertia& b) {
    const int least_rim = std::min(a.agility.raw != 0 ? a.rim : b.rim, b.agility.raw != 0 ? b.rim : a.rim);
    const Q<54> of_a = turnability(whole_ratio - link.couple.share_b, a, least_rim);
    const Q<54> of_b = turnability(link.couple.share_b, b, least_rim);
    link.kind.turns = (of_a + of_b).raw > 0;
    link.turn_gain_a = pack(to<20>(scaled(quotient<40>(of_a, of_a + of_b), a.rim)));
    link.turn_gain_b = pack(to<20>(scaled(quotient<40>(of_b, of_a + of_b), b.rim)));
    link.turnability = to_wide(scaled(to<40>(of_a + of_b), -2 * least_rim));
}

/// The impulse of a force in one substep, or of a torque.
Packed<20> strength_of(Wide force, Wide turnability, const JointLink& link, const Timing& timing) {
    const Q<32> acceleration{detail::mul_div(force.raw(), turnability.raw(), link.mass.raw())};
    return pack(min(to<20>(acceleration / timing.rate), max_joint_impulse));
}

Point anchor_in_world(Vec2 local, const JointEnd& end) {
    return end.frame.center + turned<20>(end.frame.rotation, exact(local - end.center));
}

void link_drives(JointLink& link, const JointSetup& setup, const Timing& timing) {
    const bool bends = setup.type == JointType::revolute || setup.type == JointType::weld;
    link.kind.limited = setup.limits && (link.kind.turns || !bends);
    link.kind.sprung = setup.spring && (link.kind.turns || !bends);
    link.kind.powered = setup.motor && (link.kind.turns || !setup.motor_turns());
    const JointLimits range = setup.limits.value_or(JointLimits{setup.rest, setup.rest});
    const Fixed middle = setup.type == JointType::revolute ? (range.lower + range.upper) / 2 : 0;
    link.reference += Angle::from_radians(middle);
    link.rest = pack(to<20>(setup.rest - middle));
    link.lower = pack(to<20>(range.lower - middle));
    link.upper = pack(to<20>(range.upper - middle));
    if (setup.motor) {
        link.motor_speed = pack(to<20>(setup.motor->speed));
        link.strength =
            strength_of(setup.motor->max_force, setup.motor_turns() ? link.turnability : 1, link, timing);
    } else {
        link.strength = setup.max_force ? strength_of(*setup.max_force, 1, link, timing) : max_joint_impulse;
    }
    if (setup.spring) {
        link.spring = timing.spring(*setup.spring);
    }
}

}  // namespace

Status check(const JointSetup& setup) {
    if (setup.type > JointType::target) {
        return refusal(
            {"type is ", std::to_string(static_cast<int>(setup.type)), ", which is no kind of joint"});
    }
    const Fixed high = setup.type == JointType::revolute ? limits::max_joint_angle : limits::max_joint_length;
    const Fixed low = setup.type == JointType::distance ? 0 : -high;
    const JointLimits range = setup.limits.value_or(JointLimits{});
    const Motor motor = setup.motor.value_or(Motor{});
    const Spring spring = setup.spring.value_or(Spring{});
    const Fixed fastest = setup.motor_turns() ? limits::max_angular_speed : limits::max_speed;
    const bool rod = setup.type == JointType::distance && !setup.limits && !setup.motor && !setup.spring;
    return first_failure({check_parts(setup),
                          check_range(setup.type == JointType::distance ? "rest length" : "rest", setup.rest,
                                      rod ? limits::min_size : low, high),
                          check_range("limits.lower", range.lower, low, high),
                          check_range("limits.upper", range.upper, range.lower, high),
                          check_range("motor.speed", motor.speed, -fastest, fastest),
                          check_strength("motor.max_force", motor.max_force),
                          check_range("spring.hertz", spring.hertz, 0.01_fx, limits::max_spring_hertz),
                          check_range("spring.damping", spring.damping, 0, limits::max_spring_damping),
                          check_strength("max_force", setup.max_force),
                          check_strength("break_force", setup.break_force),
                          check_strength("break_torque", setup.break_torque)});
}

JointLink link_joint(const JointSetup& setup, const JointEnd& a, const JointEnd& b, const Timing& timing) {
    const auto folded = [](const JointEnd& end) { return end.is_static ? end.frame : Frame{}; };
    const auto arm = [](Vec2 local, const JointEnd& end) {
        return pack(end.is_static ? Point{} : to<20>(local - end.center));
    };
    const auto fixed = [](Vec2 local, const JointEnd& end) {
        return end.is_static ? anchor_in_world(local, end) : Point{};
    };
    JointLink link{.body_a = a.body,
                   .body_b = b.body,
                   .anchor_a = arm(setup.anchor_a, a),
                   .anchor_b = arm(setup.anchor_b, b),
                   .offset = wrap(fixed(setup.anchor_b, b) - fixed(setup.anchor_a, a)),
                   .couple = Couple::of(share_of_b(a.mass, b.mass), a.inertia, b.inertia),
                   .kind = {setup.type},
                   .dynamic_a = a.mass > 0,
                   .dynamic_b = b.mass > 0,
                   .breakable = setup.break_force || setup.break_torque,
                   .reference = setup.reference + folded(a).angle - folded(b).angle,
                   .axis = pack(turned<30>(folded(a).rotation, setup.axis)),
                   .mass = reduced_mass(a.mass, b.mass)};
    link_turning(link, a.inertia, b.inertia);
    link_drives(link, setup, timing);
    return link;
}

JointPose pose_of(const JointSetup& setup, const JointEnd& a, const JointEnd& b) {
    JointPose pose{anchor_in_world(setup.anchor_a, a), anchor_in_world(setup.anchor_b, b),
                   turned<30>(a.frame.rotation, setup.axis),
                   to<20>(radians_of(turns_of(b.frame.angle - a.frame.angle - setup.reference)))};
    if (setup.slides()) {
        pose.coordinate = along_far(pose.axis, pose.anchor_b - pose.anchor_a);
    } else if (setup.type == JointType::distance || setup.type == JointType::target) {
        pose.coordinate = polar(pose.anchor_b - pose.anchor_a).length;
    }
    return pose;
}

Reaction reaction_of(const JointLink& link, const StoredImpulses& impulses, const JointPose& pose,
                     const Timing& timing) {
    const Speed unpowered = impulses.spring + impulses.lower + impulses.upper;
    Vector<20> linear{impulses.x, impulses.y};
    Speed angular = impulses.angle;
    if (link.kind.type == JointType::distance) {
        linear = toward(polar(pose.anchor_b - pose.anchor_a).direction, unpowered + impulses.motor);
    } else if (link.kind.type == JointType::revolute) {
        angular = unpowered + impulses.motor;
    } else if (link.kind.type == JointType::prismatic) {
        linear = toward(left_of(pose.axis), impulses.x) + toward(pose.axis, unpowered + impulses.motor);
    } else if (link.kind.type == JointType::wheel) {
        linear = toward(left_of(pose.axis), impulses.x) + toward(pose.axis, unpowered);
        angular = impulses.motor;
    }
    const auto per_second = [&](Speed impulse) { return to_wide(impulse * timing.rate); };
    return {WideVec2{per_second(linear.x), per_second(linear.y)} * link.mass,
            link.kind.turns ? Wide::from_raw(detail::mul_div(per_second(angular).raw(), link.mass.raw(),
                                                             link.turnability.raw()))
                            : 0};
}

}  // namespace instep::physics
