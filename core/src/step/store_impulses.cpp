#include "step/hits.hpp"
#include "step/stages.hpp"

namespace instep::physics {
namespace {

/// What storing some contacts leaves to commit.
struct Stored {
    std::vector<ShapePair> begun;
    std::vector<ShapePair> ended;
    std::vector<std::uint32_t> sunk_bodies;
    std::vector<std::uint32_t> struck;
};

void store_range(const StoreImpulses& stage, Range range, Stored& stored) {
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

    stored.begun.clear();
    stored.ended.clear();
    stored.sunk_bodies.clear();
    select(range, stored.struck, [&](std::uint32_t index) {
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
            (touching != 0 ? stored.begun : stored.ended).push_back(stage.bodies.pair_of(contact));
        }
        if (contact.colour >= first_static_colour &&
            -separation > deep_overlap(stage.bodies.sims[sim.body_a].min_extent) * rate) {
            stored.sunk_bodies.push_back(sim.body_a);
        }
        return (pushed &
                (poses[sim.body_a].max_motion + poses[sim.body_b].max_motion > min_motion ? 1 : 0)) != 0;
    });
}

}  // namespace

void store_impulses(const StoreImpulses& stage) {
    auto& parts = stage.scratch.as<std::vector<Part<Stored>>>();
    for (const Stored& stored :
         stage.workers.for_each(stage.contacts.states.size(), 2 * contact_grain, parts,
                                [&](Range range, Stored&part) { store_range(stage, range, part); })) {
        append(stage.contact_begin, stored.begun);
        append(stage.contact_end, stored.ended);
        append(stage.fast_bodies, stored.sunk_bodies);
        append(stage.struck_contacts, stored.struck);
    }
}

}  // namespace instep::physics
