// The joints of an `ImpactGroup`. Only their rigid parts hold in an impact: springs and motors have no time
// to act.
#include "step/impact_group.hpp"

#include <algorithm>

namespace instep::physics {
namespace {

/// A joint this near to a limit is at it, m or rad.
constexpr Length limit_reach = to<20>(0.005_fx);

Jacobian jacobian_through(std::uint32_t a, std::uint32_t b, Direction direction, Point from_a, Point from_b) {
    return {a, b, direction, to<20>(cross(from_a, direction)), to<20>(cross(from_b, direction))};
}

/// One end of a joint at the time of an impact.
struct MovedEnd {
    /// How far its body has turned in this tick.
    Turns turn;
    Point center;
    Point anchor;

    MovedEnd(const Paths& paths, std::uint32_t body, Point start, TickFraction time)
        : turn(paths.done(body, time).turn),
          center(body == 0 ? start : paths.center(body, time)),
          anchor(body == 0 ? start : center + turned(start - paths.center_at_start(body))) {}

    template <int Bits>
    [[nodiscard]] Vector<Bits> turned(Vector<Bits> vector) const {
        return turn.raw == 0 ? vector : rotated<Bits>(Rotation::from(angle_of(turn)), vector);
    }
};

}  // namespace

void ImpactGroup::add_pin(ImpactRow::Kind kind, std::uint32_t a, std::uint32_t b, Point from_a,
                          Point from_b) {
    solver_.add_row(kind, jacobian_through(a, b, {whole_ratio, {}}, from_a, from_b));
    solver_.add_row(kind, jacobian_through(a, b, {{}, whole_ratio}, from_a, from_b));
}

/// A row on the angle alone. Its lever is the smaller rim, so that its speed is like those of the others.
void ImpactGroup::add_lock(ImpactRow::Kind kind, std::uint32_t a, std::uint32_t b, std::int64_t sign) {
    const int rim_log2 = std::min(solver_.bodies[a == 0 ? b : a].inertia.rim_log2,
                                  solver_.bodies[b == 0 ? a : b].inertia.rim_log2);
    const Length lever = scaled(whole<20>(sign), rim_log2);
    solver_.add_row(kind, {a, b, {}, lever, lever});
}

void ImpactGroup::add_joints_of(std::uint32_t body) {
    const BodySet& bodies = view_->bodies;
    const std::uint32_t own = bodies.awake[body].slot;
    joint_slots_.clear();
    view_->joints.for_each_on(bodies, own, [&](std::uint32_t slot, const JointSlot& joint) {
        const std::uint32_t other = joint.other_than(own);
        if (joint.awake != none && joint.setup.type != JointType::target &&
            (other == none || !has_rows(bodies[other].awake))) {
            joint_slots_.push_back(slot);
        }
    });
    std::ranges::sort(joint_slots_);
    work_ += static_cast<std::int64_t>(joint_slots_.size());
    for (std::size_t i = 0; i < joint_slots_.size() && has_room(); ++i) {
        const auto first_row = static_cast<std::uint32_t>(solver_.rows.size());
        add_joint(joint_slots_[i]);
        joints_.push_back({joint_slots_[i], first_row, static_cast<std::uint32_t>(solver_.rows.size())});
    }
}

void ImpactGroup::add_joint(std::uint32_t slot) {
    const JointSlot& joint = view_->joints[slot];
    const JointSetup& setup = joint.setup;
    const auto awake = [&](std::uint32_t body) { return body == none ? 0 : view_->bodies[body].awake; };
    const JointPose pose = pose_of(view_->config, view_->bodies, joint);
    const MovedEnd end_a(*paths_, awake(joint.bodies[0]), pose.anchor_a, time_);
    const MovedEnd end_b(*paths_, awake(joint.bodies[1]), pose.anchor_b, time_);
    const std::uint32_t a = member_for(awake(joint.bodies[0]));
    const std::uint32_t b = member_for(awake(joint.bodies[1]));
    const Point span = end_b.anchor - end_a.anchor;
    const Point from_a = (setup.slides() ? end_b.anchor : end_a.anchor) - end_a.center;
    const Point from_b = end_b.anchor - end_b.center;

    // The direction in which B moves to raise the coordinate; zero if that is an angle.
    Direction axis{};
    Length coordinate =
        view_->config.rules->joints->coordinate(setup, pose, view_->joints.solver_state(joint)) +
        to<20>(radians_of(end_b.turn - end_a.turn));
    if (setup.slides()) {
        axis = end_a.turned(pose.axis);
        coordinate = along_far(axis, span);
        solver_.add_row(ImpactRow::Kind::joint, jacobian_through(a, b, left_perp(axis), from_a, from_b));
    } else if (setup.type == JointType::distance) {
        axis = polar(span).direction;
        coordinate = polar(span).length;
        if (!setup.limits && !setup.motor && !setup.spring) {
            solver_.add_row(ImpactRow::Kind::joint, jacobian_through(a, b, axis, from_a, from_b));
        }
    } else {
        add_pin(ImpactRow::Kind::joint, a, b, from_a, from_b);
    }
    if (setup.type == JointType::prismatic || (setup.type == JointType::weld && !setup.spring)) {
        add_lock(ImpactRow::Kind::joint, a, b, 1);
    }
    const auto add_limit = [&](std::int64_t sign) {
        if (setup.type == JointType::revolute) {
            add_lock(ImpactRow::Kind::limit, a, b, sign);
        } else {
            solver_.add_row(ImpactRow::Kind::limit,
                            jacobian_through(a, b, axis * Q<0>{sign}, from_a, from_b));
        }
    };
    if (setup.limits && coordinate >= to<20>(setup.limits->upper) - limit_reach) {
        add_limit(1);
    }
    if (setup.limits && coordinate <= to<20>(setup.limits->lower) + limit_reach) {
        add_limit(-1);
    }
}

/// As in the solve, a joint is judged by its mean reaction over the tick.
bool ImpactGroup::overloaded(const HeldJoint& joint) const {
    const JointSetup& setup = view_->joints[joint.slot].setup;
    if ((!setup.break_force && !setup.break_torque) || joint.first_row == joint.end_row) {
        return false;
    }
    Vector<32> linear{};
    Q<32> angular{};
    for (std::uint32_t index = joint.first_row; index < joint.end_row; ++index) {
        const ImpactRow& row = solver_.rows[index];
        linear = linear + Vector<32>{long_product<32>(row.direction.x, row.total),
                                     long_product<32>(row.direction.y, row.total)};
        if (row.direction == Direction{}) {
            const Q<40> lever = row.b != 0 ? scaled(row.arm_b, solver_.bodies[row.b].inertia.rim_log2)
                                           : scaled(row.arm_a, solver_.bodies[row.a].inertia.rim_log2);
            angular += long_product<32>(lever, row.total);
        }
    }
    const Wide mass = solver_.rows[joint.first_row].reduced_mass;
    const auto reaction = [&](Q<32> impulse) {
        return to_wide(impulse) * mass * view_->config.timing.tick_rate;
    };
    return (setup.break_force && reaction(polar(linear).length) > *setup.break_force) ||
           (setup.break_torque && reaction(abs(angular)) > *setup.break_torque);
}

}  // namespace instep::physics
