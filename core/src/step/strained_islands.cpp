#include "step/strained_islands.hpp"

#include "arithmetic/long_sum.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

namespace instep::physics {

void StrainedIslands::begin(const Context& context) {
    context_ = context;
    islands_.clear();
    members_.clear();
    tensions_.assign(context.pass.count == 0 ? 1 : context.stage->bodies.awake.size(), {});
}

/// As in the direct solver, a damper makes up what h² K has over twice the inertia.
void StrainedIslands::size_dampers() {
    dampers_.clear();
    JointPass pass = context_.pass;
    pass.velocities = tensions_.data();
    std::atomic<bool> any = false;
    context_.schedule->sweep(context_.stage->workers, pass, [&](const JointPass& part) {
        if (context_.kernels->add_tensions(part)) {
            any.store(true, std::memory_order_relaxed);
        }
    });
    if (!any) {
        return;
    }
    for (const std::uint32_t body : context_.islands->iterated_bodies()) {
        const Q<tension_bits> half{std::exchange(tensions_[body].spin, {}).raw};
        if (half > whole<tension_bits>(1)) {
            const Ratio share = reciprocal<30>(half * 2 - whole<tension_bits>(1));
            dampers_.push_back({body, share});
            context_.rotations[body].spin = {pack(to<31>(whole_ratio - share)).raw};
        }
    }
}

void StrainedIslands::damp_spins() const {
    for (const Damper& damper : dampers_) {
        Packed<20>& spin = context_.pass.velocities[damper.body].spin;
        spin = wrap(to_mirrored<20>(damper.share * spin));
    }
}

void StrainedIslands::find_driven_islands() {
    const Solve& stage = *context_.stage;
    islands_.assign(stage.bodies.awake.size(), {});
    for (const std::uint32_t joint : context_.islands->iterated_joints()) {
        const JointLink& link = context_.links[joint];
        if (link.body_a == 0 || link.body_b == 0) {
            const JointSim& sim = stage.joint_sims[joint];
            const Velocity& velocity = context_.pass.velocities[link.body_a == 0 ? sim.body_a : sim.body_b];
            if ((velocity.x.raw | velocity.y.raw | velocity.spin.raw) != 0) {
                islands_[context_.islands->root_of(std::max(link.body_a, link.body_b))].is_driven = true;
            }
        }
    }
}

/// Lists the bodies of the strained islands.
void StrainedIslands::add_members() {
    const BodySet& bodies = context_.stage->bodies;
    const auto mass_of = [&](std::uint32_t body) {
        return exact(bodies[bodies.awake[body].slot].mass_data.mass);
    };
    members_.clear();
    for (const std::uint32_t body : context_.islands->iterated_bodies()) {
        const std::uint32_t root = context_.islands->root_of(body);
        if (Island& island = islands_[root]; island.is_strained) {
            island.mass_log2 = std::max(island.mass_log2, log2_above(mass_of(body)));
            members_.push_back({body, root, {}, {}, {}});
        }
    }
    for (Member& member : members_) {
        const Packed<24> inv_inertia = bodies.sims[member.body].inertia.inv_inertia;
        member.mass = rescaled<30>(mass_of(member.body), -islands_[member.island].mass_log2);
        member.spin_mass = inv_inertia.raw != 0 ? Ratio{to<54>(member.mass).raw / inv_inertia.raw} : Ratio{};
    }
}

/// An island stays strained for the rest of the tick.
void StrainedIslands::watch() {
    constexpr Ratio strained_share = whole_ratio / 4;
    if (islands_.empty() && !dampers_.empty()) {
        find_driven_islands();
    }
    bool found = false;
    for (const Damper& damper : dampers_) {
        Island& island = islands_[context_.islands->root_of(damper.body)];
        if (damper.share <= strained_share && !island.is_strained && !island.is_driven) {
            island.is_strained = found = true;
        }
    }
    if (found) {
        add_members();
    }
    const Integrator* const integrators = context_.stage->motions.integrators.data();
    for (Member& member : members_) {
        member.change = integrators[member.body].free;
        islands_[member.island].along = islands_[member.island].square = {};
    }
}

void StrainedIslands::absorb_rebound() {
    if (members_.empty()) {
        return;
    }
    Velocity* const velocities = context_.pass.velocities;
    Integrator* const integrators = context_.stage->motions.integrators.data();
    driven_.assign(islands_.size(), {});
    JointPass pass = context_.pass;
    pass.velocities = driven_.data();
    context_.schedule->sweep(context_.stage->workers, pass, context_.kernels->apply_motors);
    for (Member& member : members_) {
        member.change = minus(minus(integrators[member.body].free, member.change), driven_[member.body]);
        const auto times_change = [&](const Velocity& velocity) {
            return (long_times(member.mass, dot(velocity.linear(), member.change.linear())) +
                    long_times(member.spin_mass, velocity.spin * member.change.spin))
                .rounded<32>();
        };
        islands_[member.island].along += times_change(velocities[member.body]);
        islands_[member.island].square += times_change(member.change);
    }
    std::uint32_t current = 0;
    Ratio share{};
    for (const Member& member : members_) {
        if (std::exchange(current, member.island) != member.island) {
            const Island& island = islands_[current];
            const Q<32> gain = min(island.along * 2 - island.square, island.square);
            share = gain.raw > 0 ? quotient<30>(gain, island.square) : Ratio{};
        }
        if (share.raw != 0) {
            const auto part = [&](Packed<20> all) { return wrap(to_mirrored<20>(all * share)); };
            const Velocity excess{part(member.change.x), part(member.change.y), part(member.change.spin), {}};
            velocities[member.body] = minus(velocities[member.body], excess);
            integrators[member.body].free = minus(integrators[member.body].free, excess);
        }
    }
}

}  // namespace instep::physics
