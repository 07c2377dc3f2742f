#include "joints/joint_solver.hpp"

#include "joints/parts.hpp"

namespace instep::physics {
namespace {

/// Anchors that something has torn farther apart than this count as this far apart.
constexpr Length farthest_anchors = whole<20>(2040);

bool holds_a_point(JointType type) {
    return type == JointType::revolute || type == JointType::weld || type == JointType::target;
}

Impulse on_coordinate(const JointImpulses<Impulse>& impulses) {
    return impulses.spring + impulses.lower - impulses.upper;
}

INSTEP_INLINE void aim_point(JointWork& work, const Frame& a, const Frame& b) {
    const JointLink& link = *work.link;
    const JointPose pose = JointPose::of(link, a, b);
    work.point = PointRow::through(link.couple, pose.arm_a, pose.arm_b);
    work.error = wrap(bound(pose.between, farthest_anchors));
    if (link.type == JointType::weld || link.limited || link.sprung) {
        work.coordinate = wrap(
            joint_angle(link, a, b, link.limited ? scaled(link.lower + link.upper, -1) : Length(link.rest)));
    }
}

void aim_lines(JointWork& work, const Frame& a, const Frame& b) {
    const JointLink& link = *work.link;
    const JointPose pose = JointPose::of(link, a, b);
    // The ground's anchor is a place in the world rather than an arm.
    const Point arm_a = link.body_a == 0 ? Point{} : pose.arm_a;
    const Point arm_b = link.body_b == 0 ? Point{} : pose.arm_b;
    if (link.type == JointType::distance) {
        const Polar<20> between = polar(pose.between);
        work.line = LineRow::through(link.couple, between.direction, arm_a, arm_b);
        work.coordinate = pack(between.length);
        return;
    }
    // The line is fixed in A, so both rows act on A where anchor B is now.
    const Point between = bound(pose.between, farthest_anchors);
    const Direction axis = turned<30>(a.rotation, link.axis);
    work.line = LineRow::through(link.couple, axis, arm_a + between, arm_b);
    work.side = LineRow::through(link.couple, left_of(axis), arm_a + between, arm_b);
    work.coordinate = pack(along(axis, between));
    work.error.x = pack(along(left_of(axis), between));
    work.twist = wrap(joint_angle(link, a, b, Length{}));
}

/// Applies, or with a sign of -1 takes back, the impulses of the line rows.
void apply_lines(const JointWork& work, Bodies& bodies, std::int64_t sign) {
    const JointImpulses<Impulse>& impulses = work.impulses;
    const JointType type = work.link->type;
    work.line.apply(
        bodies, (on_coordinate(impulses) + (type == JointType::wheel ? Impulse{} : impulses.motor)) * sign);
    if (type != JointType::distance) {
        work.side.apply(bodies, impulses.x * sign);
    }
}

/// The bodies already carry the joint's impulses, along its old rows. This moves them to the new ones.
INSTEP_INLINE void aim_again(JointWork& work, Bodies& bodies, const Frame& a, const Frame& b) {
    if (holds_a_point(work.link->type)) {
        const Vector<20> gain_a = work.point.gain_a;
        const Vector<20> gain_b = work.point.gain_b;
        const Vector<28> impulse{work.impulses.x, work.impulses.y};
        aim_point(work, a, b);
        bodies.spin_a -= to<20>(cross(work.point.gain_a - gain_a, impulse));
        bodies.spin_b += to<20>(cross(work.point.gain_b - gain_b, impulse));
    } else {
        apply_lines(work, bodies, -1);
        aim_lines(work, a, b);
        apply_lines(work, bodies, 1);
    }
}

/// What each type is made of. The parts that matter most come last, so that they have the last word.
template <bool Correcting>
INSTEP_INLINE void solve_rows(JointWork& work, Bodies& bodies, const Timing& timing) {
    const JointLink& link = *work.link;
    const JointParts<Correcting> parts(work, bodies, timing);
    if (link.type == JointType::revolute) {
        if (link.turns) {
            parts.spring(link.angle_row);
            parts.motor(link.angle_row);
            parts.limits(link.angle_row);
        }
        parts.pin();
    } else if (link.type == JointType::weld) {
        if (link.turns && link.sprung) {
            parts.spring(link.angle_row, work.impulses.angle, work.coordinate);
        } else if (link.turns) {
            parts.lock(link.angle_row, work.impulses.angle, work.coordinate);
        }
        parts.pin();
    } else if (link.type == JointType::target) {
        parts.drag();
    } else if (link.type == JointType::distance && !link.sprung && !link.powered && !link.limited) {
        parts.lock(work.line, work.impulses.spring, work.coordinate - link.rest);
    } else {
        parts.spring(work.line);
        if (link.type != JointType::wheel) {
            parts.motor(work.line);
        } else if (link.turns) {
            parts.motor(link.angle_row);
        }
        parts.limits(work.line);
        if (link.type == JointType::prismatic && link.turns) {
            parts.lock(link.angle_row, work.impulses.angle, work.twist);
        }
        if (link.type != JointType::distance) {
            parts.lock(work.side, work.impulses.x, work.error.x);
        }
    }
}

template <class Act>
INSTEP_INLINE void for_each_joint(const JointPass& pass, const Act& act) {
    for (JointWork& work : pass.joints) {
        const JointLink& link = *work.link;
        if (link.active) {
            Velocity& a = pass.velocities[link.body_a];
            Velocity& b = pass.velocities[link.body_b];
            Bodies bodies(a, b, link.couple.share_b);
            act(work, bodies, pass.frames[link.body_a], pass.frames[link.body_b]);
            bodies.store(a, b);
        }
    }
}

}  // namespace

void warm_start_joints(const JointPass& pass) {
    for_each_joint(pass,
                   [](JointWork& work, Bodies& bodies, const Frame& a, const Frame& b) INSTEP_INLINE_LAMBDA {
                       const JointLink& link = *work.link;
                       const JointImpulses<Impulse>& impulses = work.impulses;
                       Impulse turning = impulses.angle;
                       if (holds_a_point(link.type)) {
                           aim_point(work, a, b);
                           work.point.apply(bodies, {impulses.x, impulses.y});
                           turning += on_coordinate(impulses) + impulses.motor;
                       } else {
                           aim_lines(work, a, b);
                           apply_lines(work, bodies, 1);
                           turning += link.type == JointType::wheel ? impulses.motor : Impulse{};
                       }
                       if (turning.raw != 0) {
                           link.angle_row.apply(bodies, turning);
                       }
                   });
}

void solve_joints(const JointPass& pass, bool moved) {
    for_each_joint(pass,
                   [&](JointWork& work, Bodies& bodies, const Frame& a, const Frame& b) INSTEP_INLINE_LAMBDA {
                       if (moved) {
                           aim_again(work, bodies, a, b);
                       }
                       solve_rows</*Correcting=*/true>(work, bodies, *pass.timing);
                   });
}

void relax_joints(const JointPass& pass) {
    for_each_joint(
        pass, [&](JointWork& work, Bodies& bodies, const Frame& /*a*/, const Frame& /*b*/)
                  INSTEP_INLINE_LAMBDA { solve_rows</*Correcting=*/false>(work, bodies, *pass.timing); });
}

}  // namespace instep::physics
