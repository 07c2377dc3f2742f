#include "step/rolling_contacts.hpp"

namespace instep::physics {
namespace {

Speed normal_impulse_of(ContactSet& contacts, std::uint32_t index) {
    const ContactSim& sim = contacts.sims[index];
    const Batch& batch = contacts.batch_of(contacts.states[index], sim);
    return batch.impulses[0][sim.lane % batch_width] + batch.impulses[1][sim.lane % batch_width];
}

}  // namespace

void RollingContacts::warm_start(const BodySet& bodies, ContactSet& contacts, Velocity* velocities) {
    entries_.clear();
    for (std::uint32_t index = 0; contacts.may_resist_rolling && index < contacts.sims.size(); ++index) {
        const ContactSim& sim = contacts.sims[index];
        if (sim.rolling_arm.raw != 0) {
            const RollingRow row(
                PairMass::of(sim.share_b, bodies.sims[sim.body_a].inertia, bodies.sims[sim.body_b].inertia),
                sim.rolling_arm);
            Packed<20>& impulse = contacts.states[index].rolling_impulse;
            impulse = wrap(bound(impulse, row.limit(normal_impulse_of(contacts, index))));
            row.apply(velocities[sim.body_a], velocities[sim.body_b], impulse);
            entries_.push_back({index, row});
        }
    }
    contacts.may_resist_rolling = !entries_.empty();
}

void RollingContacts::solve(ContactSet& contacts, Velocity* velocities) const {
    for (const auto& [index, row] : entries_) {
        const ContactSim& sim = contacts.sims[index];
        Packed<20>& impulse = contacts.states[index].rolling_impulse;
        impulse = wrap(row.solve(velocities[sim.body_a], velocities[sim.body_b], impulse,
                                 normal_impulse_of(contacts, index)));
    }
}

}  // namespace instep::physics
