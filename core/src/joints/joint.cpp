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
    link.turns = (of_a + of_b).raw > 0;
    link.angle_row = {a.per_rim, b.per_rim, to<24>(scaled(quotient<40>(of_a, of_a + of_b), a.rim)),
                      to<24>(scaled(quotient<40>(of_b, of_a + of_b), b.rim))};
    link.turnability = to_wide(scaled(to<40>(of_a + of_b), -2 * least_rim));
}

/// The impulse of a force in one substep, or of a torque.
Impulse strength_of(Wide force, Wide turnability, const JointLink& link, const Timing& timing) {
    const Q<32> acceleration{detail::mul_div(force.raw(), turnability.raw(), link.mass.raw())};
    return min(to<28>(acceleration / timing.rate), max_row_impulse);
}

Vec2 anchor_of(Vec2 local, const JointEnd& end) {
    return end.is_static ? to_place(end.frame.center + turned<20>(end.frame.rotation, exact(local)))
                         : local - end.center;
}

}  // namespace

Status check(const JointSetup& setup) {
    if (setup.type > JointType::target) {
        return refusal(
            {"type is ", std::to_string(static_cast<int>(setup.type)), ", which is no kind of joint"});
    }
    const Fixed high = setup.type == JointType::revolute ? limits::max_joint_angle : limits::max_joint_length;
    const Fixed low = setup.type == JointType::distance ? 0 : -high;
    const Limits range = setup.limits.value_or(Limits{});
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
    JointLink link{.body_a = a.body,
                   .body_b = b.body,
                   .anchor_a = anchor_of(setup.anchor_a, a),
                   .anchor_b = anchor_of(setup.anchor_b, b),
                   .couple = Couple::of(share_of_b(a.mass, b.mass), a.inertia, b.inertia),
                   .type = setup.type,
                   .active = a.mass > 0 || b.mass > 0,
                   .limited = setup.limits.has_value(),
                   .powered = setup.motor.has_value(),
                   .sprung = setup.spring.has_value(),
                   .breakable = setup.break_force || setup.break_torque,
                   .reference = setup.reference + folded(a).angle - folded(b).angle,
                   .axis = pack(turned<30>(folded(a).rotation, setup.axis)),
                   .rest = pack(to<20>(setup.rest)),
                   .mass = reduced_mass(a.mass, b.mass)};
    link_turning(link, a.inertia, b.inertia);
    if (setup.limits) {
        link.lower = pack(to<20>(setup.limits->lower));
        link.upper = pack(to<20>(setup.limits->upper));
    }
    if (setup.motor) {
        link.motor_speed = pack(to<20>(setup.motor->speed));
        link.strength =
            strength_of(setup.motor->max_force, setup.motor_turns() ? link.turnability : 1, link, timing);
    } else {
        link.strength = setup.max_force ? strength_of(*setup.max_force, 1, link, timing) : max_row_impulse;
    }
    if (setup.spring) {
        link.spring = timing.spring(*setup.spring);
    }
    return link;
}

Reaction reaction_of(const JointLink& link, const StoredImpulses& impulses, const Frame& a, const Frame& b,
                     const Timing& timing) {
    const Speed unpowered = impulses.spring + impulses.lower - impulses.upper;
    const Direction axis = turned<30>(a.rotation, link.axis);
    Vector<20> linear{impulses.x, impulses.y};
    Speed angular = impulses.angle;
    if (link.type == JointType::distance) {
        linear = toward(polar(JointPose::of(link, a, b).between).direction, unpowered + impulses.motor);
    } else if (link.type == JointType::revolute) {
        angular = unpowered + impulses.motor;
    } else if (link.type == JointType::prismatic) {
        linear = toward(left_of(axis), impulses.x) + toward(axis, unpowered + impulses.motor);
    } else if (link.type == JointType::wheel) {
        linear = toward(left_of(axis), impulses.x) + toward(axis, unpowered);
        angular = impulses.motor;
    }
    const auto per_second = [&](Speed impulse) { return to_wide(impulse * timing.rate); };
    return {WideVec2{per_second(linear.x), per_second(linear.y)} * link.mass,
            link.turns ? Wide::from_raw(detail::mul_div(per_second(angular).raw(), link.mass.raw(),
                                                        link.turnability.raw()))
                       : 0};
}

}  // namespace instep::physics
