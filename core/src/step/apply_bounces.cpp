// The bounces of busy islands, which follow the substeps.
//
// Those have stopped a contact's closing speed c with an impulse λ, and so taken the energy λ c / 2. A bounce
// gives back at most e² of that. But some of it went to contacts that pushed, and yet were opening when the
// tick began or ended. So all bounces of an island make do with the share f that is left.
#include "solver/rows.hpp"
#include "step/hits.hpp"
#include "step/stages.hpp"

#include <optional>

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

/// A contact's bounce, as one row at or between its points.
struct Bounce {
    LineRow row;
    /// e c, and e λ, which is zero if there is no bounce.
    Speed newton;
    Speed poisson;
    Wide taken;
};

/// A contact's part in `Balance::given`.
struct Gift {
    std::uint32_t island;
    Wide given;
};

struct BounceScratch {
    /// Beside `ApplyBounces::bounces`.
    std::vector<Bounce> bounces;
    std::vector<Part<std::vector<Gift>>> gifts;
    /// By the first body of an island.
    std::vector<Balance> balances;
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

void find_gifts(const ApplyBounces& stage, Range range, std::vector<Gift>& gifts) {
    gifts.clear();
    for (std::uint32_t index = range.begin; index < range.end; ++index) {
        const ContactState& contact = stage.contacts.states[index];
        const ContactSim& sim = stage.contacts.sims[index];
        if (contact.total_impulse.raw == 0 || !stage.motions.is_busy(sim.body_a)) {
            continue;
        }
        const auto opening_at = [&](std::size_t point, const std::vector<Velocity>& velocities) {
            return max(
                -closing_speed(contact, sim, point, velocities[sim.body_a], velocities[sim.body_b],
                               stage.bodies.sims[sim.body_a].inertia, stage.bodies.sims[sim.body_b].inertia),
                Speed{});
        };
        std::array<Speed, 2> opening{};
        for (std::size_t point = 0; point < contact.count; ++point) {
            opening[point] = opening_at(point, stage.motions.initial_velocities) +
                             opening_at(point, stage.motions.velocities);
        }
        if (max(opening[0], opening[1]) > Speed{}) {
            gifts.push_back({stage.motions.busy[sim.body_a], twice_work(stage, index, opening)});
        }
    }
}

/// How far from a contact's first point to its second one impulse must act, to give each the speed e c. The
/// impulses p at the two would solve K p = e c - s, where K holds how each row answers an impulse on each.
std::optional<Q<20>> center_of_rebound(const ApplyBounces& stage, const ClosingContact& found,
                                       const PairMass& mass) {
    if (min(found.closing[0], found.closing[1]) <= Speed{}) {
        return std::nullopt;
    }
    const ContactState& contact = stage.contacts.states[found.index];
    const ContactSim& sim = stage.contacts.sims[found.index];
    const VelocityPair now(stage.motions.velocities[sim.body_a], stage.motions.velocities[sim.body_b],
                           sim.share_b);
    std::array<LineRow, 2> rows{};
    std::array<Speed, 2> lack{};
    for (std::size_t point = 0; point < 2; ++point) {
        rows[point] = LineRow::of(mass, -contact.normal, -sim.lever_a[point], -sim.lever_b[point]);
        lack[point] = to<20>(found.closing[point] * exact(sim.restitution)) - rows[point].speed(now);
    }
    const auto answer = [&](std::size_t one, std::size_t other) {
        return whole<20>(1) +
               to<20>(rows[one].gain_a * rows[other].arm_a + rows[one].gain_b * rows[other].arm_b);
    };
    const Q<40> first = max(answer(1, 1) * lack[0] - answer(0, 1) * lack[1], Q<40>{});
    const Q<40> second = max(answer(0, 0) * lack[1] - answer(0, 1) * lack[0], Q<40>{});
    return first + second > Q<40>{} ? std::optional{quotient<20>(second, first + second)} : std::nullopt;
}

Bounce prepare_bounce(const ApplyBounces& stage, const ClosingContact& found) {
    const ContactState& contact = stage.contacts.states[found.index];
    const ContactSim& sim = stage.contacts.sims[found.index];
    const auto stopping_at = [&](std::size_t point) {
        return found.closing[point] > Speed{} ? impulse_at(stage, found.index, point) : Speed{};
    };
    const Speed stopping = stopping_at(0) + stopping_at(1);
    if (stopping <= Speed{}) {
        return {};
    }
    const PairMass mass = PairMass::of(sim.share_b, stage.bodies.sims[sim.body_a].inertia,
                                       stage.bodies.sims[sim.body_b].inertia);
    const Q<20> second =
        center_of_rebound(stage, found, mass).value_or(quotient<20>(stopping_at(1), stopping));
    const auto at_center = [&](const auto& values) {
        return values[0] + to<20>((values[1] - values[0]) * second);
    };
    return {LineRow::of(mass, -contact.normal, -at_center(sim.lever_a), -at_center(sim.lever_b)),
            to<20>(at_center(found.closing) * exact(sim.restitution)),
            to<20>(stopping * exact(sim.restitution)), twice_work(stage, found.index, found.closing)};
}

/// Raises the separating speed from s to
///
///     min(e c, sqrt(s² + f e² c λ / mass))
///
/// with an impulse of at most e λ, beyond what reflects a closing speed that is left. The first term is
/// Newton's law, which keeps a contact that bears a load from being thrown by it. The second bounds the
/// energy, whatever the bounces before it have done to s.
void apply_bounce(const ApplyBounces& stage, std::uint32_t index, const Bounce& bounce,
                  const Balance& balance) {
    const auto& [row, newton, poisson, taken] = bounce;
    const ContactSim& sim = stage.contacts.sims[index];
    Velocity& a = stage.motions.velocities[sim.body_a];
    Velocity& b = stage.motions.velocities[sim.body_b];
    VelocityPair pair(a, b, sim.share_b);
    const Speed afforded = quotient<20>(to<20>(poisson * balance.share_left()), row.mass);
    const Speed speed = bound(row.speed(pair), newton);
    const Speed goal =
        afforded >= newton ? newton : Speed{detail::isqrt(bits_of((speed * speed + newton * afforded).raw))};
    Impulse impulse{};
    solve_row(row, pair, impulse, min(goal, newton), {},
              to<28>(poisson) + row.impulse_for(max(-speed, Speed{})) * 2);
    pair.store(a, b);
    add_to_total(stage.contacts.states[index], to<20>(impulse));
}

}  // namespace

void apply_bounces(const ApplyBounces& stage) {
    if (stage.bounces.empty()) {
        return;
    }
    auto& scratch = stage.scratch.as<BounceScratch>();
    scratch.bounces.resize(stage.bounces.size());
    stage.workers.for_each(stage.bounces.size(), contact_grain / 4, [&](Range range) {
        for (std::uint32_t i = range.begin; i < range.end; ++i) {
            scratch.bounces[i] = prepare_bounce(stage, stage.bounces[i]);
        }
    });
    scratch.balances.assign(stage.motions.busy.size(), {});
    for (const auto& gifts : stage.workers.for_each(
             stage.contacts.sims.size(), contact_grain, scratch.gifts,
             [&](Range range, std::vector<Gift>&part) { find_gifts(stage, range, part); })) {
        for (const auto& [island, given] : gifts) {
            scratch.balances[island].given += given;
        }
    }
    const auto balance_at = [&](std::size_t i) -> Balance& {
        return scratch.balances[stage.motions.busy[stage.contacts.sims[stage.bounces[i].index].body_a]];
    };
    for (std::size_t i = 0; i < stage.bounces.size(); ++i) {
        balance_at(i).taken += scratch.bounces[i].taken;
    }
    for (std::size_t i = 0; i < stage.bounces.size(); ++i) {
        if (scratch.bounces[i].poisson > Speed{}) {
            apply_bounce(stage, stage.bounces[i].index, scratch.bounces[i], balance_at(i));
        }
    }
}

}  // namespace instep::physics
