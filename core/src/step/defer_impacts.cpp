#include "step/hits.hpp"
#include "step/rebounds.hpp"
#include "step/stages.hpp"

#include <algorithm>

namespace instep::physics {
namespace {

/// A contact that closes fast enough to matter.
struct ClosingContact {
    std::uint32_t index;
    /// Of each point: how fast it will come down; zero if it will not.
    std::array<Speed, 2> closing;
};

struct DeferImpactsScratch {
    std::vector<ClosingContact> closing;
    /// By awake index: whether a dynamic body has a point that rebounds.
    std::vector<std::uint8_t> rebounds;
    /// By awake index, unless empty: its contacts with dynamic bodies.
    std::vector<std::uint32_t> neighbours;
};

/// How fast a point comes down in this tick: v² = v0² + 2 a gap. A point that bears a load jitters, and the
/// load would undo a bounce, so it counts as slower by what the load adds in two ticks.
Speed landing_speed(const DeferImpacts& stage, const ContactState& contact, const ContactSim& sim,
                    std::size_t point, Speed pull) {
    const std::int64_t substeps = stage.config.timing.substeps;
    const std::vector<Velocity>& velocities = stage.motions.initial_velocities;
    const Speed initial =
        closing_speed(contact, sim, point, velocities[sim.body_a], velocities[sim.body_b],
                      stage.bodies.sims[sim.body_a].inertia, stage.bodies.sims[sim.body_b].inertia);
    // The speed that closes the gap in a tick.
    const Speed gap =
        stage.contacts.batch_of(contact, sim).separation[point][sim.lane % batch_width] / substeps;
    Speed speed = initial;
    if (gap > Speed{} && initial + pull > gap) {
        speed = {detail::isqrt(bits_of((initial * initial + pull * gap * 2).raw))};
    }
    speed -= contact.impulses[point] * (2 * substeps);
    return speed > pull ? speed : Speed{};
}

ClosingContact closing_contact(const DeferImpacts& stage, std::uint32_t index) {
    const ContactState& contact = stage.contacts.states[index];
    const ContactSim& sim = stage.contacts.sims[index];
    const Speed pull = pull_along(stage.bodies, contact, sim);
    ClosingContact found{index, {}};
    for (std::size_t point = 0; point < contact.count; ++point) {
        found.closing[point] = landing_speed(stage, contact, sim, point, pull);
    }
    return found;
}

void find_closing_contacts(const DeferImpacts& stage, std::vector<ClosingContact>& found) {
    const WorldDef& settings = stage.config.settings;
    const Speed slowest = to<20>(min(settings.hit_speed, settings.bounce_speed));
    const Length min_motion = slowest / (2 * stage.config.timing.tick_rate);
    const Pose* const poses = stage.motions.poses.data();
    found.clear();
    for (std::uint32_t index = 0; index < stage.contacts.sims.size(); ++index) {
        const ContactSim& sim = stage.contacts.sims[index];
        if (poses[sim.body_a].max_motion + poses[sim.body_b].max_motion <= min_motion) {
            continue;
        }
        if (const ClosingContact contact = closing_contact(stage, index);
            max(contact.closing[0], contact.closing[1]) >= slowest) {
            found.push_back(contact);
        }
    }
}

/// Has the substeps see the points that close faster than a speed as far apart.
void defer_points(const DeferImpacts& stage, const ClosingContact& found, Speed speed) {
    if (max(found.closing[0], found.closing[1]) < speed) {
        return;
    }
    const ContactState& contact = stage.contacts.states[found.index];
    const ContactSim& sim = stage.contacts.sims[found.index];
    Batch& batch = stage.contacts.batch_of(contact, sim);
    const std::size_t lane = sim.lane % batch_width;
    for (std::size_t point = 0; point < contact.count; ++point) {
        if (found.closing[point] >= speed) {
            batch.separation[point][lane] = max_separation;
            batch.impulses[point][lane] = {};
        }
    }
    stage.deferred_pairs.push_back({contact.shape_a, contact.shape_b});
}

/// The other fast points of a body that rebounds are deferred with it. The substeps would stop it at one that
/// it is never going to reach.
void defer_rebounds(const DeferImpacts& stage) {
    const BodySet& bodies = stage.bodies;
    auto& scratch = stage.scratch.as<DeferImpactsScratch>();
    find_closing_contacts(stage, scratch.closing);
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
            defer_points(stage, found,
                         min(rebound_speed_of(found), to<20>(stage.config.settings.bounce_speed)));
        }
    }
}

/// The substeps take several nearly parallel surfaces at once, and lose far more speed on them than a body
/// that meets one after the other.
void defer_skimming(const DeferImpacts& stage) {
    const std::vector<std::uint32_t>& skimming = stage.skimming_bodies;
    for (std::uint32_t index = 0; index < stage.contacts.sims.size(); ++index) {
        const ContactSim& sim = stage.contacts.sims[index];
        if (sim.body_b == 0 && std::binary_search(skimming.begin(), skimming.end(), sim.body_a)) {
            defer_points(stage, closing_contact(stage, index), stage.config.tolerances().sleep_speed);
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
void defer_heavy_blows(const DeferImpacts& stage) {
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
        const ClosingContact found = closing_contact(stage, index);
        if (max(found.closing[0], found.closing[1]) >= speed) {
            const bool lone = is_lone_blow(stage, contacts.states[index].normal, heavy, light);
            defer_points(stage, found, lone ? speed : crowded_speed);
        }
    }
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
    if (stage.bodies.rebounding_count > 0) {
        defer_rebounds(stage);
    }
    if (stage.contacts.may_be_uneven) {
        defer_heavy_blows(stage);
    }
    if (!stage.skimming_bodies.empty()) {
        defer_skimming(stage);
    }
}

}  // namespace instep::physics
