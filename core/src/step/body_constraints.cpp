#include "step/body_constraints.hpp"

#include <algorithm>

namespace instep::physics {

void BodyConstraints::prepare(const Timing& timing, const BodySet& bodies, BodyMotions& motions) {
    locks_.clear();
    floors_.clear();
    for (std::uint32_t body = 1; body < bodies.sims.size(); ++body) {
        const BodySim& sim = bodies.sims[body];
        if (sim.lock_x || sim.lock_y) {
            locks_.push_back({body, sim.lock_x, sim.lock_y});
            Velocity& limit = motions.integrators[body].limit;
            limit.x = sim.lock_x ? Packed<20>{} : limit.x;
            limit.y = sim.lock_y ? Packed<20>{} : limit.y;
        }
        if (sim.rubs_floor) {
            // The inverse inertia is R² / ρ².
            const Wide inv_gyration = sqrt(to_wide(sim.inertia.inv_inertia));
            const std::uint32_t slot = bodies.awake[body].slot;
            floors_.push_back({.body = body,
                               .jointed = sim.jointed,
                               .gyration = inv_gyration > 0 ? to<16>(1 / inv_gyration) : Q<16>{},
                               .limit = to<20>(to<32>(bodies[slot].floor_friction) / timing.rate),
                               .impulse = {slot}});
        }
    }
}

void BodyConstraints::Floor::apply(Velocity& velocity, Vector<20> linear, Speed spin) {
    const Speed rotary = to_mirrored<20>(spin * gyration);
    const Speed size = polar(Vector<20>{polar(linear).length, rotary}).length;
    if (size > limit) {
        const Ratio share = quotient<30>(limit, size);
        linear = {to_mirrored<20>(linear.x * share), to_mirrored<20>(linear.y * share)};
        spin = to_mirrored<20>(spin * share);
    }
    velocity.x = wrap(velocity.x + linear.x - impulse.linear.x);
    velocity.y = wrap(velocity.y + linear.y - impulse.linear.y);
    velocity.spin = wrap(velocity.spin + spin - impulse.spin);
    impulse.linear = wrap(linear);
    impulse.spin = wrap(spin);
}

void BodyConstraints::Floor::solve(Velocity& velocity) {
    apply(velocity, impulse.linear - velocity.linear(), impulse.spin - velocity.spin);
}

void BodyConstraints::warm_start(std::span<const FloorImpulse> stored, Velocity* velocities) {
    solve_locks(velocities);
    for (Floor& floor : floors_) {
        const auto found = std::ranges::lower_bound(stored, floor.impulse.body, {}, &FloorImpulse::body);
        if (floor.jointed && found != stored.end() && found->body == floor.impulse.body) {
            floor.apply(velocities[floor.body], found->linear, found->spin);
        } else {
            floor.solve(velocities[floor.body]);
        }
    }
}

void BodyConstraints::solve_locks(Velocity* velocities) const {
    for (const Lock& lock : locks_) {
        Velocity& velocity = velocities[lock.body];
        velocity.x = lock.lock_x ? Packed<20>{} : velocity.x;
        velocity.y = lock.lock_y ? Packed<20>{} : velocity.y;
    }
}

void BodyConstraints::solve(Velocity* velocities) {
    solve_locks(velocities);
    for (Floor& floor : floors_) {
        floor.solve(velocities[floor.body]);
    }
    // A stored impulse may be older than a lock.
    solve_locks(velocities);
}

void BodyConstraints::store(std::vector<FloorImpulse>& stored) const {
    stored.clear();
    for (const Floor& floor : floors_) {
        if (floor.jointed) {
            stored.push_back(floor.impulse);
        }
    }
    std::ranges::sort(stored, {}, &FloorImpulse::body);
}

}  // namespace instep::physics
