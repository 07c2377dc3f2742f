#include "step/hits.hpp"
#include "step/rebounds.hpp"
#include "step/stages.hpp"

namespace instep::physics {
namespace {

/// How far a body would go in a tick if nothing stopped it, as the manifolds foresaw it.
Displacement unhindered_displacement(const ReportHits& stage, std::uint32_t body) {
    const Timing& timing = stage.config.timing;
    const Velocity& initial = stage.motions.initial_velocities[body];
    const Velocity& increment = stage.motions.integrators[body].increment;
    return {to<20>((initial.linear() + increment.linear() * Q<0>{timing.substeps}) * timing.tick),
            timing.turn((initial.spin + increment.spin * timing.substeps) * timing.substeps,
                        stage.bodies.sims[body].inertia.rim_log2)};
}

/// A point that the substeps stopped, and its speed when the tick began.
void report_point(const ReportHits& stage, const ContactState& contact, const ContactSim& sim,
                  std::size_t point, Speed initial, std::vector<HitEvent>& hits) {
    const BodyMotions& motions = stage.motions;
    const Displacement a = unhindered_displacement(stage, sim.body_a);
    const Displacement b = unhindered_displacement(stage, sim.body_b);
    const RelativePose start = RelativePose::of(motions.poses[sim.body_a], motions.poses[sim.body_b]);
    const Length gap = contact.gaps[point] + sim.gap_change(contact.normal, point,
                                                            PoseDelta::between(contact.relative_pose, start));
    const Length approach = -sim.gap_change(contact.normal, point, delta_of(a, b));
    const TickFraction time = gap <= Length{} ? TickFraction{} : quotient<24>(gap, max(approach, gap));
    const Speed gain = along(contact.normal, motions.integrators[sim.body_b].increment.linear() -
                                                 motions.integrators[sim.body_a].increment.linear()) *
                       stage.config.timing.substeps;
    const Speed closing = initial + to<20>(gain * time);
    if (closing >= to<20>(stage.config.settings.hit_speed)) {
        hits.push_back(make_hit(stage.bodies, contact, point, closing, a.until(time), b.until(time)));
    }
}

/// The solve has stopped each contact, so a hit goes by how its bodies moved before that.
void report_range(const ReportHits& stage, Range range, std::vector<HitEvent>& hits) {
    const std::vector<Velocity>& velocities = stage.motions.initial_velocities;
    const WorldDef& settings = stage.config.settings;
    const Speed slowest = to<20>(min(settings.hit_speed, settings.bounce_speed));
    hits.clear();
    for (const std::uint32_t index : slice(stage.struck_contacts, range)) {
        const ContactState& contact = stage.contacts.states[index];
        const ContactSim& sim = stage.contacts.sims[index];
        const auto closing_at = [&](std::size_t point) {
            return closing_speed(contact, sim, point, velocities[sim.body_a], velocities[sim.body_b],
                                 stage.bodies.sims[sim.body_a].inertia,
                                 stage.bodies.sims[sim.body_b].inertia);
        };
        std::array closing{closing_at(0), contact.count == 2 ? closing_at(1) : Speed{}};
        if (max(closing[0], closing[1]) < slowest) {
            continue;
        }
        for (std::size_t point = 0; point < 2; ++point) {
            if (stage.contacts.batch_of(contact, sim).total[point][sim.lane % batch_width].raw == 0) {
                closing[point] = {};
            }
        }
        const std::size_t point = closing[1] > closing[0] ? 1 : 0;
        if (closing[point] > Speed{}) {
            report_point(stage, contact, sim, point, closing[point], hits);
        }
    }
}

}  // namespace

void report_hits(const ReportHits& stage) {
    auto& parts = stage.scratch.as<std::vector<Part<std::vector<HitEvent>>>>();
    for (const auto& hits : stage.workers.for_each(
             stage.struck_contacts.size(), contact_grain, parts,
             [&](Range range, std::vector<HitEvent>&part) { report_range(stage, range, part); })) {
        append(stage.hits, hits);
    }
}

}  // namespace instep::physics
