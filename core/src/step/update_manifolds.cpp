#include "step/narrow_phase.hpp"
#include "step/pairs.hpp"
#include "step/stages.hpp"

#include <algorithm>
#include <utility>

namespace instep::physics {
namespace {

/// What updating some contacts leaves to commit.
struct Updated {
    /// The indices of those that end, and the pairs that they become.
    std::vector<std::uint32_t> indices;
    std::vector<CandidatePair> parted;
    std::vector<ShapePair> ended;
    std::vector<FastPair> fast_pairs;
};

struct ManifoldScratch {
    std::vector<Part<Updated>> parts;
    std::vector<std::uint32_t> ended;
};

/// A contact's gaps are worked out from the pose that its manifold was made for, so no error builds up.
INSTEP_INLINE void set_separations(Batch& batch, const ContactState& contact, const ContactSim& sim,
                                   const PoseDelta& delta, std::int64_t rate) {
    for (std::size_t point = 0; point < 2; ++point) {
        const Length gap = contact.gaps[point] + sim.gap_change(contact.normal, point, delta);
        batch.separation[point][sim.lane % batch_width] = wrap(bound(gap * rate, max_separation));
    }
}

/// Readies contacts for the solver with the manifolds that they have, and selects those whose manifolds must
/// be made again. Keeping a manifold for as long as its shapes hardly move against each other is Box2D's
/// contact recycling: https://github.com/erincatto/box2d/blob/617d32ab/src/physics_world.c#L508
void reuse_manifolds(const UpdateManifolds& stage, Range range, std::uint32_t reassigned,
                     std::vector<std::uint32_t>& outdated) {
    ContactSet& contacts = stage.contacts;
    const Timing& timing = stage.view.config.timing;
    const std::span<const ContactState> states = contacts.states;
    ContactSim* const sims = contacts.sims.data();
    const Pose* const poses = stage.poses.data();
    const Displacement* const displacements = stage.view.displacements.data();
    const std::int64_t rate = timing.rate;
    const Length max_approach = timing.max_approach;
    select(range, outdated, [&](std::uint32_t index) {
        const ContactState& contact = states[index];
        ContactSim& sim = sims[index];
        const Pose& a = poses[sim.body_a];
        const Pose& b = poses[sim.body_b];
        if ((reassigned & (1U << contact.colour)) != 0) {
            contacts.fill_lane(stage.view.bodies, contact, sim);
        }
        const PoseDelta delta = PoseDelta::between(contact.relative_pose, RelativePose::of(a, b));
        set_separations(contacts.batch_of(contact, sim), contact, sim, delta, rate);
        bool remake = sim.relative_motion(delta) > to<20>(contact.reuse_distance);
        if (a.max_motion + b.max_motion > max_approach) {
            remake = remake ||
                     too_fast(timing, contact, sim, displacements[sim.body_a], displacements[sim.body_b]);
        }
        return ((remake ? 1 : 0) & (std::exchange(sim.fresh, false) ? 0 : 1)) != 0;
    });
}

/// Makes a contact's manifold again. Returns whether the contact goes on.
bool remake_manifold(const UpdateManifolds& stage, ContactState& contact, ContactSim& sim,
                     std::vector<FastPair>& fast_pairs) {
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
        fast_pairs.push_back({contact.shape_a, contact.shape_b});
        return false;
    }
    Batch& batch = stage.contacts.batch_of(contact, sim);
    const RelativePose now = RelativePose::of(stage.poses[sim.body_a], stage.poses[sim.body_b]);
    prepare(batch, contact, sim, a, b);
    set_separations(batch, contact, sim, PoseDelta::between(contact.relative_pose, now),
                    view.config.timing.rate);
    return true;
}

void update_range(const UpdateManifolds& stage, Range range, std::uint32_t reassigned, Updated& updated) {
    const CollisionView& view = stage.view;
    ContactSet& contacts = stage.contacts;
    std::vector<std::uint32_t>& outdated = updated.indices;
    updated.parted.clear();
    updated.ended.clear();
    updated.fast_pairs.clear();
    reuse_manifolds(stage, range, reassigned, outdated);
    std::size_t next = 0;
    keep_selected(outdated, [&](std::uint32_t index) {
        const std::uint32_t soon = outdated[std::min(next++ + prefetch_lead, outdated.size() - 1)];
        SweptShape::prefetch(view.bodies, contacts.states[soon].shape_a, contacts.sims[soon].body_a);
        SweptShape::prefetch(view.bodies, contacts.states[soon].shape_b, contacts.sims[soon].body_b);
        ContactState& contact = contacts.states[index];
        if (remake_manifold(stage, contact, contacts.sims[index], updated.fast_pairs)) {
            return false;
        }
        if (contact.touching != 0) {
            updated.ended.push_back(view.bodies.pair_of(contact));
        }
        updated.parted.push_back(
            candidate_for(view.tolerances, view.bodies, view.broad, contact.shape_a, contact.shape_b));
        return true;
    });
}

}  // namespace

void update_manifolds(const UpdateManifolds& stage) {
    ContactSet& contacts = stage.contacts;
    auto& scratch = stage.scratch.as<ManifoldScratch>();
    const std::uint32_t reassigned = contacts.reassign_lanes();
    scratch.ended.clear();
    for (const Updated& updated : stage.workers.for_each(
             contacts.states.size(), contact_grain / 2, scratch.parts,
             [&](Range range, Updated&part) { update_range(stage, range, reassigned, part); })) {
        append(scratch.ended, updated.indices);
        append(stage.pairs, updated.parted);
        append(stage.contact_end, updated.ended);
        append(stage.fast_pairs, updated.fast_pairs);
    }
    for (const std::uint32_t index : scratch.ended) {
        contacts.release(contacts.states[index], contacts.sims[index], /*has_overflow_lane=*/true);
    }
    contacts.erase(scratch.ended);
}

}  // namespace instep::physics
