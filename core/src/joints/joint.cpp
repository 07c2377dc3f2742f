#include "joints/joint.hpp"

#include "arithmetic/long_sum.hpp"
#include "base/checks.hpp"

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

Status check_force(std::string_view name, const std::optional<Wide>& max_impulse) {
    return max_impulse ? check_range(name, *max_impulse, 0, Wide::max()) : Status{};
}

/// A body's inverse inertia, over the pair's inverse mass, times the square of the smaller rim.
Q<54> inv_gyration(Ratio share, const Inertia& body, int min_rim_log2) {
    return body.inv_inertia.raw == 0 ? Q<54>{}
                                     : scaled(share * body.inv_inertia, 2 * (min_rim_log2 - body.rim_log2));
}

void prepare_angle_row(JointSim& sim, const Inertia& a, const Inertia& b) {
    const int min_rim_log2 = std::min(a.inv_inertia.raw != 0 ? a.rim_log2 : b.rim_log2,
                                      b.inv_inertia.raw != 0 ? b.rim_log2 : a.rim_log2);
    const Q<54> of_a = inv_gyration(whole_ratio - sim.pair_mass.share_b, a, min_rim_log2);
    const Q<54> of_b = inv_gyration(sim.pair_mass.share_b, b, min_rim_log2);
    sim.kind.turns = (of_a + of_b).raw > 0;
    sim.turn_gain_a = pack(to<20>(scaled(quotient<40>(of_a, of_a + of_b), a.rim_log2)));
    sim.turn_gain_b = pack(to<20>(scaled(quotient<40>(of_b, of_a + of_b), b.rim_log2)));
    sim.inv_gyration = to_wide(scaled(to<40>(of_a + of_b), -2 * min_rim_log2));
}

/// The impulse of a force in one substep, or of a torque.
Packed<20> impulse_limit(Wide force, Wide inv_gyration, const JointSim& sim, const Timing& timing) {
    const Q<32> acceleration{detail::mul_div(force.raw(), inv_gyration.raw(), sim.mass.raw())};
    return pack(min(to<20>(acceleration / timing.rate), max_joint_impulse));
}

Point anchor_in_world(Vec2 local, const JointEnd& end) {
    return end.frame.center + rotated<20>(end.frame.rotation, exact(local - end.center));
}

void prepare_drives(JointSim& sim, const JointSetup& setup, const Timing& timing) {
    const bool bends = setup.type == JointType::revolute || setup.type == JointType::weld;
    sim.kind.has_limits = setup.limits && (sim.kind.turns || !bends);
    sim.kind.has_spring = setup.spring && (sim.kind.turns || !bends);
    sim.kind.has_motor = setup.motor && (sim.kind.turns || !setup.motor_turns());
    const JointLimits range = setup.limits.value_or(JointLimits{setup.rest, setup.rest});
    sim.rest = pack(to<20>(setup.rest));
    sim.lower = pack(to<20>(range.lower));
    sim.upper = pack(to<20>(range.upper));
    sim.max_force = setup.motor ? setup.motor->max_force : setup.max_force.value_or(Wide::max());
    if (setup.motor) {
        sim.motor_speed = pack(to<20>(setup.motor->speed));
        sim.max_impulse =
            impulse_limit(setup.motor->max_force, setup.motor_turns() ? sim.inv_gyration : 1, sim, timing);
    } else {
        sim.max_impulse =
            setup.max_force ? impulse_limit(*setup.max_force, 1, sim, timing) : max_joint_impulse;
    }
    if (setup.spring) {
        sim.spring_sim = SpringSim::of(*setup.spring, timing.rate);
    }
}

/// 1 + Σ m r² / I, with m the reduced mass.
Packed<16> leverage_of(const JointSim& sim) {
    const auto part = [](PackedVector<20> anchor, Packed<16> inv_rim, Packed<24> inv_inertia) {
        const Vector<16> arm = to<16>(anchor * inv_rim);
        return to<16>(to<16>(dot(arm, arm)) * inv_inertia);
    };
    const PairMass& pair = sim.pair_mass;
    return pack(whole<16>(1) + part(sim.anchor_a, pair.inv_rim_a, pair.inv_inertia_a) +
                part(sim.anchor_b, pair.inv_rim_b, pair.inv_inertia_b));
}

/// A lever must stay within 8 R. A calm impulse gives a body about an eighth of the geometric stiffness that
/// needs a damper. That of a rail depends on how far it has slid.
void prepare_levers(JointSim& sim, const Inertia& a, const Inertia& b, const Timing& timing) {
    Length room = whole<20>(1000);
    Q<16> sensitivity{};
    const auto add_end = [&](PackedVector<20> anchor, const Inertia& inertia, Packed<24> inv_inertia) {
        if (inertia.inv_rim.raw == 0) {
            return;
        }
        const Length lever = polar(Point{anchor.x, anchor.y}).length;
        const Length rim = scaled(whole<20>(1), inertia.rim_log2);
        room = min(room, max(rim * 8 - lever, Length{}));
        const Length longest = has_point_block(sim.kind) ? max(lever, rim) : lever;
        sensitivity = max(sensitivity, rescaled<16>(longest * inv_inertia, -2 * inertia.rim_log2));
    };
    add_end(sim.anchor_a, a, sim.pair_mass.inv_inertia_a);
    add_end(sim.anchor_b, b, sim.pair_mass.inv_inertia_b);
    sim.max_gap = pack(room * 7 / 10);
    const bool is_rail = !has_point_block(sim.kind) && sim.kind.type != JointType::distance;
    sim.calm_impulse =
        is_rail ? Packed<20>{} : pack(quotient<20>(whole<16>(timing.rate) / 5, max(sensitivity, Q<16>{1})));
}

/// A ragdoll's joint is a hinge with at most limits, near two bodies of like masses.
std::uint8_t limb_class_of(const JointSim& sim) {
    constexpr Ratio least_share = whole_ratio / 8;
    constexpr Q<16> most_leverage = whole<16>(8);
    const Ratio share = sim.pair_mass.share_b;
    const bool is_limb = sim.kind.type == JointType::revolute && !sim.kind.has_motor &&
                         !sim.kind.has_spring && min(share, whole_ratio - share) >= least_share &&
                         sim.leverage <= most_leverage;
    return static_cast<std::uint8_t>(is_limb ? log2_above(Q<0>{sim.mass.raw()}) : 0);
}

Status check_joint_setup(const JointSetup& setup) {
    if (setup.type > JointType::target) {
        return refusal(
            {"type is ", std::to_string(static_cast<int>(setup.type)), ", which is no kind of joint"});
    }
    const Fixed high = setup.type == JointType::revolute ? limits::max_hinge_angle : limits::max_joint_length;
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
                          check_force("motor.max_force", motor.max_force),
                          check_range("spring.hertz", spring.hertz, 0.01_fx, limits::max_spring_hertz),
                          check_range("spring.damping", spring.damping, 0, limits::max_spring_damping),
                          check_force("max_force", setup.max_force),
                          check_force("break_force", setup.break_force),
                          check_force("break_torque", setup.break_torque)});
}

JointSim make_joint_sim(const JointSetup& setup, const JointEnd& a, const JointEnd& b, const Timing& timing) {
    const auto folded = [](const JointEnd& end) { return end.is_static ? end.frame : Frame{}; };
    const auto arm = [](Vec2 local, const JointEnd& end) {
        return pack(end.is_static ? Point{} : to<20>(local - end.center));
    };
    const auto fixed = [](Vec2 local, const JointEnd& end) {
        return end.is_static ? anchor_in_world(local, end) : Point{};
    };
    JointSim sim{.body_a = a.body,
                 .body_b = b.body,
                 .anchor_a = arm(setup.anchor_a, a),
                 .anchor_b = arm(setup.anchor_b, b),
                 .offset = wrap(fixed(setup.anchor_b, b) - fixed(setup.anchor_a, a)),
                 .pair_mass = PairMass::of(share_of_b(a.mass, b.mass), a.inertia, b.inertia),
                 .kind = {setup.type},
                 .dynamic_a = a.mass > 0,
                 .dynamic_b = b.mass > 0,
                 .breakable = setup.break_force || setup.break_torque,
                 .reference = setup.reference + folded(a).angle - folded(b).angle,
                 .axis = pack(rotated<30>(folded(a).rotation, setup.axis)),
                 .mass = reduced_mass(a.mass, b.mass)};
    prepare_angle_row(sim, a.inertia, b.inertia);
    prepare_drives(sim, setup, timing);
    prepare_levers(sim, a.inertia, b.inertia, timing);
    sim.leverage = leverage_of(sim);
    sim.limb_class = limb_class_of(sim);
    return sim;
}

JointPose joint_pose(const JointSetup& setup, const JointEnd& a, const JointEnd& b) {
    JointPose pose{anchor_in_world(setup.anchor_a, a), anchor_in_world(setup.anchor_b, b),
                   rotated<30>(a.frame.rotation, setup.axis),
                   to<20>(radians_of(turns_of(b.frame.angle - a.frame.angle - setup.reference)))};
    if (setup.slides()) {
        pose.coordinate = along_far(pose.axis, pose.anchor_b - pose.anchor_a);
    } else if (setup.type == JointType::distance || setup.type == JointType::target) {
        pose.coordinate = polar(pose.anchor_b - pose.anchor_a).length;
    }
    return pose;
}

Reaction joint_reaction(const JointSim& sim, const JointSolverState& state, const JointPose& pose,
                        const Timing& timing) {
    const WideImpulses impulses = state.wide();
    const Speed unpowered = impulses.spring + impulses.lower + impulses.upper;
    Vector<20> linear{impulses.x, impulses.y};
    Speed angular = impulses.angle;
    const auto toward = [](Direction direction, Speed impulse) {
        return Vector<20>{long_product<20>(direction.x, impulse), long_product<20>(direction.y, impulse)};
    };
    if (sim.kind.type == JointType::distance) {
        linear = toward(polar(pose.anchor_b - pose.anchor_a).direction, unpowered + impulses.motor);
    } else if (sim.kind.type == JointType::revolute) {
        angular = unpowered + impulses.motor;
    } else if (sim.kind.type == JointType::prismatic) {
        linear = toward(left_perp(pose.axis), impulses.x) + toward(pose.axis, unpowered + impulses.motor);
    } else if (sim.kind.type == JointType::wheel) {
        linear = toward(left_perp(pose.axis), impulses.x) + toward(pose.axis, unpowered);
        angular = impulses.motor;
    }
    const auto per_second = [&](Speed impulse) {
        return to_wide(bound(impulse, whole<20>(1 << 30))) * Wide{timing.rate};
    };
    return {WideVec2{per_second(linear.x), per_second(linear.y)} * sim.mass,
            sim.kind.turns ? Wide::from_raw(detail::mul_div(per_second(angular).raw(), sim.mass.raw(),
                                                            sim.inv_gyration.raw()))
                           : 0};
}

Length joint_coordinate(const JointSetup& setup, const JointPose& pose, const JointSolverState& state) {
    if (setup.type != JointType::revolute) {
        return pose.coordinate;
    }
    constexpr Q<28> whole_turn = to<28>(Q<60>{detail::radians_per_turn});
    const Q<0> turns = to_mirrored<0>(state.winding - quotient<8>(pose.coordinate, whole_turn));
    return pose.coordinate + to_mirrored<20>(turns * whole_turn);
}

}  // namespace

WideImpulses JointSolverState::wide() const {
    WideImpulses wide{};
    for (std::size_t part = 0; part < WideImpulses::parts().size(); ++part) {
        wide.*WideImpulses::parts()[part] = scaled(impulses.*StoredImpulses::parts()[part], exponent);
    }
    return wide;
}

void JointSolverState::set(const WideImpulses& wide) {
    std::uint64_t size = 0;
    for (const auto part : WideImpulses::parts()) {
        size |= detail::magnitude((wide.*part).raw);
    }
    exponent = std::clamp(static_cast<std::int32_t>(std::bit_width(size)) - 30, 0, max_exponent);
    for (std::size_t part = 0; part < WideImpulses::parts().size(); ++part) {
        impulses.*StoredImpulses::parts()[part] =
            pack(rescaled<20>(wide.*WideImpulses::parts()[part], -exponent));
    }
}

constinit const JointFormulas joint_formulas{.check = check_joint_setup,
                                             .sim = make_joint_sim,
                                             .pose = joint_pose,
                                             .reaction = joint_reaction,
                                             .coordinate = joint_coordinate};

}  // namespace instep::physics
