#include "solver/rows.hpp"
#include "step/hits.hpp"
#include "step/stages.hpp"

namespace instep::physics {
namespace {

/// The substeps have stopped the contact with the impulse λ. One row, at the centre of pressure, then adds
///
///     clamp(mass (e closing - speed), 0, e λ)
///
/// Newton's law, the first term, keeps a contact that bears a load from being thrown by it. Poisson's, the
/// bound, keeps one that its neighbours have stopped from giving back what it never took.
void apply_bounce(const ApplyBounces& stage, const ClosingContact& found) {
    ContactState& contact = stage.contacts.states[found.index];
    const ContactSim& sim = stage.contacts.sims[found.index];
    const Batch& batch = stage.contacts.batch_of(contact, sim);
    const auto impulse_at = [&](std::size_t point) {
        return found.closing[point] > Speed{} ? batch.total[point][sim.lane % batch_width] * total_scale
                                              : Speed{};
    };
    const Speed stopping = impulse_at(0) + impulse_at(1);
    if (stopping <= Speed{}) {
        return;
    }
    const Q<20> second = quotient<20>(impulse_at(1), stopping);
    const auto at_center = [&](const auto& values) {
        return values[0] + to<20>((values[1] - values[0]) * second);
    };
    const PairMass mass = PairMass::of(sim.share_b, stage.bodies.sims[sim.body_a].inertia,
                                       stage.bodies.sims[sim.body_b].inertia);
    const LineRow row = LineRow::of(mass, -contact.normal, -at_center(sim.lever_a), -at_center(sim.lever_b));
    Velocity& a = stage.velocities[sim.body_a];
    Velocity& b = stage.velocities[sim.body_b];
    VelocityPair pair(a, b, sim.share_b);
    Impulse impulse{};
    solve_row(row, pair, impulse, to<20>(at_center(found.closing) * exact(sim.restitution)), {},
              to<28>(stopping * exact(sim.restitution)));
    pair.store(a, b);
    add_to_total(contact, to<20>(impulse));
}

}  // namespace

void apply_bounces(const ApplyBounces& stage) {
    for (const ClosingContact& found : stage.bounces) {
        apply_bounce(stage, found);
    }
}

}  // namespace instep::physics
