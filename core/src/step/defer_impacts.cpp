#include "step/busy_islands.hpp"
#include "step/hits.hpp"
#include "step/locked_axes.hpp"
#include "step/rebounds.hpp"
#include "step/stages.hpp"

#include <algorithm>

namespace instep::physics {
namespace {

struct DeferImpactsScratch {
    std::vector<Part<std::vector<ClosingContact>>> closing_parts;
    std::vector<ClosingContact> closing;
    /// The contacts that would be impacts, and a body of each.
    std::vector<ClosingContact> impacts;
    std::vector<std::uint32_t> struck;
    BusyIslands busy_islands;
    /// By awake index: whether a dynamic body has a point that rebounds.
    std::vector<std::uint8_t> rebounds;
    /// By awake index, unless empty: its contacts with dynamic bodies.
    std::vector<std::uint32_t> neighbours;
};

/// How fast a point comes down in this tick: v² = v0² + 2 a gap. A point that bears a load jitters, and the
/// load would undo a bounce, so it counts as slower by what the load adds in two ticks. A speed below
/// `slowest` may be given as zero.
Speed landing_speed(const DeferImpacts& stage, const ContactState& contact, const ContactSim& sim,
                    std::size_t point, Speed pull, Speed slowest) {
    const std::int64_t substeps = stage.config.timing.substeps;
    const std::vector<Velocity>& velocities = stage.motions.initial_velocities;
    const Speed initial =
        closing_speed(contact, sim, point, velocities[sim.body_a], velocities[sim.body_b],
                      stage.bodies.sims[sim.body_a].inertia, stage.bodies.sims[sim.body_b].inertia);
    const Speed load = contact.impulses[point] * (2 * substeps);
    // A tick adds less than twice the pull, and most points are spared the look at their gap.
    if (max(initial, Speed{}) + pull * 2 - load < slowest) {
        return {};
    }
    // The speed that closes the gap in a tick.
    const Speed gap =
        stage.contacts.batch_of(contact, sim).separation[point][sim.lane % batch_width] / substeps;
    Speed speed = initial;
    if (gap > Speed{} && initial + pull > gap) {
        speed = {detail::isqrt(bits_of((initial * initial + pull * gap * 2).raw))};
    }
    speed -= load;
    return speed > pull ? speed : Speed{};
}

ClosingContact closing_contact(const DeferImpacts& stage, std::uint32_t index, Speed slowest) {
    const ContactState& contact = stage.contacts.states[index];
    const ContactSim& sim = stage.contacts.sims[index];
    const Speed pull = pull_along(stage.bodies, contact, sim);
    ClosingContact found{index, {}};
    for (std::size_t point = 0; point < contact.count; ++point) {
        found.closing[point] = landing_speed(stage, contact, sim, point, pull, slowest);
    }
    return found;
}

void find_closing_contacts(const DeferImpacts& stage, Range range, std::vector<ClosingContact>& found) {
    const WorldDef& settings = stage.config.settings;
    const Speed slowest = to<20>(min(settings.hit_speed, settings.bounce_speed));
    const Length min_motion = slowest / (2 * stage.config.timing.tick_rate);
    const Pose* const poses = stage.motions.poses.data();
    found.clear();
    for (std::uint32_t index = range.begin; index < range.end; ++index) {
        const ContactSim& sim = stage.contacts.sims[index];
        if (poses[sim.body_a].max_motion + poses[sim.body_b].max_motion <= min_motion) {
            continue;
        }
        if (const ClosingContact contact = closing_contact(stage, index, slowest);
            max(contact.closing[0], contact.closing[1]) >= slowest) {
            found.push_back(contact);
        }
    }
}

/// Lists the points that close faster than a speed as impacts.
void list_points(const DeferImpacts& stage, ClosingContact found, Speed speed) {
    if (max(found.closing[0], found.closing[1]) >= speed) {
        for (Speed& closing : found.closing) {
            closing = closing >= speed ? closing : Speed{};
        }
        stage.scratch.as<DeferImpactsScratch>().impacts.push_back(found);
    }
}

/// Has the substeps see the points of an impact as far apart.
void defer_points(const DeferImpacts& stage, const ClosingContact& found) {
    const ContactState& contact = stage.contacts.states[found.index];
    const ContactSim& sim = stage.contacts.sims[found.index];
    Batch& batch = stage.contacts.batch_of(contact, sim);
    const std::size_t lane = sim.lane % batch_width;
    for (std::size_t point = 0; point < contact.count; ++point) {
        if (found.closing[point] > Speed{}) {
            batch.separation[point][lane] = max_separation;
            batch.impulses[point][lane] = {};
        }
    }
    stage.deferred_pairs.push_back({contact.shape_a, contact.shape_b});
}

/// The other fast points of a body that rebounds are deferred with it. The substeps would stop it at one that
/// it is never going to reach.
void list_rebounds(const DeferImpacts& stage) {
    const BodySet& bodies = stage.bodies;
    auto& scratch = stage.scratch.as<DeferImpactsScratch>();
    scratch.closing.clear();
    for (const auto& part :
         stage.workers.for_each(stage.contacts.sims.size(), contact_grain, scratch.closing_parts,
                                [&](Range range, std::vector<ClosingContact>&found) {
                                    find_closing_contacts(stage, range, found);
                                })) {
        append(scratch.closing, part);
    }
    const auto rebound_speed_of = [&](const ClosingContact& found) {
        const ContactState& contact = stage.contacts.states[found.index];
        return rebound_speed(stage.config, bodies.shapes[contact.shape_a], bodies.shapes[contact.shape_b]);
    };
    scratch.rebounds.assign(bodies.awake.size(), 0);
    for (const ClosingContact& found : scratch.closing) {
        if (max(found.closing[0], found.closing[1]) >= rebound_speed_of(found)) {
            const ContactSim& sim = stage.contacts.sims[found.index];
            scratch.rebounds[sim.body_a] = 1;
            scratch.rebounds[sim.body_b] = bodies.sims[sim.body_b].dynamic ? 1 : 0;
        }
    }
    for (const ClosingContact& found : scratch.closing) {
        const ContactSim& sim = stage.contacts.sims[found.index];
        if ((scratch.rebounds[sim.body_a] | scratch.rebounds[sim.body_b]) != 0) {
            list_points(stage, found,
                        min(rebound_speed_of(found), to<20>(stage.config.settings.bounce_speed)));
        }
    }
}

/// The substeps take several nearly parallel surfaces at once, and lose far more speed on them than a body
/// that meets one after the other.
void list_skimming(const DeferImpacts& stage) {
    const std::vector<std::uint32_t>& skimming = stage.skimming_bodies;
    for (std::uint32_t index = 0; index < stage.contacts.sims.size(); ++index) {
        const ContactSim& sim = stage.contacts.sims[index];
        if (sim.body_b == 0 && std::binary_search(skimming.begin(), skimming.end(), sim.body_a)) {
            const Speed slowest = stage.config.tolerances().sleep_speed;
            list_points(stage, closing_contact(stage, index, slowest), slowest);
        }
    }
}

/// Whether a blow can hardly spread: the light body is locked; or a loose one is all that it touches, but for
/// what is fixed, and it has a joint or is struck from above.
bool is_lone_blow(const DeferImpacts& stage, Direction normal, std::uint32_t heavy, std::uint32_t light) {
    const std::vector<BodySim>& sims = stage.bodies.sims;
    if (sims[light].lock_x || sims[light].lock_y) {
        return true;
    }
    const Vector<20> pull = sims[heavy].gravity_dv;
    if (sims[heavy].jointed ||
        (!sims[light].jointed && abs(along(normal, pull)) * 3 <= rough_length(pull) * 2)) {
        return false;
    }
    std::vector<std::uint32_t>& neighbours = stage.scratch.as<DeferImpactsScratch>().neighbours;
    if (neighbours.empty()) {
        neighbours.resize(sims.size());
        for (const ContactSim& sim : stage.contacts.sims) {
            if (sims[sim.body_b].dynamic) {
                ++neighbours[sim.body_a];
                ++neighbours[sim.body_b];
            }
        }
    }
    return neighbours[light] == 1 && neighbours[heavy] == 1;
}

/// The substeps stop a heavy body on a light one that cannot give way only slowly: it sinks in, and is then
/// thrown back by the warm start. How badly grows with the ratio of the masses times the speed. Small ratios
/// abound in piles and ragdolls, where an impact is costly, so there they must be far more severe.
void list_heavy_blows(const DeferImpacts& stage) {
    constexpr Speed min_severity = whole<20>(8);
    constexpr Speed min_crowded_severity = whole<20>(256);
    constexpr Ratio great_ratio_share = whole_ratio / 16;
    stage.scratch.as<DeferImpactsScratch>().neighbours.clear();
    const BodySet& bodies = stage.bodies;
    ContactSet& contacts = stage.contacts;
    const Pose* const poses = stage.motions.poses.data();
    contacts.may_be_uneven = false;
    for (std::uint32_t index = 0; index < contacts.sims.size(); ++index) {
        const ContactSim& sim = contacts.sims[index];
        if (!sim.uneven()) {
            continue;
        }
        contacts.may_be_uneven = true;
        const bool a_is_heavy = sim.share_b * 2 > whole_ratio;
        const std::uint32_t heavy = a_is_heavy ? sim.body_a : sim.body_b;
        const std::uint32_t light = a_is_heavy ? sim.body_b : sim.body_a;
        const Ratio light_share = min(sim.share_b, whole_ratio - sim.share_b);
        const Speed speed = max(to<20>(min_severity * light_share), min_blow_speed);
        if (poses[heavy].max_motion * (2 * stage.config.timing.tick_rate) < speed) {
            continue;
        }
        const BodySim& struck = bodies.sims[light];
        if (!struck.jointed && !struck.lock_x && !struck.lock_y && contacts.count_at(light) < 2) {
            continue;
        }
        const Speed crowded_speed =
            light_share < great_ratio_share ? speed : to<20>(min_crowded_severity * light_share);
        const ClosingContact found = closing_contact(stage, index, speed);
        if (max(found.closing[0], found.closing[1]) >= speed) {
            const bool lone = is_lone_blow(stage, contacts.states[index].normal, heavy, light);
            list_points(stage, found, lone ? speed : crowded_speed);
        }
    }
}

/// Even in a busy island, a bullet is a bullet, an arrow sticks, and a locked axis does not give way.
bool must_be_exact(const DeferImpacts& stage, std::uint32_t index) {
    const BodySet& bodies = stage.bodies;
    const ContactState& contact = stage.contacts.states[index];
    const ContactSim& sim = stage.contacts.sims[index];
    const auto is_special = [](const BodySim& body) { return body.bullet || has_lock(body); };
    return is_special(bodies.sims[sim.body_a]) || is_special(bodies.sims[sim.body_b]) ||
           bodies.shapes[contact.shape_a].stop_on_hit || bodies.shapes[contact.shape_b].stop_on_hit;
}

}  // namespace

/// A body skims if two of its new contacts are with static shapes that it nears at a slant of under 1 in 4.
void find_skimming_bodies(const FindSkimmingBodies& stage) {
    std::vector<std::uint32_t>& bodies = stage.skimming_bodies;
    for (const auto& [contact, sim] : stage.new_contacts) {
        const BodySim& body = stage.bodies.sims[sim.body_a];
        const Displacement& displacement = stage.displacements[sim.body_a];
        if (sim.body_b == 0 && !body.jointed && is_fast(body, displacement)) {
            const Length approach = -along(contact.normal, displacement.translation);
            if (approach > Length{} && approach * 4 < rough_length(displacement.translation)) {
                bodies.push_back(sim.body_a);
            }
        }
    }
    std::ranges::sort(bodies);
    std::size_t count = 0;
    for (std::size_t i = 1; i < bodies.size(); ++i) {
        if (bodies[i] == bodies[i - 1]) {
            bodies[count++] = bodies[i];
        }
    }
    bodies.resize(count);
}

void defer_impacts(const DeferImpacts& stage) {
    auto& scratch = stage.scratch.as<DeferImpactsScratch>();
    std::vector<ClosingContact>& impacts = scratch.impacts;
    impacts.clear();
    if (stage.bodies.rebounding_count > 0) {
        list_rebounds(stage);
    }
    const std::size_t rebounds = impacts.size();
    if (stage.contacts.may_be_uneven) {
        list_heavy_blows(stage);
    }
    const std::size_t blows = impacts.size();
    if (!stage.skimming_bodies.empty()) {
        list_skimming(stage);
    }

    if (impacts.empty() && stage.fast_pairs.empty()) {
        return;
    }

    // A body that skims may have many contacts, and yet be alone.
    scratch.struck.clear();
    for (const ClosingContact& found : std::span(impacts).first(blows)) {
        scratch.struck.push_back(stage.contacts.sims[found.index].body_a);
    }
    scratch.busy_islands.find(stage.config, stage.contacts, scratch.struck, stage.motions);
    const Speed bounce_speed = to<20>(stage.config.settings.bounce_speed);
    for (std::size_t i = 0; i < impacts.size(); ++i) {
        const ClosingContact& found = impacts[i];
        if (!stage.motions.is_busy(stage.contacts.sims[found.index].body_a) ||
            must_be_exact(stage, found.index)) {
            defer_points(stage, found);
        } else if (i < rebounds && stage.contacts.sims[found.index].restitution > 0 &&
                   max(found.closing[0], found.closing[1]) >= bounce_speed) {
            stage.bounces.push_back(found);
        }
    }
}

}  // namespace instep::physics
