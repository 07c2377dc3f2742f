#pragma once

#include "joints/joint_rows.hpp"

namespace instep::physics {

/// The parts that joints are put together from. Each acts on a row of joints/joint_rows.hpp, which gives its
/// Jacobian J, its effective mass m and its speed v = J (vA, wA, vB, wB). Each works out a new accumulated
/// impulse λ', clamps it to ±`max_joint_impulse`, and applies λ' - λ:
///
///     soft(C)  = mass_scale (λ - m v) - m stiffness C     for a spring, as joints/spring.hpp has it
///     rigid(C) = λ - m (v + C / 4h)                       which the warm start's fade makes soft
///              = λ - m v                                  if `Relaxing`
template <class L, bool Relaxing>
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
        const PointLanes<L> row{joints_};
        const LaneVector<L> before = point_impulse();
        const LaneVector<L> after = rigid_impulse(row, before, at(batch_.error));
        put_point_impulse({clamp_abs(after.x, impulse_cap()), clamp_abs(after.y, impulse_cap())});
        row.apply(point_impulse() - before);
    }

    /// The same C and J through the joint's spring: λ' = soft(C), shortened to a length of `max_impulse`.
    INSTEP_INLINE void soft_point() const {
        if constexpr (!Relaxing) {
            joints_.put(batch_.stretch.x, joints_.at(batch_.error.x));
            joints_.put(batch_.stretch.y, joints_.at(batch_.error.y));
        }
        const LaneVector<L> before = point_impulse();
        put_point_impulse(soft_impulse(PointLanes<L>{joints_}, before, own_spring(), at(batch_.stretch)));
        clamp_point_impulses(batch_, joints_.lane, L::width);
        PointLanes<L>{joints_}.apply(point_impulse() - before);
    }

    /// C = coordinate - rest = 0 if the joint has a spring, with the J of a line or of the angle: λ' =
    /// soft(C).
    template <class Row>
    INSTEP_INLINE void spring(const Row& row, Column<20>& impulse, const Column<20>& coordinate) const {
        if (batch_.kind.has_spring) {
            if constexpr (!Relaxing) {
                joints_.put(batch_.stretch.x, joints_.at(coordinate) - joints_.at(batch_.rest));
            }
            solve_row(row, impulse,
                      soft_impulse(row, joints_.at(impulse), own_spring(), joints_.at(batch_.stretch.x)),
                      impulse_cap());
        }
    }

    /// Across a distance joint's line: λ' = swing_damping (λ - m v).
    INSTEP_INLINE void swing_damper(const LineLanes<L>& row) const {
        Column<20>& impulse = batch_.impulses.x;
        solve_row(row, impulse,
                  scale(joints_.at(batch_.swing_damping), joints_.at(impulse) - row.impulse_for(row.speed())),
                  impulse_cap());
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

    /// C / h, over 2^Shift.
    template <int Shift>
    [[nodiscard]] INSTEP_INLINE L per_substep(L error) const {
        return (L::all(pass_.rate.raw) * clamp_abs(error, L::all(pass_.max_error.raw)))
            .template rounded<Shift>();
    }
    template <int Shift>
    [[nodiscard]] INSTEP_INLINE LaneVector<L> per_substep(LaneVector<L> error) const {
        return {per_substep<Shift>(error.x), per_substep<Shift>(error.y)};
    }

    template <class Row, class Value>
    [[nodiscard]] INSTEP_INLINE Value rigid_impulse(const Row& row, Value impulse, Value error) const {
        if constexpr (Relaxing) {
            return impulse - row.impulse_for(row.speed());
        } else {
            return impulse - row.impulse_for(row.speed() + per_substep<2>(error));
        }
    }

    /// `room` is positive while the inequality holds.
    template <class Row>
    [[nodiscard]] INSTEP_INLINE L limit_impulse(const Row& row, L impulse, L error, L room) const {
        return pick(room, impulse - row.impulse_for(row.speed() + per_substep<0>(error)),
                    rigid_impulse(row, impulse, error));
    }

    template <class Row>
    INSTEP_INLINE void solve_row(const Row& row, Column<20>& impulse, L wanted, L limit) const {
        const L after = clamp_abs(wanted, limit);
        row.apply(after - joints_.at(impulse));
        joints_.put(impulse, after);
    }

    [[nodiscard]] INSTEP_INLINE LaneVector<L> at(const VectorColumns<20>& columns) const {
        return {joints_.at(columns.x), joints_.at(columns.y)};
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

}  // namespace instep::physics
