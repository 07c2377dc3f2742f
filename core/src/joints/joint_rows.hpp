#pragma once

#include "base/inline.hpp"
#include "joints/joint_batch.hpp"

// The three kinds of row that every joint is built from, on lanes as simd/lanes.hpp describes them and in
// the units of solver/inertia.hpp. Jacobians J act on (vA, wA, vB, wB). A row's speed is B's less A's, and a
// positive impulse drives B forward. pA and pB are the anchors, and rA and rB lead to them from the centres
// of mass.
namespace instep::physics {

/// Products with a coefficient of this many fraction bits, being summed.
template <class L, int Bits>
struct LaneSum {
    typename L::Product sum;

    INSTEP_INLINE LaneSum operator+(LaneSum other) const { return {sum + other.sum}; }
    INSTEP_INLINE LaneSum operator-(LaneSum other) const { return {sum - other.sum}; }

    /// In the format of the other factor; or with that many bits more or fewer.
    template <int Extra = 0>
    [[nodiscard]] INSTEP_INLINE L rounded() const {
        return sum.template rounded<Bits - Extra>();
    }
};

template <class L>
INSTEP_INLINE L clamp_abs(L value, L limit) {
    return min(max(value, L::all(0) - limit), limit);
}

template <class L>
INSTEP_INLINE L size_of(L value) {
    return max(value, L::all(0) - value);
}

/// Whether any lane is not zero.
template <class L>
INSTEP_INLINE bool any_of(L value) {
    alignas(32) std::int32_t lanes[L::width];
    value.store(lanes);
    std::int32_t any = 0;
    for (const std::int32_t lane : lanes) {
        any |= lane;
    }
    return any != 0;
}

/// Half a substep times a speed.
template <class L>
INSTEP_INLINE L half_step(const JointPass& pass, L speed) {
    return LaneSum<L, 30>{L::all(pass.half_substep.raw) * speed}.rounded();
}

/// An inverse inertia, less what the damper of a body with these `JointPass::rotations` takes of it.
template <class L>
INSTEP_INLINE L damped(L inv_inertia, const LaneBodies<L>& axis) {
    return inv_inertia - scale(axis.spin, inv_inertia);
}

/// The bodies of some lanes of a batch, while rows act on them.
template <class L>
struct JointLanes {
    JointBatch& batch;
    std::size_t lane;
    LaneBodies<L> a;
    LaneBodies<L> b;

    template <int Bits>
    [[nodiscard]] INSTEP_INLINE L at(const Column<Bits>& column) const {
        return L::load(&column[lane].raw);
    }

    template <int Bits>
    INSTEP_INLINE void put(Column<Bits>& column, L value) const {
        value.store(&column[lane].raw);
    }

    template <int Bits>
    [[nodiscard]] INSTEP_INLINE LaneSum<L, Bits> times(const Column<Bits>& column, L value) const {
        return {at(column) * value};
    }

    /// The impulse on the joint's coordinate, but for a motor's; and all that acts along its line.
    [[nodiscard]] INSTEP_INLINE L coordinate_impulse() const {
        return at(batch.impulses.spring) + at(batch.impulses.lower) + at(batch.impulses.upper);
    }
    [[nodiscard]] INSTEP_INLINE L line_impulse() const {
        return coordinate_impulse() +
               (batch.kind.type == JointType::wheel ? L::all(0) : at(batch.impulses.motor));
    }

    INSTEP_INLINE void apply_linear(L x, L y) {
        const L part_x = times(batch.share_b, x).rounded();
        const L part_y = times(batch.share_b, y).rounded();
        b.x = b.x + part_x;
        b.y = b.y + part_y;
        a.x = a.x - (x - part_x);
        a.y = a.y - (y - part_y);
    }
};

/// Along a direction d:
///
///     C = d·(pB - pA)
///     J = [-d, -arm_a, d, arm_b], with arm = r × d / R
///     m = 1 / (1 + gain_a arm_a + gain_b arm_b)
///
/// A distance joint's d runs through both anchors. A sliding joint's is fixed in A, so its rA leads to pB.
template <class L>
struct LineLanes {
    JointLanes<L>& joints;
    const LineColumns& row;

    [[nodiscard]] INSTEP_INLINE L speed() const {
        return (joints.times(row.direction.x, joints.b.x - joints.a.x) +
                joints.times(row.direction.y, joints.b.y - joints.a.y))
                   .rounded() +
               (joints.times(row.arm_b, joints.b.spin) - joints.times(row.arm_a, joints.a.spin)).rounded();
    }

    [[nodiscard]] INSTEP_INLINE L impulse_for(L speed) const {
        return joints.times(row.mass, speed).rounded();
    }

    INSTEP_INLINE void apply(L impulse) const {
        joints.apply_linear(joints.times(row.direction.x, impulse).rounded(),
                            joints.times(row.direction.y, impulse).rounded());
        joints.a.spin = joints.a.spin - joints.times(row.gain_a, impulse).rounded();
        joints.b.spin = joints.b.spin + joints.times(row.gain_b, impulse).rounded();
    }
};

/// On the angle:
///
///     C = θB - θA - reference
///     J = [0, -1 / RA, 0, 1 / RB]
///     m = 1, since its impulse is divided by the pair's reduced inertia
template <class L>
struct AngleLanes {
    JointLanes<L>& joints;

    [[nodiscard]] INSTEP_INLINE L speed() const {
        return (joints.times(joints.batch.b.inv_rim, joints.b.spin) -
                joints.times(joints.batch.a.inv_rim, joints.a.spin))
            .rounded();
    }

    [[nodiscard]] INSTEP_INLINE L impulse_for(L speed) const { return speed; }

    INSTEP_INLINE void apply(L impulse) const {
        joints.a.spin = joints.a.spin - joints.times(joints.batch.turn_gain_a, impulse).rounded();
        joints.b.spin = joints.b.spin + joints.times(joints.batch.turn_gain_b, impulse).rounded();
    }
};

template <class L>
struct LaneVector {
    L x;
    L y;

    INSTEP_INLINE LaneVector operator+(LaneVector other) const { return {x + other.x, y + other.y}; }
    INSTEP_INLINE LaneVector operator-(LaneVector other) const { return {x - other.x, y - other.y}; }
};

/// On a point, as a block of two rows. With arm = r / R, and ⊥ for a quarter turn anticlockwise:
///
///     C = pB - pA
///     J = [-1, -arm_a⊥, 1, arm_b⊥]
///     m = K⁻¹, with K = 1 + gain_a⊥ arm_a⊥ᵀ + gain_b⊥ arm_b⊥ᵀ
template <class L>
struct PointLanes {
    JointLanes<L>& joints;

    [[nodiscard]] INSTEP_INLINE LaneVector<L> speed() const {
        const JointBatch& batch = joints.batch;
        return {joints.b.x - joints.a.x -
                    (joints.times(batch.b.arm.y, joints.b.spin) - joints.times(batch.a.arm.y, joints.a.spin))
                        .rounded(),
                joints.b.y - joints.a.y +
                    (joints.times(batch.b.arm.x, joints.b.spin) - joints.times(batch.a.arm.x, joints.a.spin))
                        .rounded()};
    }

    [[nodiscard]] INSTEP_INLINE LaneVector<L> impulse_for(LaneVector<L> speed) const {
        const JointBatch& batch = joints.batch;
        return {(joints.times(batch.mass_xx, speed.x) + joints.times(batch.mass_xy, speed.y)).rounded(),
                (joints.times(batch.mass_xy, speed.x) + joints.times(batch.mass_yy, speed.y)).rounded()};
    }

    /// What an impulse adds to the spin of B, or takes from that of A.
    [[nodiscard]] INSTEP_INLINE L spin_change(const EndColumns& end, LaneVector<L> impulse) const {
        return (joints.times(end.gain.x, impulse.y) - joints.times(end.gain.y, impulse.x)).rounded();
    }

    INSTEP_INLINE void apply(LaneVector<L> impulse) const {
        joints.apply_linear(impulse.x, impulse.y);
        joints.a.spin = joints.a.spin - spin_change(joints.batch.a, impulse);
        joints.b.spin = joints.b.spin + spin_change(joints.batch.b, impulse);
    }

    [[nodiscard]] INSTEP_INLINE LaneVector<L> rotated_anchor(const EndColumns& end,
                                                             const LaneBodies<L>& axis) const {
        const auto rotate_part = [&](L part, const Column<20>& anchor) INSTEP_INLINE_LAMBDA {
            return LaneSum<L, Rotation::fraction_bits>{part * joints.at(anchor)};
        };
        return {(rotate_part(axis.x, end.anchor.x) - rotate_part(axis.y, end.anchor.y)).rounded(),
                (rotate_part(axis.y, end.anchor.x) + rotate_part(axis.x, end.anchor.y)).rounded()};
    }

    INSTEP_INLINE void set_lever(EndColumns& end, LaneVector<L> lever, const LaneBodies<L>& axis) const {
        const LaneVector<L> arm{joints.times(end.inv_rim, lever.x).template rounded<24 - 20>(),
                                joints.times(end.inv_rim, lever.y).template rounded<24 - 20>()};
        const L inv_inertia = damped(joints.at(end.inv_inertia), axis);
        joints.put(end.arm.x, arm.x);
        joints.put(end.arm.y, arm.y);
        joints.put(end.gain.x, LaneSum<L, 24>{inv_inertia * arm.x}.template rounded<20 - 24>());
        joints.put(end.gain.y, LaneSum<L, 24>{inv_inertia * arm.y}.template rounded<20 - 24>());
    }

    /// Inverts K. Arms are at most 8, so K stays below 2^11 and its determinant below 2^21.
    INSTEP_INLINE void update_mass() const {
        JointBatch& batch = joints.batch;
        const auto entry = [&](auto arm, auto gain) INSTEP_INLINE_LAMBDA {
            return (joints.times(batch.a.arm.*arm, joints.at(batch.a.gain.*gain)) +
                    joints.times(batch.b.arm.*arm, joints.at(batch.b.gain.*gain)))
                .rounded();
        };
        constexpr Packed<20> one = pack(whole<20>(1));
        const L xx = L::all(one.raw) + entry(&VectorColumns<24>::y, &VectorColumns<20>::y);
        const L yy = L::all(one.raw) + entry(&VectorColumns<24>::x, &VectorColumns<20>::x);
        const L xy = entry(&VectorColumns<24>::y, &VectorColumns<20>::x);
        using Sum = LaneSum<L, 20>;
        const L inverse = invert((Sum{xx * yy} - Sum{xy * xy}).template rounded<determinant_bits - 20>());
        joints.put(batch.mass_xx, Sum{yy * inverse}.rounded());
        joints.put(batch.mass_xy, Sum{xy * inverse}.rounded());
        joints.put(batch.mass_yy, Sum{xx * inverse}.rounded());
    }
};

}  // namespace instep::physics
