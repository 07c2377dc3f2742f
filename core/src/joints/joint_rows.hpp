#pragma once

#include "arithmetic/inline.hpp"
#include "joints/joint_batch.hpp"

// The three kinds of row that every joint is built from, on lanes as solver/kernel.hpp describes them. A
// row's speed is B's less A's, and a positive impulse drives B forward.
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

    INSTEP_INLINE void push(L x, L y) {
        const L part_x = times(batch.share_b, x).rounded();
        const L part_y = times(batch.share_b, y).rounded();
        b.x = b.x + part_x;
        b.y = b.y + part_y;
        a.x = a.x - (x - part_x);
        a.y = a.y - (y - part_y);
    }
};

/// speed = d·(vB - vA) + b wB - a wA, with a = rA × d / RA and b likewise.
template <class L>
struct LineLanes {
    JointLanes<L>& on;
    const LineColumns& row;

    [[nodiscard]] INSTEP_INLINE L speed() const {
        return (on.times(row.direction.x, on.b.x - on.a.x) + on.times(row.direction.y, on.b.y - on.a.y))
                   .rounded() +
               (on.times(row.arm_b, on.b.spin) - on.times(row.arm_a, on.a.spin)).rounded();
    }

    [[nodiscard]] INSTEP_INLINE L impulse_for(L speed) const { return on.times(row.mass, speed).rounded(); }

    INSTEP_INLINE void apply(L impulse) const {
        on.push(on.times(row.direction.x, impulse).rounded(), on.times(row.direction.y, impulse).rounded());
        on.a.spin = on.a.spin - on.times(row.gain_a, impulse).rounded();
        on.b.spin = on.b.spin + on.times(row.gain_b, impulse).rounded();
    }
};

/// speed = ωB - ωA. Its impulse is over the reduced inertia, so its mass is 1.
template <class L>
struct AngleLanes {
    JointLanes<L>& on;

    [[nodiscard]] INSTEP_INLINE L speed() const {
        return (on.times(on.batch.b.per_rim, on.b.spin) - on.times(on.batch.a.per_rim, on.a.spin)).rounded();
    }

    [[nodiscard]] INSTEP_INLINE L impulse_for(L speed) const { return speed; }

    INSTEP_INLINE void apply(L impulse) const {
        on.a.spin = on.a.spin - on.times(on.batch.turn_gain_a, impulse).rounded();
        on.b.spin = on.b.spin + on.times(on.batch.turn_gain_b, impulse).rounded();
    }
};

template <class L>
struct LaneVector {
    L x;
    L y;

    INSTEP_INLINE LaneVector operator+(LaneVector other) const { return {x + other.x, y + other.y}; }
    INSTEP_INLINE LaneVector operator-(LaneVector other) const { return {x - other.x, y - other.y}; }
};

/// speed = (vB + wB × b) - (vA + wA × a), with a = rA / RA and b likewise: two rows solved as one block.
template <class L>
struct PointLanes {
    JointLanes<L>& on;

    [[nodiscard]] INSTEP_INLINE LaneVector<L> speed() const {
        const JointBatch& batch = on.batch;
        return {on.b.x - on.a.x -
                    (on.times(batch.b.arm.y, on.b.spin) - on.times(batch.a.arm.y, on.a.spin)).rounded(),
                on.b.y - on.a.y +
                    (on.times(batch.b.arm.x, on.b.spin) - on.times(batch.a.arm.x, on.a.spin)).rounded()};
    }

    [[nodiscard]] INSTEP_INLINE LaneVector<L> impulse_for(LaneVector<L> speed) const {
        const JointBatch& batch = on.batch;
        return {(on.times(batch.mass_xx, speed.x) + on.times(batch.mass_xy, speed.y)).rounded(),
                (on.times(batch.mass_xy, speed.x) + on.times(batch.mass_yy, speed.y)).rounded()};
    }

    /// What an impulse adds to the spin of B, or takes from that of A.
    [[nodiscard]] INSTEP_INLINE L turning(const EndColumns& end, LaneVector<L> impulse) const {
        return (on.times(end.gain.x, impulse.y) - on.times(end.gain.y, impulse.x)).rounded();
    }

    INSTEP_INLINE void apply(LaneVector<L> impulse) const {
        on.push(impulse.x, impulse.y);
        on.a.spin = on.a.spin - turning(on.batch.a, impulse);
        on.b.spin = on.b.spin + turning(on.batch.b, impulse);
    }

    /// Turns one body's anchor, and returns it.
    [[nodiscard]] INSTEP_INLINE LaneVector<L> swing(EndColumns& end, const LaneBodies<L>& axis) const {
        const auto turned = [&](L part, const Column<20>& anchor) INSTEP_INLINE_LAMBDA {
            return LaneSum<L, Rotation::fraction_bits>{part * on.at(anchor)};
        };
        const LaneVector<L> anchor{(turned(axis.x, end.anchor.x) - turned(axis.y, end.anchor.y)).rounded(),
                                   (turned(axis.y, end.anchor.x) + turned(axis.x, end.anchor.y)).rounded()};
        const LaneVector<L> arm{on.times(end.per_rim, anchor.x).template rounded<24 - 20>(),
                                on.times(end.per_rim, anchor.y).template rounded<24 - 20>()};
        on.put(end.arm.x, arm.x);
        on.put(end.arm.y, arm.y);
        on.put(end.gain.x, on.times(end.agility, arm.x).template rounded<20 - 24>());
        on.put(end.gain.y, on.times(end.agility, arm.y).template rounded<20 - 24>());
        return anchor;
    }

    /// Inverts K. Arms are at most 8, so K stays below 2^11 and its determinant below 2^21.
    INSTEP_INLINE void weigh() const {
        JointBatch& batch = on.batch;
        const auto entry = [&](auto arm, auto gain) INSTEP_INLINE_LAMBDA {
            return (on.times(batch.a.arm.*arm, on.at(batch.a.gain.*gain)) +
                    on.times(batch.b.arm.*arm, on.at(batch.b.gain.*gain)))
                .rounded();
        };
        constexpr Packed<20> one = pack(whole<20>(1));
        const L xx = L::all(one.raw) + entry(&VectorColumns<24>::y, &VectorColumns<20>::y);
        const L yy = L::all(one.raw) + entry(&VectorColumns<24>::x, &VectorColumns<20>::x);
        const L xy = entry(&VectorColumns<24>::y, &VectorColumns<20>::x);
        using Sum = LaneSum<L, 20>;
        const L inverse = invert((Sum{xx * yy} - Sum{xy * xy}).template rounded<determinant_bits - 20>());
        on.put(batch.mass_xx, Sum{yy * inverse}.rounded());
        on.put(batch.mass_xy, Sum{xy * inverse}.rounded());
        on.put(batch.mass_yy, Sum{xx * inverse}.rounded());
    }
};

}  // namespace instep::physics
