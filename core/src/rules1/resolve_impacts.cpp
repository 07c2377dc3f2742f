#include "rules1/impact.hpp"
#include "rules1/rules1.hpp"
#include "step/hits.hpp"
#include "step/narrow_phase.hpp"
#include "step/stages.hpp"
#include "step/sweep_body.hpp"
#include "world/islands.hpp"

#include <utility>

namespace instep::physics::rules1 {
namespace {

struct ImpactScratch {
    /// The bodies that kinematic ones hit, by awake index, and how far each is taken along.
    std::vector<std::pair<std::uint32_t, Point>> carried;
    std::vector<Impact> obstacles;
};

/// Wakes the body of a shape that was hit, and returns its awake index. What wakes so late gets a velocity
/// from the impact, but stays where it is until the next tick.
std::uint32_t wake_struck(const ResolveImpacts& stage, std::uint32_t shape) {
    const std::uint32_t index = wake_owner(stage.model, shape);
    const std::vector<AwakeBody>& awake = stage.model.bodies.awake;
    BodyMotions& motions = stage.motions;
    for (std::size_t woken = motions.poses.size(); woken < awake.size(); ++woken) {
        motions.poses.push_back({wrap(to<20>(awake[woken].motion.center)), awake[woken].motion.angle, {}});
        motions.initial_velocities.emplace_back();
        motions.velocities.emplace_back();
        motions.integrators.emplace_back();
        motions.displacements.emplace_back();
        motions.translations.emplace_back();
        motions.stops.push_back(end_of_tick);
    }
    return index;
}

/// How far a kinematic body B takes the point where it meets A in the rest of the tick.
Point remaining_translation(const SweptPair& pair, const ContactState& contact, TickFraction fraction) {
    const Sweep& a = pair.a.sweep;
    const Point point =
        a.center + a.displacement.until(fraction).translation + contact.points[contact.deepest()];
    const PlacedHull then = pair.b.sweep.at(fraction);
    const PlacedHull last = pair.b.sweep.at(end_of_tick);
    return last.origin + rotated<20>(last.rotation, unrotated<20>(then.rotation, point - then.origin)) -
           point;
}

/// A slow body that is hit keeps its whole tick, so that a hail of bullets cannot hold it in place.
void stop_fast_bodies(const BodySet& bodies, const ContactSim& sim, TickFraction fraction,
                      BodyMotions& motions) {
    const bool stop_b = is_fast(bodies.sims[sim.body_b], motions.displacements[sim.body_b]);
    if (stop_b) {
        motions.stops[sim.body_b] = fraction;
    }
    if (!stop_b || is_fast(bodies.sims[sim.body_a], motions.displacements[sim.body_a])) {
        motions.stops[sim.body_a] = fraction;
    }
}

/// Adds an impact's impulse to the pair's contact, which is made if there is none, and has it touch.
void record_impact(const ResolveImpacts& stage, const NewContact& at_impact, Speed impulse) {
    const std::uint32_t index = stage.view.contacts.find(at_impact.state.key());
    ContactState& contact =
        index != none ? stage.contacts[index] : stage.new_contacts.emplace_back(at_impact).state;
    add_to_total(contact, impulse);
    if (std::exchange(contact.touching, 1) == 0) {
        stage.contact_begin.push_back(stage.view.bodies.pair_of(contact));
    }
}

void resolve_impact(const ResolveImpacts& stage, const Impact& impact, ImpactScratch& scratch) {
    const CollisionView& view = stage.view;
    BodyMotions& motions = stage.motions;
    const SweptPair pair = view.pair(impact.shape_a, impact.shape_b);
    if (min(motions.stops[pair.a.body->awake], motions.stops[pair.b.body->awake]) < impact.fraction) {
        return;
    }
    const std::optional<ContactState> contact =
        view.config.rules->narrow_phase->contact_at(view, pair, impact.fraction);
    if (!contact) {
        return;
    }
    ContactSim sim = sim_of(pair, *contact);
    const Point carry = pair.b.body->type == BodyType::kinematic_body
                            ? remaining_translation(pair, *contact, impact.fraction)
                            : Point{};
    const Inertia a = pair.a.body->mass_data.inertia;
    const Inertia b = pair.b.body->mass_data.inertia;
    std::array<Speed, 2> closing{};
    for (std::size_t point = 0; point < contact->count; ++point) {
        if (contact->gaps[point] <= contact->gaps[contact->deepest()] + view.tolerances.release_gap) {
            closing[point] = closing_speed(*contact, sim, point, motions.velocities[sim.body_a],
                                           motions.velocities[sim.body_b], a, b);
        }
    }
    if (impact.kind == Impact::Kind::fast && max(closing[0], closing[1]) <= Speed{}) {
        return;
    }

    // Waking may copy slots, so `pair` is not used from here on.
    sim.body_a = wake_struck(stage, impact.shape_a);
    sim.body_b = wake_struck(stage, impact.shape_b);
    if (motions.stops[sim.body_a] == end_of_tick && along(contact->normal, carry) > Length{}) {
        scratch.carried.emplace_back(sim.body_a, carry);
    }
    stop_fast_bodies(view.bodies, sim, impact.fraction, motions);

    Velocity& velocity_a = motions.velocities[sim.body_a];
    Velocity& velocity_b = motions.velocities[sim.body_b];
    const ImpactSolver solver(*contact, sim, a, b);
    const Speed impulse =
        solver.apply_restitution(velocity_a, velocity_b, closing, to<20>(view.config.settings.bounce_speed));
    solver.apply_friction(velocity_a, velocity_b, impulse);
    report_hit(view.config, view.bodies, motions.poses, *contact, sim, closing, stage.hits);
    record_impact(stage, {*contact, sim}, impulse);
}

/// A kinematic body cannot be stopped, so what it hit goes along with it, as far as static shapes allow.
void carry_along(const ResolveImpacts& stage, std::uint32_t index, Point carry,
                 std::vector<Impact>& obstacles) {
    BodyMotions& motions = stage.motions;
    Displacement& displacement = motions.displacements[index];
    displacement = displacement.until(std::exchange(motions.stops[index], end_of_tick));
    displacement.translation = displacement.translation + carry;
    motions.translations[index] = to<32>(displacement.translation);
    obstacles.clear();
    sweep_body(stage.view, index, /*bullet=*/false, obstacles, stage.sensor_crossings);
    for (const Impact& obstacle : obstacles) {
        motions.stops[index] = min(motions.stops[index], obstacle.fraction);
    }
}

}  // namespace

void resolve_impacts(const ResolveImpacts& stage) {
    auto& scratch = stage.scratch.as<ImpactScratch>();
    stage.motions.stops.assign(stage.view.bodies.awake.size(), end_of_tick);
    scratch.carried.clear();
    for (const Impact& impact : stage.impacts) {
        resolve_impact(stage, impact, scratch);
    }
    for (const auto& [index, carry] : scratch.carried) {
        carry_along(stage, index, carry, scratch.obstacles);
    }
}

}  // namespace instep::physics::rules1
