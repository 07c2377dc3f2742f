#pragma once

#include "solver/batch.hpp"
#include "solver/inertia.hpp"

// A row for one pair of bodies, in 64 bits: for bounces and fast impacts, and to aim the rows of joints. Its
// speed is B's less A's, and a positive impulse drives B forward.
namespace instep::physics {

/// m/s.
using Impulse = Q<28>;

/// How a pair of bodies shares an impulse.
struct Couple {
    Packed<30> share_b;
    /// Each body's share of inverse mass, times its agility; and 1 / R.
    Packed<24> agility_a;
    Packed<24> agility_b;
    Packed<16> per_rim_a;
    Packed<16> per_rim_b;

    static Couple of(Ratio share_b, const Inertia& a, const Inertia& b) {
        return {wrap(share_b), wrap(to<24>((whole_ratio - share_b) * a.agility)),
                wrap(to<24>(share_b * b.agility)), a.per_rim, b.per_rim};
    }
};

/// Two velocities, while rows act on them.
class Bodies {
public:
    Bodies(const Velocity& a, const Velocity& b, Ratio share_b)
        : spin_a(a.spin), spin_b(b.spin), linear_a_(a.linear()), linear_b_(b.linear()), share_b_(share_b) {}

    [[nodiscard]] Vector<20> relative() const { return linear_b_ - linear_a_; }

    void push(Vector<20> impulse) {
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

/// speed = d·(vB - vA) + b wB - a wA, with a = rA × d / RA and b likewise.
struct LineRow {
    /// Beyond this many rims, a lever counts as this long.
    static constexpr Q<24> longest_arm = whole<24>(64);

    PackedVector<30> direction;
    Packed<24> arm_a;
    Packed<24> arm_b;
    Packed<20> gain_a;
    Packed<20> gain_b;
    Packed<30> mass;

    static LineRow of(const Couple& couple, Direction direction, Length lever_a, Length lever_b) {
        const Q<24> a = bound(to<24>(lever_a * couple.per_rim_a), longest_arm);
        const Q<24> b = bound(to<24>(lever_b * couple.per_rim_b), longest_arm);
        const Q<20> gain_a = to<20>(couple.agility_a * a);
        const Q<20> gain_b = to<20>(couple.agility_b * b);
        return {wrap(direction), wrap(a),
                wrap(b),         wrap(gain_a),
                wrap(gain_b),    wrap(reciprocal<30>(whole<24>(1) + to<24>(gain_a * a + gain_b * b)))};
    }

    /// The row through a point, given from each centre of mass.
    static LineRow through(const Couple& couple, Direction direction, Point from_a, Point from_b) {
        return of(couple, direction, to<20>(cross(from_a, direction)), to<20>(cross(from_b, direction)));
    }

    [[nodiscard]] Speed speed(const Bodies& bodies) const {
        return along(direction, bodies.relative()) + to<20>(arm_b * bodies.spin_b - arm_a * bodies.spin_a);
    }

    [[nodiscard]] Impulse impulse_for(Speed speed) const { return to<28>(mass * speed); }

    void apply(Bodies& bodies, Impulse impulse) const {
        bodies.push(to<20>(direction * to<20>(impulse)));
        bodies.spin_a -= to<20>(gain_a * impulse);
        bodies.spin_b += to<20>(gain_b * impulse);
    }
};

/// Brings a row's speed to `goal`, as far as its accumulated impulse may go within [low, high].
inline void settle(const LineRow& row, Bodies& bodies, Impulse& impulse, Speed goal, Impulse low,
                   Impulse high) {
    const Impulse held = min(max(impulse - row.impulse_for(row.speed(bodies) - goal), low), high);
    row.apply(bodies, held - impulse);
    impulse = held;
}

}  // namespace instep::physics
