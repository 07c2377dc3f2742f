#include "step/narrow_phase.hpp"
#include "step/pairs.hpp"
#include "step/stages.hpp"

#include <algorithm>
#include <utility>

namespace instep::physics {
namespace {

struct ManifoldScratch {
    IndexBuffer outdated;
    std::vector<std::uint32_t> ended;
};

/// Clears the colours whose lanes are to be assigned again, and returns a bit for each.
std::uint32_t clear_fragmented_colours(std::array<Colour, colour_count>& colours) {
    std::uint32_t cleared = 0;
    for (std::size_t colour = 0; colour < colour_count; ++colour) {
        if (colours[colour].fragmented() || overflows(static_cast<std::uint8_t>(colour))) {
            colours[colour].clear();
            cleared |= 1U << colour;
        }
    }
    return cleared;
}

/// A contact's gaps are worked out from the pose that its manifold was made for, so no error builds up.
INSTEP_INLINE void set_separations(Batch& batch, const ContactState& contact, const ContactSim& sim,
                                   const PoseDelta& delta, std::int64_t rate) {
    for (std::size_t point = 0; point < 2; ++point) {
        const Length gap = contact.gaps[point] + sim.gap_change(contact.normal, point, delta);
        batch.separation[point][sim.lane % batch_width] = wrap(bound(gap * rate, max_separation));
    }
}

/// Readies every contact for the solver with the manifold that it has, and returns those whose manifolds must
/// be made again. Keeping a manifold for as long as its shapes hardly move against each other is Box2D's
/// contact recycling: https://github.com/erincatto/box2d/blob/617d32ab/src/physics_world.c#L508
std::span<const std::uint32_t> reuse_manifolds(const UpdateManifolds& stage, IndexBuffer& buffer) {
    ContactSet& contacts = stage.contacts;
    const Timing& timing = stage.view.config.timing;
    const std::uint32_t cleared = clear_fragmented_colours(contacts.colours);
    const std::span<const ContactState> states = contacts.states;
    ContactSim* const sims = contacts.sims.data();
    const Pose* const poses = stage.poses.data();
    const Displacement* const displacements = stage.view.displacements.data();
    const std::int64_t rate = timing.rate;
    const Length max_approach = timing.max_approach;
    const std::span outdated = buffer.room_for(states.size());
    std::size_t count = 0;
    for (std::uint32_t index = 0; index < states.size(); ++index) {
        const ContactState& contact = states[index];
        ContactSim& sim = sims[index];
        const Pose& a = poses[sim.body_a];
        const Pose& b = poses[sim.body_b];
        if ((cleared & (1U << contact.colour)) != 0) {
            contacts.assign_lane(stage.view.bodies, contact, sim);
        }
        const PoseDelta delta = PoseDelta::between(contact.relative_pose, RelativePose::of(a, b));
        set_separations(contacts.batch_of(contact, sim), contact, sim, delta, rate);
        bool remake = sim.relative_motion(delta) > to<20>(contact.reuse_distance);
        if (a.max_motion + b.max_motion > max_approach) {
            remake = remake ||
                     too_fast(timing, contact, sim, displacements[sim.body_a], displacements[sim.body_b]);
        }
        outdated[count] = index;
        count += (remake ? 1 : 0) & (std::exchange(sim.fresh, false) ? 0 : 1);
    }
    return outdated.first(count);
}

/// Makes a contact's manifold again. Returns whether the contact goes on.
bool remake_manifold(const UpdateManifolds& stage, ContactState& contact, ContactSim& sim) {
    const CollisionView& view = stage.view;
    const NarrowPhase& narrow = *view.config.rules->narrow_phase;
    const SweptPair pair = view.pair(contact.shape_a, contact.shape_b);
    ContactState fresh = narrow.speculate(view, pair, /*had_contact=*/true).contact;
    if (fresh.count == 0) {
        return false;
    }
    narrow.inherit(view.tolerances, fresh, contact);
    const Inertia& a = pair.a.body->mass_data.inertia;
    const Inertia& b = pair.b.body->mass_data.inertia;
    set_levers(sim, fresh, a, b);
    contact = fresh;
    if (too_fast(view.config.timing, contact, sim, pair.a.sweep.displacement, pair.b.sweep.displacement)) {
        stage.fast_pairs.push_back({contact.shape_a, contact.shape_b});
        return false;
    }
    Batch& batch = stage.contacts.batch_of(contact, sim);
    const RelativePose now = RelativePose::of(stage.poses[sim.body_a], stage.poses[sim.body_b]);
    prepare(batch, contact, sim, a, b);
    set_separations(batch, contact, sim, PoseDelta::between(contact.relative_pose, now),
                    view.config.timing.rate);
    return true;
}

}  // namespace

void update_manifolds(const UpdateManifolds& stage) {
    const CollisionView& view = stage.view;
    ContactSet& contacts = stage.contacts;
    auto& scratch = stage.scratch.as<ManifoldScratch>();
    const std::span outdated = reuse_manifolds(stage, scratch.outdated);
    scratch.ended.clear();
    for (std::size_t i = 0; i < outdated.size(); ++i) {
        const std::uint32_t soon = outdated[std::min(i + prefetch_lead, outdated.size() - 1)];
        SweptShape::prefetch(view.bodies, contacts.states[soon].shape_a, contacts.sims[soon].body_a);
        SweptShape::prefetch(view.bodies, contacts.states[soon].shape_b, contacts.sims[soon].body_b);
        ContactState& contact = contacts.states[outdated[i]];
        ContactSim& sim = contacts.sims[outdated[i]];
        if (!remake_manifold(stage, contact, sim)) {
            if (contact.touching != 0) {
                stage.contact_end.push_back(view.bodies.pair_of(contact));
            }
            contacts.release(contact, sim, /*has_overflow_lane=*/true);
            stage.pairs.push_back(
                candidate_for(view.tolerances, view.bodies, view.broad, contact.shape_a, contact.shape_b));
            scratch.ended.push_back(outdated[i]);
        }
    }
    contacts.erase(scratch.ended);
}

}  // namespace instep::physics
