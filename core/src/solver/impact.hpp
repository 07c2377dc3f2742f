#pragma once

#include "solver/contact.hpp"
#include "solver/rows.hpp"

namespace instep::physics {

/// Solves the impact at one contact, once in a tick and in 64 bits. Its normal rows run from A to B.
class ImpactSolver {
public:
    ImpactSolver(const ContactState& contact, const ContactSim& sim, const Inertia& a, const Inertia& b);

    /// Makes each point part at `restitution` times its closing speed, where that was above `threshold`;
    /// a point whose closing speed is not positive is left alone. Returns the impulse added.
    Speed apply_restitution(Velocity& a, Velocity& b, std::array<Speed, 2> closing, Speed threshold) const;

    /// Applies the friction that goes with a normal impulse.
    void apply_friction(Velocity& a, Velocity& b, Speed normal_impulse) const;

private:
    const ContactState* contact_;
    const ContactSim* sim_;
    PairMass pair_mass_;
    std::array<LineRow, 2> rows_;
};

/// How fast the bodies of a contact close at a point, m/s.
inline Speed closing_speed(const ContactState& contact, const ContactSim& sim, std::size_t point,
                           const Velocity& a, const Velocity& b, const Inertia& inertia_a,
                           const Inertia& inertia_b) {
    return along(contact.normal, b.linear() - a.linear()) +
           to<20>(to<24>(sim.lever_b[point] * inertia_b.inv_rim) * b.spin -
                  to<24>(sim.lever_a[point] * inertia_a.inv_rim) * a.spin);
}

}  // namespace instep::physics
