#include "step/hits.hpp"
#include "step/stages.hpp"

namespace instep::physics {

void store_impulses(const StoreImpulses& stage) {
    const Config& config = stage.config;
    const std::int64_t rate = config.timing.rate;
    ContactSet& contacts = stage.contacts;
    const std::span<ContactState> states = contacts.states;
    const ContactSim* const sims = contacts.sims.data();
    const Pose* const poses = stage.poses.data();
    // By whether the contact touches already.
    const std::array<Length, 2> touching_within{config.tolerances().touch_gap * rate,
                                                config.tolerances().release_gap * rate};
    // Bodies that move less than this are too slow for a hit or a bounce.
    const Length min_motion =
        to<20>(min(config.settings.hit_speed, config.settings.bounce_speed)) / (2 * config.timing.tick_rate);

    const std::span struck = stage.scratch.as<IndexBuffer>().room_for(states.size());
    std::size_t count = 0;
    for (std::uint32_t index = 0; index < states.size(); ++index) {
        ContactState& contact = states[index];
        const ContactSim& sim = sims[index];
        const Batch& batch = contacts.batch_of(contact, sim);
        const std::size_t lane = sim.lane % batch_width;
        contact.impulses = {batch.impulses[0][lane], batch.impulses[1][lane]};
        contact.friction_impulse = batch.impulses[tangent_row][lane];
        contact.total_impulse = wrap(batch.total[0][lane] + batch.total[1][lane]);

        // The conditions are joined without branches, which could not be predicted.
        const unsigned pushed = contact.total_impulse.raw != 0 ? 1 : 0;
        const Length separation = min(batch.separation[0][lane], batch.separation[contact.count - 1][lane]);
        const unsigned touching = pushed | (separation <= touching_within[contact.touching] ? 1 : 0);
        if (touching != contact.touching) {
            contact.touching = static_cast<std::uint8_t>(touching);
            (touching != 0 ? stage.contact_begin : stage.contact_end)
                .push_back(stage.bodies.pair_of(contact));
        }
        if (contact.colour >= first_static_colour &&
            -separation > deep_overlap(stage.bodies.sims[sim.body_a].min_extent) * rate) {
            stage.fast_bodies.push_back(sim.body_a);
        }
        struck[count] = index;
        count += pushed & (poses[sim.body_a].max_motion + poses[sim.body_b].max_motion > min_motion ? 1 : 0);
    }
    stage.struck_contacts.assign(struck.data(), struck.data() + count);
}

}  // namespace instep::physics
