#pragma once

#include "arithmetic/inline.hpp"
#include "solver/inertia.hpp"
#include "solver/timing.hpp"

// The three kinds of row that joints, bounces and fast impacts are built from. Like a contact's, their
// impulses are counted as speed, so they hold alike from grams to tonnes. A row's speed is B's less A's, and
// a positive impulse drives B forward.
namespace instep::physics {

/// m/s, or rad/s for an angle row. It is finer than a velocity, since a long arm magnifies it.
using Impulse = Q<28>;

/// The most that a row holds in one substep.
inline constexpr Impulse max_row_impulse = whole<28>(2000);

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
    INSTEP_INLINE Bodies(const Velocity& a, const Velocity& b, Ratio share_b)
        : spin_a(a.spin), spin_b(b.spin), linear_a_(a.linear()), linear_b_(b.linear()), share_b_(share_b) {}

    [[nodiscard]] INSTEP_INLINE Vector<20> relative() const { return linear_b_ - linear_a_; }

    INSTEP_INLINE void push(Vector<20> impulse) {
        const Vector<20> part = to<20>(impulse * share_b_);
        linear_b_ = linear_b_ + part;
        linear_a_ = linear_a_ - (impulse - part);
    }

    INSTEP_INLINE void store(Velocity& a, Velocity& b) const {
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

/// speed = ωB - ωA. Its impulse is over the reduced inertia, so its mass is 1.
struct AngleRow {
    Packed<16> per_rim_a;
    Packed<16> per_rim_b;
    /// Each body's share of inverse inertia, times R.
    Q<24> gain_a;
    Q<24> gain_b;

    [[nodiscard]] Speed speed(const Bodies& bodies) const {
        return to<20>(per_rim_b * bodies.spin_b - per_rim_a * bodies.spin_a);
    }

    [[nodiscard]] Impulse impulse_for(Speed speed) const { return to<28>(speed); }

    void apply(Bodies& bodies, Impulse impulse) const {
        bodies.spin_a -= to<20>(gain_a * impulse);
        bodies.spin_b += to<20>(gain_b * impulse);
    }
};

/// speed = (vB + wB × b) - (vA + wA × a), with a = rA / RA and b likewise: two rows solved as one block.
struct PointRow {
    PackedVector<24> arm_a;
    PackedVector<24> arm_b;
    PackedVector<20> gain_a;
    PackedVector<20> gain_b;
    /// The inverse of the symmetric matrix K = 1 + Σ gain⊥ arm⊥ᵀ.
    Packed<30> mass_xx;
    Packed<30> mass_xy;
    Packed<30> mass_yy;

    INSTEP_INLINE static PointRow through(const Couple& couple, Point from_a, Point from_b) {
        const Vector<24> a = to<24>(from_a * couple.per_rim_a);
        const Vector<24> b = to<24>(from_b * couple.per_rim_b);
        const Vector<20> gain_a = to<20>(a * couple.agility_a);
        const Vector<20> gain_b = to<20>(b * couple.agility_b);
        const Q<20> xx = whole<20>(1) + to<20>(gain_a.y * a.y + gain_b.y * b.y);
        const Q<20> yy = whole<20>(1) + to<20>(gain_a.x * a.x + gain_b.x * b.x);
        const Q<20> xy = to<20>(gain_a.x * a.y + gain_b.x * b.y);
        const Q<40> inverse = reciprocal<40>(to<20>(xx * yy - xy * xy));
        return {wrap(a),
                wrap(b),
                wrap(gain_a),
                wrap(gain_b),
                wrap(to<30>(yy * inverse)),
                wrap(to<30>(xy * inverse)),
                wrap(to<30>(xx * inverse))};
    }

    [[nodiscard]] INSTEP_INLINE Vector<20> speed(const Bodies& bodies) const {
        return bodies.relative() + left_of(to<20>(arm_b * bodies.spin_b - arm_a * bodies.spin_a));
    }

    [[nodiscard]] INSTEP_INLINE Vector<28> impulse_for(Vector<20> speed) const {
        return {to<28>(mass_xx * speed.x + mass_xy * speed.y), to<28>(mass_xy * speed.x + mass_yy * speed.y)};
    }

    INSTEP_INLINE void apply(Bodies& bodies, Vector<28> impulse) const {
        bodies.push(to<20>(impulse));
        bodies.spin_a -= to<20>(cross(gain_a, impulse));
        bodies.spin_b += to<20>(cross(gain_b, impulse));
    }
};

/// Brings a row's accumulated impulse to `wanted`, kept within [low, high].
template <class Row>
INSTEP_INLINE void settle(const Row& row, Bodies& bodies, Impulse& impulse, Impulse wanted,
                          Impulse low = -max_row_impulse, Impulse high = max_row_impulse) {
    const Impulse held = min(max(wanted, low), high);
    row.apply(bodies, held - impulse);
    impulse = held;
}

/// The impulse that brings a row's speed to `goal`.
template <class Row, class Accumulated, class Goal>
INSTEP_INLINE Accumulated rigid_impulse(const Row& row, const Bodies& bodies, Accumulated impulse,
                                        Goal goal) {
    return impulse - row.impulse_for(row.speed(bodies) - goal);
}

/// The impulse that a spring wants, given an error in m or rad.
template <class Row, class Accumulated, class Error>
INSTEP_INLINE Accumulated spring_impulse(const Row& row, const Bodies& bodies, Accumulated impulse,
                                         const Springiness& spring, Error error) {
    constexpr Length farthest = whole<20>(500);
    constexpr Speed fastest = whole<20>(400);
    const auto pull = bound(to<20>(bound(error, farthest) * spring.stiffness), fastest);
    return to<28>(impulse * spring.mass_scale) -
           row.impulse_for(to<20>(row.speed(bodies) * spring.mass_scale) + pull);
}

}  // namespace instep::physics
