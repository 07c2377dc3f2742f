#include "rules1/impact.hpp"
#include "rules1/rules1.hpp"
#include "step/hits.hpp"
#include "step/stages.hpp"

namespace instep::physics::rules1 {
namespace {

/// What gravity and forces added to a point's closing speed while its gap closed: what they add in a tick,
/// times the share of the tick that the closing took.
Speed gained_before_impact(const ReportHits& stage, const ContactState& contact, const ContactSim& sim,
                           std::size_t point, Speed closing) {
    const BodyMotions& motions = stage.motions;
    const Timing& timing = stage.config.timing;
    const Speed gain = along(contact.normal, motions.integrators[sim.body_b].increment.linear() -
                                                 motions.integrators[sim.body_a].increment.linear()) *
                       timing.substeps;
    const Length closed =
        -sim.gap_change(contact.normal, point,
                        delta_of(motions.displacements[sim.body_a], motions.displacements[sim.body_b]));
    const Q<20> share = quotient<20>(closed * timing.tick_rate, max(closing + gain / 2, Speed{1}));
    return max(to<20>(gain * min(max(share, Q<20>{}), whole<20>(1))), -closing);
}

}  // namespace

/// The solve has stopped each contact, so a hit and a bounce go by how fast its points closed before that.
void apply_restitution(const ReportHits& stage) {
    BodyMotions& motions = stage.motions;
    const Speed bounce_speed = to<20>(stage.config.settings.bounce_speed);
    const Speed slowest = min(bounce_speed, to<20>(stage.config.settings.hit_speed));
    for (const std::uint32_t index : stage.struck_contacts) {
        ContactState& contact = stage.contacts.states[index];
        const ContactSim& sim = stage.contacts.sims[index];
        const Inertia& a = stage.bodies.sims[sim.body_a].inertia;
        const Inertia& b = stage.bodies.sims[sim.body_b].inertia;
        const auto closing_at = [&](std::size_t point) {
            return closing_speed(contact, sim, point, motions.initial_velocities[sim.body_a],
                                 motions.initial_velocities[sim.body_b], a, b);
        };
        std::array closing{closing_at(0), closing_at(contact.count - 1)};
        if (max(closing[0], closing[1]) < slowest) {
            continue;
        }
        for (std::size_t point = 0; point < 2; ++point) {
            if (stage.contacts.batch_of(contact, sim).total[point][sim.lane % batch_width].raw == 0) {
                closing[point] = {};
            } else if (closing[point] > Speed{}) {
                closing[point] += gained_before_impact(stage, contact, sim, point, closing[point]);
            }
        }
        report_hit(stage.config, stage.bodies, motions.poses, contact, sim, closing, stage.hits);
        if (sim.restitution > 0 && max(closing[0], closing[1]) > bounce_speed) {
            add_to_total(contact,
                         ImpactSolver(contact, sim, a, b)
                             .apply_restitution(motions.velocities[sim.body_a],
                                                motions.velocities[sim.body_b], closing, bounce_speed));
        }
    }
}

}  // namespace instep::physics::rules1
