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

        /// M, h and I.
        L xx, xy, yy;
        LaneVector<L> moment;
        L inertia;
        /// g, k and κ.
        L gain;
        LaneVector<L> lever;
        L coupling;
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

    /// Works out all that follows from the poses and from which hinges are held.
    void factorise() {
        for (std::size_t index = 0; index < batch.limb_count; ++index) {
            const LimbColumns& own = batch.limbs[index];
            Limb& limb = limbs[index];
            limb.xx = limb.yy = at(own.mass);
            limb.xy = L::all(0);
            limb.moment = swept(at(own.arm), L::all(0) - limb.xx);
            limb.inertia = at(own.inertia);
        }
        for (std::size_t index = batch.limb_count - 1; index > 0; --index) {
            add_to_parent(batch.limbs[index], limbs[index], limbs[batch.parents[index]]);
        }
        // The root turns freely. What is left of M is factorised as L D Lᵀ.
        Limb& root = limbs[0];
        root.gain = inverse(root.inertia);
        root.lever = product<15 + 28 - 24>(root.gain, root.moment);
        const L xy = root.xy - product<24>(root.lever.x, root.moment.y);
        root_gain_.x = inverse(root.xx - product<24>(root.lever.x, root.moment.x));
        root_shear_ = product<15 + 28 - 24>(root_gain_.x, xy);
        root_gain_.y =
            inverse(root.yy - product<24>(root.lever.y, root.moment.y) - product<24>(root_shear_, xy));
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
            limb.spin_change = product<28>(limb.coupling, limb.carried) + limb.own_change -
                               inner(limb.lever, limb.change).template rounded<24>();
        }
    }

    /// F and τ.
    INSTEP_INLINE static LaneVector<L> force(const Limb& limb, LaneVector<L> change, L spin_change) {
        const auto part = [&](L by_x, L by_y, L by_spin) INSTEP_INLINE_LAMBDA {
            return (by_x * change.x + by_y * change.y + by_spin * spin_change)
                .template rounded<28 + 20 - 22>();
        };
        return limb.bias +
               LaneVector<L>{part(limb.xx, limb.xy, limb.moment.x), part(limb.xy, limb.yy, limb.moment.y)};
    }
    INSTEP_INLINE static L torque(const Limb& limb, LaneVector<L> change, L spin_change) {
        return limb.spin_bias +
               (inner(limb.moment, change) + limb.inertia * spin_change).template rounded<28 + 20 - 22>();
    }

private:
    using TreeLanes<L>::at;
    using TreeLanes<L>::batch;

    /// From 28 fraction bits to 15. A mass counts as at least 2^-15.
    INSTEP_INLINE static L inverse(L mass) {
        constexpr int bits = 30 + determinant_bits - 15;
        return invert(product<28 - bits>(L::all(1), mass));
    }

    /// A gain times an impulse.
    INSTEP_INLINE static L speed_from(L gain, L impulse) { return product<15 + 22 - 20>(gain, impulse); }

    INSTEP_INLINE void add_to_parent(const LimbColumns& own, Limb& limb, Limb& parent) const {
        const L damping = at(own.damping);
        const L zero = L::all(0);
        // Only a hinge that slips needs the division, which takes as long as all the rest.
        limb.gain = any_of(pick(limb.held, zero, L::all(1)))
                        ? pick(limb.held, zero, inverse(limb.inertia + damping))
                        : zero;
        limb.lever = product<15 + 28 - 24>(limb.gain, limb.moment);
        limb.coupling = pick(limb.held, L::all(1 << 28), product<15>(limb.gain, damping));

        const L mass_ratio = at(own.mass_ratio);
        const L xx = product<28>(mass_ratio, limb.xx - product<24>(limb.lever.x, limb.moment.x));
        const L xy = product<28>(mass_ratio, limb.xy - product<24>(limb.lever.x, limb.moment.y));
        const L yy = product<28>(mass_ratio, limb.yy - product<24>(limb.lever.y, limb.moment.y));
        const L share = product<28>(at(own.moment_ratio), limb.coupling);
        const LaneVector<L> moment = product<28>(share, limb.moment);
        const L inertia = product<28>(product<28>(share, at(own.length_ratio)), limb.inertia);

        // About the parent's origin, h gains M t⊥, and I gains t⊥·(M t⊥ + 2 h).
        const LaneVector<L> offset = at(own.offset);
        const LaneVector<L> shifted =
            moment + LaneVector<L>{(xy * offset.x - xx * offset.y).template rounded<28>(),
                                   (yy * offset.x - xy * offset.y).template rounded<28>()};
        parent.xx = parent.xx + xx;
        parent.xy = parent.xy + xy;
        parent.yy = parent.yy + yy;
        parent.moment = parent.moment + shifted;
        parent.inertia = parent.inertia + inertia + moment_of(offset, shifted + moment);
    }

    INSTEP_INLINE static L moment_of(LaneVector<L> arm, LaneVector<L> impulse) {
        return (arm.x * impulse.y - arm.y * impulse.x).template rounded<28>();
    }

    /// Hands the parent what the subtree would answer if the parent stayed as it is.
    INSTEP_INLINE void pass_bias(const LimbColumns& own, Limb& limb, Limb& parent) const {
        limb.own_change = pick(limb.held, limb.demand, speed_from(limb.gain, limb.demand - limb.spin_bias));
        const L spin = limb.own_change - inner(limb.lever, limb.error).template rounded<24>();
        const LaneVector<L> bias = product<28>(at(own.mass_ratio), force(limb, limb.error, spin));
        parent.bias = parent.bias + bias;
        parent.spin_bias = parent.spin_bias + moment_of(at(own.offset), bias) +
                           product<28>(at(own.moment_ratio), torque(limb, limb.error, spin));
    }

    /// F = 0 and τ = 0.
    INSTEP_INLINE void solve_root(Limb& root) const {
        const LaneVector<L> push = product<24>(root.spin_bias, root.lever) - root.bias;
        root.change.y = speed_from(root_gain_.y, push.y - product<24>(root_shear_, push.x));
        root.change.x = speed_from(root_gain_.x, push.x) - product<24>(root_shear_, root.change.y);
        root.spin_change = L::all(0) - speed_from(root.gain, root.spin_bias) -
                           inner(root.lever, root.change).template rounded<24>();
    }

    LaneVector<L> root_gain_;
    L root_shear_;
};

}  // namespace instep::physics
