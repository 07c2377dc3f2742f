#include "rules1/impact.hpp"

namespace instep::physics::rules1 {
namespace {

/// Two points that bounce together must agree, or a box that lands flat would leave spinning.
constexpr int bounce_passes = 8;
/// Enough to turn back the fastest impact.
constexpr Impulse max_bounce = whole<28>(4000);

}  // namespace

ImpactSolver::ImpactSolver(const ContactState& contact, const ContactSim& sim, const Inertia& a,
                           const Inertia& b)
    : contact_(&contact),
      sim_(&sim),
      pair_mass_(PairMass::of(sim.share_b, a, b)),
      rows_{LineRow::of(pair_mass_, -contact.normal, -sim.lever_a[0], -sim.lever_b[0]),
            LineRow::of(pair_mass_, -contact.normal, -sim.lever_a[1], -sim.lever_b[1])} {}

Speed ImpactSolver::apply_restitution(Velocity& a, Velocity& b, std::array<Speed, 2> closing,
                                      Speed threshold) const {
    VelocityPair bodies(a, b, pair_mass_.share_b);
    std::array<Impulse, 2> added{};
    for (int pass = 0; pass < (contact_->count == 2 ? bounce_passes : 1); ++pass) {
        for (std::size_t point = 0; point < contact_->count; ++point) {
            if (closing[point] > Speed{}) {
                const Speed goal =
                    closing[point] > threshold ? to<20>(closing[point] * exact(sim_->restitution)) : Speed{};
                solve_row(rows_[point], bodies, added[point], goal, Impulse{}, max_bounce);
            }
        }
    }
    bodies.store(a, b);
    return to<20>(added[0] + added[1]);
}

void ImpactSolver::apply_friction(Velocity& a, Velocity& b, Speed normal_impulse) const {
    const std::size_t point = contact_->deepest();
    const LineRow row = LineRow::through(pair_mass_, left_perp(contact_->normal), contact_->points[point],
                                         contact_->arm_b(point));
    const Impulse max_friction = to<28>(normal_impulse * exact(sim_->friction));
    VelocityPair bodies(a, b, pair_mass_.share_b);
    Impulse impulse{};
    solve_row(row, bodies, impulse, to<20>(sim_->surface_speed), -max_friction, max_friction);
    bodies.store(a, b);
}

}  // namespace instep::physics::rules1
