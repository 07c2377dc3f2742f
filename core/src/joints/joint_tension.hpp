#pragma once

#include "joints/joint_rows.hpp"

namespace instep::physics {

/// The geometric stiffness K that some lanes of joints give their bodies: see step/strained_islands.hpp.
///
/// For a force F on a lever r it is taken as |F·r| + |F × r|, which bounds it however the body turns next. A
/// rail that turns also changes the force along it, which is made safe by h² F² / m more on its body A.
template <class L>
class JointTension {
public:
    INSTEP_INLINE explicit JointTension(const JointLanes<L>& joints) : joints_(joints) {
        const JointBatch& batch = joints.batch;
        const bool is_point = has_point_block(batch.kind);
        const L x = is_point ? joints.at(batch.impulses.x) : joints.line_impulse();
        const L y = joints.at(is_point ? batch.impulses.y : batch.impulses.x);
        const L excess = max(size_of(x), size_of(y)) - joints.at(batch.calm_impulse);
        impulse_ = {pick(excess, x, L::all(0)), pick(excess, y, L::all(0))};
    }

    /// Whether any lane has more than its `calm_impulse`. The others add nothing.
    [[nodiscard]] INSTEP_INLINE bool matters() const {
        return any_of(max(size_of(impulse_.x), size_of(impulse_.y)));
    }

    /// Adds h² K / 2I to each body's sum, with `tension_bits`. The Jacobians must be up to date.
    INSTEP_INLINE void add(const JointPass& pass, L& sum_a, L& sum_b) const {
        const JointBatch& batch = joints_.batch;
        const LaneVector<L> pull{half_step(pass, impulse_.x), half_step(pass, impulse_.y)};
        if (has_point_block(batch.kind)) {
            add(sum_a, batch.a, pull, {joints_.at(batch.a.arm.x), joints_.at(batch.a.arm.y)}, false);
            add(sum_b, batch.b, pull, {joints_.at(batch.b.arm.x), joints_.at(batch.b.arm.y)}, false);
            return;
        }
        const L zero = L::all(0);
        add(sum_a, batch.a, pull, {joints_.at(batch.side.arm_a), zero - joints_.at(batch.line.arm_a)},
            batch.kind.type != JointType::distance);
        add(sum_b, batch.b, pull, {joints_.at(batch.side.arm_b), zero - joints_.at(batch.line.arm_b)}, false);
    }

private:
    INSTEP_INLINE static L tension(std::int32_t number) { return L::all(number << tension_bits); }

    INSTEP_INLINE void add(L& sum, const EndColumns& end, LaneVector<L> pull, LaneVector<L> arm,
                           bool is_rail) const {
        const auto over_rim = [&](L length) INSTEP_INLINE_LAMBDA {
            return clamp_abs(joints_.times(end.inv_rim, length).template rounded<tension_bits - 20>(),
                             tension(256));
        };
        const L x = over_rim(pull.x);
        const L y = over_rim(pull.y);
        using Moment = LaneSum<L, 24>;
        L stiffness = size_of((Moment{arm.x * x} + Moment{arm.y * y}).rounded()) +
                      size_of((Moment{arm.x * y} - Moment{arm.y * x}).rounded());
        if (is_rail) {
            using Square = LaneSum<L, tension_bits>;
            stiffness = stiffness + (Square{x * x} + Square{y * y}).template rounded<1>();
        }
        sum = min(sum + joints_.times(end.inv_inertia, min(stiffness, tension(8192))).rounded(),
                  tension(16384));
    }

    const JointLanes<L>& joints_;
    /// Along x and y; or along the joint's line and across it.
    LaneVector<L> impulse_;
};

}  // namespace instep::physics
