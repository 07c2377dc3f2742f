#pragma once

#include "solver/rows.hpp"

// Rolling resistance: a torque against the turning of two bodies on each other, of at most the normal force
// times an arm. It is one more row of a contact, with no linear part. In the units of solver/inertia.hpp, and
// with L the smaller of the two rims:
//
//     speed       v = L (ωA - ωB) = arm_a wA - arm_b wB,    with arm = L / R
//     applying λ  wA += gain_a λ,   wB -= gain_b λ,         with gain = share inv_inertia arm
//     solving     λ' = clamp(λ - v / (gain_a arm_a + gain_b arm_b), ±(rolling arm / L) λn)
namespace instep::physics {

class RollingRow {
public:
    RollingRow(const PairMass& pair, Length rolling_arm) {
        const Q<16> inv_lever = max(pair.inv_rim_a, pair.inv_rim_b);
        arm_a_ = quotient<24>(pair.inv_rim_a, inv_lever);
        arm_b_ = quotient<24>(pair.inv_rim_b, inv_lever);
        gain_a_ = to<24>(pair.inv_inertia_a * arm_a_);
        gain_b_ = to<24>(pair.inv_inertia_b * arm_b_);
        const Q<48> inv_mass = gain_a_ * arm_a_ + gain_b_ * arm_b_;
        mass_ = inv_mass.raw > 0 ? min(quotient<24>(whole<48>(1), inv_mass), max_mass) : Q<24>{};
        resistance_ = inv_mass.raw > 0 ? to<20>(rolling_arm * inv_lever) : Q<20>{};
    }

    /// The largest impulse that goes with a normal impulse.
    [[nodiscard]] Speed limit(Speed normal_impulse) const {
        return min(long_product<20>(resistance_, normal_impulse), max_impulse);
    }

    void apply(Velocity& a, Velocity& b, Speed impulse) const {
        a.spin = wrap(a.spin + to_mirrored<20>(gain_a_ * impulse));
        b.spin = wrap(b.spin - to_mirrored<20>(gain_b_ * impulse));
    }

    /// One iteration. Returns the new accumulated impulse.
    Speed solve(Velocity& a, Velocity& b, Speed impulse, Speed normal_impulse) const {
        const Speed speed = to_mirrored<20>(arm_a_ * a.spin - arm_b_ * b.spin);
        const Speed clamped = bound(impulse - long_product<20>(mass_, speed), limit(normal_impulse));
        apply(a, b, clamped - impulse);
        return clamped;
    }

private:
    static constexpr Q<24> max_mass = whole<24>(1 << 20);

    Q<24> arm_a_;
    Q<24> arm_b_;
    Q<24> gain_a_;
    Q<24> gain_b_;
    Q<24> mass_;
    Q<20> resistance_;
};

}  // namespace instep::physics
