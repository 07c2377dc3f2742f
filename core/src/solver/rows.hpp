#pragma once

#include "solver/batch.hpp"
#include "solver/inertia.hpp"

// A scalar constraint row for one pair of bodies, in 64 bits: for bounces and fast impacts, and for the
// Jacobians of joints. Its speed is B's less A's, and a positive impulse drives B forward.
namespace instep::physics {

/// m/s.
using Impulse = Q<28>;

/// The mass properties of a pair of bodies, in the solver's units.
struct PairMass {
    Packed<30> share_b;
    /// Each body's share of inverse mass, times its inverse inertia; and 1 / R.
    Packed<24> inv_inertia_a;
    Packed<24> inv_inertia_b;
    Packed<16> inv_rim_a;
    Packed<16> inv_rim_b;

    static PairMass of(Ratio share_b, const Inertia& a, const Inertia& b) {
        return {wrap(share_b), wrap(to<24>((whole_ratio - share_b) * a.inv_inertia)),
                wrap(to<24>(share_b * b.inv_inertia)), a.inv_rim, b.inv_rim};
    }
};

/// Two velocities, while rows act on them.
class VelocityPair {
public:
    VelocityPair(const Velocity& a, const Velocity& b, Ratio share_b)
        : spin_a(a.spin), spin_b(b.spin), linear_a_(a.linear()), linear_b_(b.linear()), share_b_(share_b) {}

    [[nodiscard]] Vector<20> relative() const { return linear_b_ - linear_a_; }

    void apply_linear(Vector<20> impulse) {
        const Vector<20> part = to<20>(impulse * share_b_);
        linear_b_ = linear_b_ + part;
        linear_a_ = linear_a_ - (impulse - part);
    }

    void store(Velocity& a, Velocity& b) const {
        a = {wrap(linear_a_.x), wrap(linear_a_.y), wrap(spin_a), {}};
        b = {wrap(linear_b_.x), wrap(linear_b_.y), wrap(spin_b), {}};
    }

    Speed spin_a;
    Speed spin_b;

private:
    Vector<20> linear_a_;
    Vector<20> linear_b_;
    Ratio share_b_;
};

/// speed = d·(vB - vA) + arm_b wB - arm_a wA, with arm = r × d / R.
/// mass = 1 / (1 + gain_a arm_a + gain_b arm_b), with gain = share inv_inertia arm.
struct LineRow {
    /// Beyond this many rims, a lever counts as this long.
    static constexpr Q<24> max_arm = whole<24>(64);

    PackedVector<30> direction;
    Packed<24> arm_a;
    Packed<24> arm_b;
    Packed<20> gain_a;
    Packed<20> gain_b;
    Packed<30> mass;

    static LineRow of(const PairMass& pair_mass, Direction direction, Length lever_a, Length lever_b) {
        const Q<24> a = bound(to<24>(lever_a * pair_mass.inv_rim_a), max_arm);
        const Q<24> b = bound(to<24>(lever_b * pair_mass.inv_rim_b), max_arm);
        const Q<20> gain_a = to<20>(pair_mass.inv_inertia_a * a);
        const Q<20> gain_b = to<20>(pair_mass.inv_inertia_b * b);
        return {wrap(direction), wrap(a),
                wrap(b),         wrap(gain_a),
                wrap(gain_b),    wrap(reciprocal<30>(whole<24>(1) + to<24>(gain_a * a + gain_b * b)))};
    }

    /// The row through a point, given from each centre of mass.
    static LineRow through(const PairMass& pair_mass, Direction direction, Point from_a, Point from_b) {
        return of(pair_mass, direction, to<20>(cross(from_a, direction)), to<20>(cross(from_b, direction)));
    }

    [[nodiscard]] Speed speed(const VelocityPair& bodies) const {
        return along(direction, bodies.relative()) + to<20>(arm_b * bodies.spin_b - arm_a * bodies.spin_a);
    }

    [[nodiscard]] Impulse impulse_for(Speed speed) const { return to<28>(mass * speed); }

    void apply(VelocityPair& bodies, Impulse impulse) const {
        bodies.apply_linear(to<20>(direction * to<20>(impulse)));
        bodies.spin_a -= to<20>(gain_a * impulse);
        bodies.spin_b += to<20>(gain_b * impulse);
    }
};

/// One iteration of a row: λ' = clamp(λ - mass (speed - goal), low, high), and λ' - λ is applied.
inline void solve_row(const LineRow& row, VelocityPair& bodies, Impulse& impulse, Speed goal, Impulse low,
                      Impulse high) {
    const Impulse clamped = min(max(impulse - row.impulse_for(row.speed(bodies) - goal), low), high);
    row.apply(bodies, clamped - impulse);
    impulse = clamped;
}

}  // namespace instep::physics
