// The bounces of busy islands, which follow the substeps.
//
// Those have stopped a contact's closing speed c with an impulse λ, and so taken the energy λ c / 2. A bounce
// gives back at most e² of that. But some of it went to contacts that were opening when the tick began, and
// were pushed shut again. So all bounces of an island make do with the share f that is left.
#include "solver/rows.hpp"
#include "step/hits.hpp"
#include "step/stages.hpp"

namespace instep::physics {
namespace {

/// Twice the energy that an island's bouncing contacts took, and that its opening ones were given, J.
struct Balance {
    Wide taken;
    Wide given;

    [[nodiscard]] Q<20> share_left() const {
        return given >= taken ? Q<20>{} : quotient<20>(exact(taken - given), exact(taken));
    }
};

Speed impulse_at(const ApplyBounces& stage, std::uint32_t index, std::size_t point) {
    const ContactSim& sim = stage.contacts.sims[index];
    return stage.contacts.batch_of(stage.contacts.states[index], sim).total[point][sim.lane % batch_width] *
           total_scale;
}

/// The sum of λ v over a contact's points, for those speeds v that are above zero.
Wide twice_work(const ApplyBounces& stage, std::uint32_t index, const std::array<Speed, 2>& speeds) {
    const ContactSim& sim = stage.contacts.sims[index];
    const Wide mass_a = stage.bodies[stage.bodies.awake[sim.body_a].slot].mass_data.mass;
    const Q<40> sum = impulse_at(stage, index, 0) * max(speeds[0], Speed{}) +
                      impulse_at(stage, index, 1) * max(speeds[1], Speed{});
    return mass_a * to_wide(whole_ratio - sim.share_b) * to_wide(sum);
}

void balance_islands(const ApplyBounces& stage, std::vector<Balance>& balances) {
    const std::vector<std::uint32_t>& islands = stage.motions.busy;
    const std::vector<Velocity>& initial = stage.motions.initial_velocities;
    balances.assign(islands.size(), {});
    for (const ClosingContact& found : stage.bounces) {
        balances[islands[stage.contacts.sims[found.index].body_a]].taken +=
            twice_work(stage, found.index, found.closing);
    }
    for (std::uint32_t index = 0; index < stage.contacts.sims.size(); ++index) {
        const ContactState& contact = stage.contacts.states[index];
        const ContactSim& sim = stage.contacts.sims[index];
        if (contact.total_impulse.raw == 0 || islands[sim.body_a] == 0) {
            continue;
        }
        std::array<Speed, 2> opening{};
        for (std::size_t point = 0; point < contact.count; ++point) {
            opening[point] =
                -closing_speed(contact, sim, point, initial[sim.body_a], initial[sim.body_b],
                               stage.bodies.sims[sim.body_a].inertia, stage.bodies.sims[sim.body_b].inertia);
        }
        if (max(opening[0], opening[1]) > Speed{}) {
            balances[islands[sim.body_a]].given += twice_work(stage, index, opening);
        }
    }
}

/// One row, at the centre of pressure, raises the separating speed from s to
///
///     min(e c, sqrt(s² + f e² c λ / mass))
///
/// with an impulse of at most e λ. The first term is Newton's law, which keeps a contact that bears a load
/// from being thrown by it. The second bounds the energy, whatever the bounces before it have done to s.
void apply_bounce(const ApplyBounces& stage, const ClosingContact& found, const Balance& balance) {
    ContactState& contact = stage.contacts.states[found.index];
    const ContactSim& sim = stage.contacts.sims[found.index];
    const auto stopping_at = [&](std::size_t point) {
        return found.closing[point] > Speed{} ? impulse_at(stage, found.index, point) : Speed{};
    };
    const Speed stopping = stopping_at(0) + stopping_at(1);
    if (stopping <= Speed{}) {
        return;
    }
    const Q<20> second = quotient<20>(stopping_at(1), stopping);
    const auto at_center = [&](const auto& values) {
        return values[0] + to<20>((values[1] - values[0]) * second);
    };
    const PairMass mass = PairMass::of(sim.share_b, stage.bodies.sims[sim.body_a].inertia,
                                       stage.bodies.sims[sim.body_b].inertia);
    const LineRow row = LineRow::of(mass, -contact.normal, -at_center(sim.lever_a), -at_center(sim.lever_b));
    Velocity& a = stage.motions.velocities[sim.body_a];
    Velocity& b = stage.motions.velocities[sim.body_b];
    VelocityPair pair(a, b, sim.share_b);
    const Speed newton = to<20>(at_center(found.closing) * exact(sim.restitution));
    const Speed poisson = to<20>(stopping * exact(sim.restitution));
    const Speed afforded = quotient<20>(to<20>(poisson * balance.share_left()), row.mass);
    const Speed speed = bound(row.speed(pair), newton);
    const Speed goal{detail::isqrt(bits_of((speed * speed + newton * min(afforded, newton)).raw))};
    Impulse impulse{};
    solve_row(row, pair, impulse, min(goal, newton), {}, to<28>(poisson));
    pair.store(a, b);
    add_to_total(contact, to<20>(impulse));
}

}  // namespace

void apply_bounces(const ApplyBounces& stage) {
    if (stage.bounces.empty()) {
        return;
    }
    auto& balances = stage.scratch.as<std::vector<Balance>>();
    balance_islands(stage, balances);
    for (const ClosingContact& found : stage.bounces) {
        apply_bounce(stage, found, balances[stage.motions.busy[stage.contacts.sims[found.index].body_a]]);
    }
}

}  // namespace instep::physics
