#pragma once

#include "joints/joint_rows.hpp"
#include "joints/tree_batch.hpp"

// Featherstone's articulated-body algorithm, for impulses, in the units of joints/tree_batch.hpp.
//
// The unknowns are the changes Δv of each origin's velocity and Δw of each spin. With the parent's marked p,
// the offset t, the length ratio ρ, the error e of the anchors' relative velocity, and the change q of the
// hinge's own speed:
//
//     Δv = y + e,  y = Δvp + Δwp t⊥          Δw = x + q,  x = ρ Δwp
//
// A subtree answers at its origin with the impulse and the torque
//
//     F = M Δv + h Δw + b                    τ = h·Δv + I Δw + bw
//
// A hinge is either *held* at a speed, by a limit or by a motor that is strong enough, so that q is given; or
// it *slips* under the torque τ = τ0 - d q of its spring and its saturated motor. Both have the form
//
//     Δw = κ x + q0 - k·Δv       held:   κ = 1,    k = 0,    q0 = q
//                                slips:  κ = g d,  k = g h,  q0 = g (τ0 - bw),  with g = 1 / (I + d)
//
// which leaves the parent a subtree of M - h kᵀ, κ h and κ I. A sweep from the leaves sums those up, the root
// is solved, and a sweep back gives each limb its change. So the anchors always move together, and rounding
// shows only in the momentum.
namespace instep::physics {

/// A product whose coefficient has this many fraction bits, in the format of its other factor.
template <int Bits, class L>
INSTEP_INLINE L product(L coefficient, L value) {
    return (coefficient * value).template rounded<Bits>();
}

template <int Bits, class L>
INSTEP_INLINE LaneVector<L> product(L coefficient, LaneVector<L> value) {
    return {product<Bits>(coefficient, value.x), product<Bits>(coefficient, value.y)};
}

template <class L>
INSTEP_INLINE auto inner(LaneVector<L> one, LaneVector<L> other) {
    return one.x * other.x + one.y * other.y;
}

/// The velocity that a spin gives the end of an arm.
template <class L>
INSTEP_INLINE LaneVector<L> swept(LaneVector<L> arm, L spin) {
    return {L::all(0) - product<28>(arm.y, spin), product<28>(arm.x, spin)};
}

/// Some lanes of a batch of trees.
template <class L>
struct TreeLanes {
    TreeBatch& batch;
    std::size_t lane;

    template <int Bits>
    [[nodiscard]] INSTEP_INLINE L at(const Column<Bits>& column) const {
        return L::load(&column[lane].raw);
    }
    template <int Bits>
    [[nodiscard]] INSTEP_INLINE LaneVector<L> at(const VectorColumns<Bits>& columns) const {
        return {at(columns.x), at(columns.y)};
    }

    template <int Bits>
    INSTEP_INLINE void put(Column<Bits>& column, L value) const {
        value.store(&column[lane].raw);
    }
    template <int Bits>
    INSTEP_INLINE void put(VectorColumns<Bits>& columns, LaneVector<L> value) const {
        put(columns.x, value.x);
        put(columns.y, value.y);
    }

    [[nodiscard]] INSTEP_INLINE LaneBodies<L> gather(const Velocity* from, const LimbColumns& limb) const {
        return L::gather(from, &limb.body[lane]);
    }
};

/// Speeds have 20 fraction bits, impulses 22, masses 28, k has 24 and g 15.
template <class L>
class TreeSystem : TreeLanes<L> {
public:
    struct Limb {
        // Given: whether the hinge is held, as a number above 0; e; and q if it is held, or else τ0.
        L held;
        LaneVector<L> error;
        L demand;

        /// b, bw and q0.
        LaneVector<L> bias;
        L spin_bias;
        L own_change;

        // Found: Δv, Δw and x.
        LaneVector<L> change;
        L spin_change;
        L carried;
    };

    std::array<Limb, max_tree_bodies> limbs;

    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): each limb is written before it is read.
    INSTEP_INLINE explicit TreeSystem(TreeLanes<L> lanes) : TreeLanes<L>(lanes) {}

    /// Brings the limbs' `factor` up to date. A hinge that has changed matters only on its path to the root,
    /// and since sums wrap, adding up the kept parts gives the same bits as starting afresh.
    void factorise() {
        const std::uint32_t stale = stale_limbs();
        if (stale == 0) {
            return;
        }
        std::array<SubtreeInertia, max_tree_bodies> subtrees;
        for (std::uint32_t left = stale; left != 0; left &= left - 1) {
            const auto index = static_cast<std::size_t>(std::countr_zero(left));
            const LimbColumns& own = batch.limbs[index];
            const L mass = at(own.mass);
            subtrees[index] = {mass, L::all(0), mass, swept(at(own.arm), L::all(0) - mass), at(own.inertia)};
        }
        for (std::size_t index = batch.limb_count - 1; index > 0; --index) {
            LimbColumns& own = batch.limbs[index];
            const std::size_t parent = batch.parents[index];
            if ((stale >> index & 1) != 0) {
                subtrees[parent] = subtrees[parent] + factorise_limb(own, limbs[index].held, subtrees[index]);
            } else if ((stale >> parent & 1) != 0) {
                subtrees[parent] = subtrees[parent] + load(own.factor.passed);
            }
        }
        factorise_root(subtrees[0]);
    }

    void solve() {
        for (std::size_t index = 0; index < batch.limb_count; ++index) {
            limbs[index].bias = {L::all(0), L::all(0)};
            limbs[index].spin_bias = L::all(0);
        }
        for (std::size_t index = batch.limb_count - 1; index > 0; --index) {
            pass_bias(batch.limbs[index], limbs[index], limbs[batch.parents[index]]);
        }
        solve_root(limbs[0]);
        for (std::size_t index = 1; index < batch.limb_count; ++index) {
            const LimbColumns& own = batch.limbs[index];
            const Limb& parent = limbs[batch.parents[index]];
            Limb& limb = limbs[index];
            limb.change = parent.change + swept(at(own.offset), parent.spin_change) + limb.error;
            limb.carried = product<28>(at(own.length_ratio), parent.spin_change);
            limb.spin_change = product<28>(at(own.factor.coupling), limb.carried) + limb.own_change -
                               inner(at(own.factor.lever), limb.change).template rounded<24>();
        }
    }

    /// F and τ.
    [[nodiscard]] INSTEP_INLINE LaneVector<L> force(const LimbColumns& own, const Limb& limb,
                                                    LaneVector<L> change, L spin_change) const {
        const SubtreeInertia subtree = load(own.factor.subtree);
        const auto part = [&](L by_x, L by_y, L by_spin) INSTEP_INLINE_LAMBDA {
            return (by_x * change.x + by_y * change.y + by_spin * spin_change)
                .template rounded<28 + 20 - 22>();
        };
        return limb.bias + LaneVector<L>{part(subtree.xx, subtree.xy, subtree.moment.x),
                                         part(subtree.xy, subtree.yy, subtree.moment.y)};
    }
    [[nodiscard]] INSTEP_INLINE L torque(const LimbColumns& own, const Limb& limb, LaneVector<L> change,
                                         L spin_change) const {
        const InertiaColumns& subtree = own.factor.subtree;
        return limb.spin_bias + (inner(at(subtree.moment), change) + at(subtree.inertia) * spin_change)
                                    .template rounded<28 + 20 - 22>();
    }

private:
    using TreeLanes<L>::at;
    using TreeLanes<L>::batch;
    using TreeLanes<L>::put;

    /// M, h and I.
    struct SubtreeInertia {
        L xx, xy, yy;
        LaneVector<L> moment;
        L inertia;

        INSTEP_INLINE SubtreeInertia operator+(const SubtreeInertia& other) const {
            return {xx + other.xx, xy + other.xy, yy + other.yy, moment + other.moment,
                    inertia + other.inertia};
        }
    };

    [[nodiscard]] INSTEP_INLINE SubtreeInertia load(const InertiaColumns& from) const {
        return {at(from.xx), at(from.xy), at(from.yy), at(from.moment), at(from.inertia)};
    }

    INSTEP_INLINE void store(InertiaColumns& into, const SubtreeInertia& subtree) const {
        put(into.xx, subtree.xx);
        put(into.xy, subtree.xy);
        put(into.yy, subtree.yy);
        put(into.moment, subtree.moment);
        put(into.inertia, subtree.inertia);
    }

    /// From 28 fraction bits to 15. A mass counts as at least 2^-15.
    INSTEP_INLINE static L inverse(L mass) {
        constexpr int bits = 30 + determinant_bits - 15;
        return invert(product<28 - bits>(L::all(1), mass));
    }

    /// A gain times an impulse.
    INSTEP_INLINE static L speed_from(L gain, L impulse) { return product<15 + 22 - 20>(gain, impulse); }

    /// One bit for each limb whose factor no longer holds in some lane.
    [[nodiscard]] INSTEP_INLINE std::uint32_t stale_limbs() const {
        std::uint32_t stale = 0;
        for (std::size_t index = batch.limb_count - 1; index > 0; --index) {
            const L change = min(limbs[index].held, L::all(1)) - at(batch.limbs[index].factor.held);
            const std::uint32_t bit = (any_of(change) ? 1 : 0) | (stale >> index & 1);
            stale |= bit << index | bit << batch.parents[index];
        }
        return stale;
    }

    /// Returns what the subtree adds to its parent's.
    INSTEP_INLINE SubtreeInertia factorise_limb(LimbColumns& own, L held, const SubtreeInertia& limb) const {
        const L damping = at(own.damping);
        const L zero = L::all(0);
        // Only a hinge that slips needs the division, which takes as long as all the rest.
        const L gain =
            any_of(pick(held, zero, L::all(1))) ? pick(held, zero, inverse(limb.inertia + damping)) : zero;
        const LaneVector<L> lever = product<15 + 28 - 24>(gain, limb.moment);
        const L coupling = pick(held, L::all(1 << 28), product<15>(gain, damping));
        put(own.factor.held, min(held, L::all(1)));
        store(own.factor.subtree, limb);
        put(own.factor.gain, gain);
        put(own.factor.lever, lever);
        put(own.factor.coupling, coupling);

        const L mass_ratio = at(own.mass_ratio);
        const L xx = product<28>(mass_ratio, limb.xx - product<24>(lever.x, limb.moment.x));
        const L xy = product<28>(mass_ratio, limb.xy - product<24>(lever.x, limb.moment.y));
        const L yy = product<28>(mass_ratio, limb.yy - product<24>(lever.y, limb.moment.y));
        const L share = product<28>(at(own.moment_ratio), coupling);
        const LaneVector<L> moment = product<28>(share, limb.moment);
        const L inertia = product<28>(product<28>(share, at(own.length_ratio)), limb.inertia);

        // About the parent's origin, h gains M t⊥, and I gains t⊥·(M t⊥ + 2 h).
        const LaneVector<L> offset = at(own.offset);
        const LaneVector<L> shifted =
            moment + LaneVector<L>{(xy * offset.x - xx * offset.y).template rounded<28>(),
                                   (yy * offset.x - xy * offset.y).template rounded<28>()};
        const SubtreeInertia passed{xx, xy, yy, shifted, inertia + moment_of(offset, shifted + moment)};
        store(own.factor.passed, passed);
        return passed;
    }

    /// The root turns freely. What is left of M is factorised as L D Lᵀ.
    INSTEP_INLINE void factorise_root(const SubtreeInertia& root) const {
        const L gain = inverse(root.inertia);
        const LaneVector<L> lever = product<15 + 28 - 24>(gain, root.moment);
        const L xy = root.xy - product<24>(lever.x, root.moment.y);
        const L gain_x = inverse(root.xx - product<24>(lever.x, root.moment.x));
        const L shear = product<15 + 28 - 24>(gain_x, xy);
        put(batch.limbs[0].factor.gain, gain);
        put(batch.limbs[0].factor.lever, lever);
        put(batch.root_shear, shear);
        put(batch.root_gain,
            {gain_x, inverse(root.yy - product<24>(lever.y, root.moment.y) - product<24>(shear, xy))});
    }

    INSTEP_INLINE static L moment_of(LaneVector<L> arm, LaneVector<L> impulse) {
        return (arm.x * impulse.y - arm.y * impulse.x).template rounded<28>();
    }

    /// Hands the parent what the subtree would answer if the parent stayed as it is.
    INSTEP_INLINE void pass_bias(const LimbColumns& own, Limb& limb, Limb& parent) const {
        limb.own_change =
            pick(limb.held, limb.demand, speed_from(at(own.factor.gain), limb.demand - limb.spin_bias));
        const L spin = limb.own_change - inner(at(own.factor.lever), limb.error).template rounded<24>();
        const LaneVector<L> bias = product<28>(at(own.mass_ratio), force(own, limb, limb.error, spin));
        parent.bias = parent.bias + bias;
        parent.spin_bias = parent.spin_bias + moment_of(at(own.offset), bias) +
                           product<28>(at(own.moment_ratio), torque(own, limb, limb.error, spin));
    }

    /// F = 0 and τ = 0.
    INSTEP_INLINE void solve_root(Limb& root) const {
        const FactorColumns& factor = batch.limbs[0].factor;
        const LaneVector<L> push = product<24>(root.spin_bias, at(factor.lever)) - root.bias;
        const L shear = at(batch.root_shear);
        root.change.y = speed_from(at(batch.root_gain.y), push.y - product<24>(shear, push.x));
        root.change.x = speed_from(at(batch.root_gain.x), push.x) - product<24>(shear, root.change.y);
        root.spin_change = L::all(0) - speed_from(at(factor.gain), root.spin_bias) -
                           inner(at(factor.lever), root.change).template rounded<24>();
    }
};

}  // namespace instep::physics
