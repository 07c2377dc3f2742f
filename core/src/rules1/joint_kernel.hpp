#pragma once

#include "rules1/joint_rows.hpp"

namespace instep::physics::rules1 {

/// The parts that joints are put together from. Each acts on a row of rules1/joint_rows.hpp, which gives its
/// Jacobian J, its effective mass m and its speed v = J (vA, wA, vB, wB). Each works out a new accumulated
/// impulse λ', clamps it to ±`max_joint_impulse`, and applies λ' - λ. From solver/softness.hpp:
///
///     soft(C)  = mass_scale (λ - m v) - m stiffness C
///     rigid(C) = soft(C) with the softness of a rigid joint if `UseBias`, and else λ - m v
template <class L, bool UseBias>
class JointParts {
public:
    INSTEP_INLINE JointParts(JointLanes<L>& joints, const JointPass& pass)
        : joints_(joints), batch_(joints.batch), pass_(pass) {}

    /// C = 0, with the J of a line or of the angle: λ' = rigid(C).
    template <class Row>
    INSTEP_INLINE void rigid_row(const Row& row, Column<20>& impulse, L error) const {
        solve_row(row, impulse, rigid_impulse(row, joints_.at(impulse), error), impulse_cap());
    }

    /// C = pB - pA = 0, with J = [-1, -arm_a⊥, 1, arm_b⊥]: λ' = rigid(C), for both axes at once.
    INSTEP_INLINE void point() const {
        const LaneVector<L> before = point_impulse();
        const LaneVector<L> after = rigid_impulse(PointLanes<L>{joints_}, before, point_error());
        put_point_impulse({clamp_abs(after.x, impulse_cap()), clamp_abs(after.y, impulse_cap())});
        PointLanes<L>{joints_}.apply(point_impulse() - before);
    }

    /// The same C and J through the joint's spring: λ' = soft(C), shortened to a length of `max_impulse`.
    INSTEP_INLINE void soft_point() const {
        const LaneVector<L> before = point_impulse();
        put_point_impulse(soft_impulse(PointLanes<L>{joints_}, before, own_spring(), point_error()));
        clamp_point_impulses(batch_, joints_.lane, L::width);
        PointLanes<L>{joints_}.apply(point_impulse() - before);
    }

    /// C = 0 through the joint's spring, with the J of a line or of the angle: λ' = soft(C).
    template <class Row>
    INSTEP_INLINE void spring(const Row& row, Column<20>& impulse, L error) const {
        solve_row(row, impulse, soft_impulse(row, joints_.at(impulse), own_spring(), error), impulse_cap());
    }

    /// The same for C = coordinate - rest, if the joint has a spring.
    template <class Row>
    INSTEP_INLINE void spring(const Row& row, const Column<20>& coordinate) const {
        if (batch_.kind.has_spring) {
            spring(row, batch_.impulses.spring, joints_.at(coordinate) - joints_.at(batch_.rest));
        }
    }

    /// v = motor_speed, with the J of a line or of the angle: λ' = clamp(λ - m (v - motor_speed),
    /// ±max_impulse).
    template <class Row>
    INSTEP_INLINE void motor(const Row& row) const {
        if (batch_.kind.has_motor) {
            Column<20>& impulse = batch_.impulses.motor;
            solve_row(row, impulse,
                      joints_.at(impulse) - row.impulse_for(row.speed() - joints_.at(batch_.motor_speed)),
                      joints_.at(batch_.max_impulse));
        }
    }

    /// Two inequalities, each with an impulse of its own, and with the J of a line or of the angle:
    ///
    ///     C = coordinate - lower ≥ 0:   λ' = max(limit(C), 0)
    ///     C = coordinate - upper ≤ 0:   λ' = min(limit(C), 0)
    ///
    /// While the inequality holds, limit(C) is speculative: λ - m (v + C / h), which lets the joint reach the
    /// limit within the substep h but not pass it. Otherwise it is rigid(C).
    template <class Row>
    INSTEP_INLINE void limits(const Row& row, const Column<20>& coordinate) const {
        if (batch_.kind.has_limits) {
            const L zero = L::all(0);
            const L above = joints_.at(coordinate) - joints_.at(batch_.lower);
            solve_row(row, batch_.impulses.lower,
                      max(limit_impulse(row, joints_.at(batch_.impulses.lower), above, above), zero),
                      impulse_cap());
            const L beyond = joints_.at(coordinate) - joints_.at(batch_.upper);
            solve_row(row, batch_.impulses.upper,
                      min(limit_impulse(row, joints_.at(batch_.impulses.upper), beyond, zero - beyond), zero),
                      impulse_cap());
        }
    }

private:
    struct SpringLanes {
        L mass_scale;
        L fine;
        L coarse;
        L max_error;

        [[nodiscard]] INSTEP_INLINE L soften(L value) const { return scale(mass_scale, value); }
        [[nodiscard]] INSTEP_INLINE L bias(L error) const {
            return scale(fine, (coarse * clamp_abs(error, max_error)).template rounded<0>());
        }
        [[nodiscard]] INSTEP_INLINE LaneVector<L> soften(LaneVector<L> value) const {
            return {soften(value.x), soften(value.y)};
        }
        [[nodiscard]] INSTEP_INLINE LaneVector<L> bias(LaneVector<L> error) const {
            return {bias(error.x), bias(error.y)};
        }
    };

    INSTEP_INLINE static L impulse_cap() { return L::all(max_joint_impulse.raw); }
    INSTEP_INLINE static L clamp_abs(L value, L limit) { return min(max(value, L::all(0) - limit), limit); }

    [[nodiscard]] INSTEP_INLINE SpringLanes own_spring() const {
        const SpringColumns& own = batch_.spring;
        return {joints_.at(own.mass_scale), joints_.at(own.fine), joints_.at(own.coarse),
                joints_.at(own.max_error)};
    }

    template <class Row, class Value>
    INSTEP_INLINE static Value soft_impulse(const Row& row, Value impulse, const SpringLanes& spring,
                                            Value error) {
        return spring.soften(impulse) - row.impulse_for(spring.soften(row.speed()) + spring.bias(error));
    }

    template <class Row, class Value>
    [[nodiscard]] INSTEP_INLINE Value rigid_impulse(const Row& row, Value impulse, Value error) const {
        if constexpr (UseBias) {
            const JointSoftness& rigid = pass_.rigid;
            return soft_impulse(row, impulse,
                                {L::all(rigid.mass_scale.raw), L::all(rigid.fine.raw),
                                 L::all(rigid.coarse.raw), L::all(rigid.max_error.raw)},
                                error);
        } else {
            return impulse - row.impulse_for(row.speed());
        }
    }

    /// `room` is positive while the inequality holds.
    template <class Row>
    [[nodiscard]] INSTEP_INLINE L limit_impulse(const Row& row, L impulse, L error, L room) const {
        const L allowed = (L::all(pass_.rate.raw) * clamp_abs(error, L::all(pass_.max_limit_distance.raw)))
                              .template rounded<0>();
        return pick(room, impulse - row.impulse_for(row.speed() + allowed),
                    rigid_impulse(row, impulse, error));
    }

    template <class Row>
    INSTEP_INLINE void solve_row(const Row& row, Column<20>& impulse, L wanted, L limit) const {
        const L after = clamp_abs(wanted, limit);
        row.apply(after - joints_.at(impulse));
        joints_.put(impulse, after);
    }

    [[nodiscard]] INSTEP_INLINE LaneVector<L> point_error() const {
        return {joints_.at(batch_.error.x), joints_.at(batch_.error.y)};
    }
    [[nodiscard]] INSTEP_INLINE LaneVector<L> point_impulse() const {
        return {joints_.at(batch_.impulses.x), joints_.at(batch_.impulses.y)};
    }

    INSTEP_INLINE void put_point_impulse(LaneVector<L> impulse) const {
        joints_.put(batch_.impulses.x, impulse.x);
        joints_.put(batch_.impulses.y, impulse.y);
    }

    JointLanes<L>& joints_;
    JointBatch& batch_;
    const JointPass& pass_;
};

/// The passes over the joints. Anchors turn within a tick, so Jacobians are updated in every substep.
template <class L>
class JointKernel {
public:
    static constexpr JointKernels table() { return {warm_start, solve, relax}; }

private:
    /// Works out the Jacobians, and applies the impulses that the joints ended the last tick with.
    static void warm_start(const JointPass& pass) {
        each(pass, [&](JointLanes<L>& joints) INSTEP_INLINE_LAMBDA {
            const JointImpulses<Column<20>>& impulses = joints.batch.impulses;
            const JointKind kind = joints.batch.kind;
            update_jacobian(pass, joints);
            if (has_point_block(kind)) {
                PointLanes<L>{joints}.apply({joints.at(impulses.x), joints.at(impulses.y)});
            } else {
                apply_lines(joints, /*undo=*/false);
            }
            if (has_angle_row(kind)) {
                const L motor = kind.type == JointType::prismatic ? L::all(0) : joints.at(impulses.motor);
                AngleLanes<L>{joints}.apply(joints.at(impulses.angle) + motor +
                                            (has_point_block(kind) ? coordinate_impulse(joints) : L::all(0)));
            }
        });
    }

    /// Solves every part with its bias. `moved` says that a substep has passed since the last Jacobians.
    static void solve(const JointPass& pass, bool moved) {
        each(pass, [&](JointLanes<L>& joints) INSTEP_INLINE_LAMBDA {
            if (moved) {
                move_to_new_jacobian(pass, joints);
            }
            solve_rows</*UseBias=*/true>(pass, joints);
        });
    }

    /// Solves every part again, the rigid ones without their bias.
    static void relax(const JointPass& pass) {
        each(pass, [&](JointLanes<L>& joints)
                       INSTEP_INLINE_LAMBDA { solve_rows</*UseBias=*/false>(pass, joints); });
    }

    template <class Act>
    INSTEP_INLINE static void each(const JointPass& pass, const Act& act) {
        for (std::size_t index = 0; index < pass.count; ++index) {
            JointBatch& batch = pass.batches[index];
            for (std::size_t lane = 0; lane < batch.count; lane += L::width) {
                JointLanes<L> joints{batch, lane, L::gather(pass.velocities, &batch.body_a[lane]),
                                     L::gather(pass.velocities, &batch.body_b[lane])};
                act(joints);
                L::scatter(pass.velocities, &batch.body_a[lane], joints.a);
                L::scatter(pass.velocities, &batch.body_b[lane], joints.b);
            }
        }
    }

    INSTEP_INLINE static L coordinate_impulse(const JointLanes<L>& joints) {
        return joints.at(joints.batch.impulses.spring) + joints.at(joints.batch.impulses.lower) +
               joints.at(joints.batch.impulses.upper);
    }

    INSTEP_INLINE static void update_jacobian(const JointPass& pass, JointLanes<L>& joints) {
        JointBatch& batch = joints.batch;
        const LaneBodies<L> a = L::gather(pass.positions, &batch.body_a[joints.lane]);
        const LaneBodies<L> b = L::gather(pass.positions, &batch.body_b[joints.lane]);
        if (has_angle_row(batch.kind)) {
            constexpr Packed<20> whole_turn = pack(to<20>(Q<60>{detail::radians_per_turn}));
            joints.put(batch.angle,
                       LaneSum<L, 32>{(b.spin - a.spin - joints.at(batch.reference)) * L::all(whole_turn.raw)}
                           .rounded());
        }
        if (!has_point_block(batch.kind)) {
            update_line_jacobians(pass, batch, joints.lane, L::width);
            return;
        }
        const PointLanes<L> point{joints};
        const LaneVector<L> anchor_a =
            point.rotate_anchor(batch.a, L::gather(pass.rotations, &batch.body_a[joints.lane]));
        const LaneVector<L> anchor_b =
            point.rotate_anchor(batch.b, L::gather(pass.rotations, &batch.body_b[joints.lane]));
        joints.put(batch.error.x, b.x - a.x + anchor_b.x - anchor_a.x + joints.at(batch.offset.x));
        joints.put(batch.error.y, b.y - a.y + anchor_b.y - anchor_a.y + joints.at(batch.offset.y));
        point.update_mass();
    }

    INSTEP_INLINE static void apply_lines(JointLanes<L>& joints, bool undo) {
        const JointBatch& batch = joints.batch;
        const auto signed_as_asked = [&](L impulse) INSTEP_INLINE_LAMBDA {
            return undo ? L::all(0) - impulse : impulse;
        };
        const L motor = batch.kind.type == JointType::wheel ? L::all(0) : joints.at(batch.impulses.motor);
        LineLanes<L>{joints, batch.line}.apply(signed_as_asked(coordinate_impulse(joints) + motor));
        if (batch.kind.type != JointType::distance) {
            LineLanes<L>{joints, batch.side}.apply(signed_as_asked(joints.at(batch.impulses.x)));
        }
    }

    /// The warm start has applied the joint's impulses through the old Jacobian. This takes them back,
    /// updates the Jacobian, and applies them through the new one.
    INSTEP_INLINE static void move_to_new_jacobian(const JointPass& pass, JointLanes<L>& joints) {
        const JointBatch& batch = joints.batch;
        if (!has_point_block(batch.kind)) {
            apply_lines(joints, /*undo=*/true);
            update_jacobian(pass, joints);
            apply_lines(joints, /*undo=*/false);
            return;
        }
        const PointLanes<L> point{joints};
        const LaneVector<L> impulse{joints.at(batch.impulses.x), joints.at(batch.impulses.y)};
        joints.a.spin = joints.a.spin + point.spin_change(batch.a, impulse);
        joints.b.spin = joints.b.spin - point.spin_change(batch.b, impulse);
        update_jacobian(pass, joints);
        joints.a.spin = joints.a.spin - point.spin_change(batch.a, impulse);
        joints.b.spin = joints.b.spin + point.spin_change(batch.b, impulse);
    }

    /// What each type is made of. The parts that matter most are solved last, so that they keep the least
    /// error.
    template <bool UseBias>
    INSTEP_INLINE static void solve_rows(const JointPass& pass, JointLanes<L>& joints) {
        JointBatch& batch = joints.batch;
        const JointKind kind = batch.kind;
        const JointParts<L, UseBias> parts(joints, pass);
        const AngleLanes<L> angle{joints};
        const LineLanes<L> line{joints, batch.line};
        if (kind.type == JointType::target) {
            parts.soft_point();
        } else if (has_point_block(kind)) {
            if (kind.type == JointType::revolute) {
                parts.spring(angle, batch.angle);
                parts.motor(angle);
                parts.limits(angle, batch.angle);
            } else if (kind.has_spring) {
                parts.spring(angle, batch.impulses.angle, joints.at(batch.angle));
            } else if (kind.turns) {
                parts.rigid_row(angle, batch.impulses.angle, joints.at(batch.angle));
            }
            parts.point();
        } else if (kind.type == JointType::distance && !kind.has_spring && !kind.has_motor &&
                   !kind.has_limits) {
            parts.rigid_row(line, batch.impulses.spring, joints.at(batch.coordinate) - joints.at(batch.rest));
        } else {
            parts.spring(line, batch.coordinate);
            if (kind.type == JointType::wheel) {
                parts.motor(angle);
            } else {
                parts.motor(line);
            }
            parts.limits(line, batch.coordinate);
            if (kind.type == JointType::prismatic && kind.turns) {
                parts.rigid_row(angle, batch.impulses.angle, joints.at(batch.angle));
            }
            if (kind.type != JointType::distance) {
                parts.rigid_row(LineLanes<L>{joints, batch.side}, batch.impulses.x, joints.at(batch.error.x));
            }
        }
    }
};

}  // namespace instep::physics::rules1
