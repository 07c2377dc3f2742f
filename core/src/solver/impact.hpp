#pragma once

#include "solver/contact.hpp"
#include "solver/rows.hpp"

namespace instep::physics {

/// A contact as rows in 64 bits, for what happens once in a tick. Its normal rows run from A to B.
class Impact {
public:
    Impact(const ContactState& contact, const ContactLink& link, const Inertia& a, const Inertia& b);

    /// Makes each point part at `restitution` times its closing speed, where that was above `threshold`;
    /// a point whose closing speed is not positive is left alone. Returns the impulse added.
    Speed bounce(Velocity& a, Velocity& b, std::array<Speed, 2> closing, Speed threshold) const;

    /// Applies the friction that goes with a normal impulse.
    void rub(Velocity& a, Velocity& b, Speed normal_impulse) const;

private:
    const ContactState* contact_;
    const ContactLink* link_;
    Couple couple_;
    std::array<LineRow, 2> rows_;
};

/// How fast the bodies of a contact close at a point, m/s.
inline Speed closing_speed(const ContactState& contact, const ContactLink& link, std::size_t point,
                           const Velocity& a, const Velocity& b, const Inertia& inertia_a,
                           const Inertia& inertia_b) {
    return along(contact.normal, b.linear() - a.linear()) +
           to<20>(to<24>(link.lever_b[point] * inertia_b.per_rim) * b.spin -
                  to<24>(link.lever_a[point] * inertia_a.per_rim) * a.spin);
}

}  // namespace instep::physics
