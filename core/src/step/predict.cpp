#include "step/stages.hpp"

namespace instep::physics {
namespace {

/// ω R.
Speed rim_speed(Speed angular, const Inertia& inertia) {
    return to_mirrored<20>(scaled(to<28>(angular), inertia.rim_log2));
}

/// What a tick changes a speed by: clamp((speed + added) decay, ±limit) - speed.
Speed tick_change(Speed speed, Speed added, Ratio decay, Speed limit) {
    const Speed undamped = speed + added;
    return bound(decay == whole_ratio ? undamped : to_mirrored<20>(undamped * decay), limit) - speed;
}

void predict_bodies(const Predict& stage, Range range) {
    constexpr Speed max_speed = to<20>(limits::max_speed);
    const BodySet& bodies = stage.bodies;
    const Timing timing = stage.config.timing;
    BodyMotions& motions = stage.motions;
    const Ratio per_substep = whole_ratio / timing.substeps;
    const Q<32> turns_per_tick = to<32>(timing.turns_per_metre * timing.substeps);

    for (std::size_t index = stage.first + range.begin; index < stage.first + range.end; ++index) {
        const AwakeBody& body = bodies.awake[index];
        const BodySim& sim = bodies.sims[index];
        const Vector<20> linear = to<20>(body.motion.velocity);
        const Speed spin = bound(rim_speed(to<20>(body.motion.angular_velocity), sim.inertia), sim.max_spin);
        const Vector<20> added = sim.dynamic ? sim.gravity_dv + body.force_dv : Vector<20>{};
        const Speed added_spin = body.torque_dw.raw != 0 && sim.inertia.inv_inertia.raw != 0
                                     ? bound(rim_speed(body.torque_dw, sim.inertia), max_speed * 2)
                                     : Speed{};
        const Vector<20> change{tick_change(linear.x, added.x, sim.linear_decay, max_speed),
                                tick_change(linear.y, added.y, sim.linear_decay, max_speed)};
        const Speed spin_change = tick_change(spin, added_spin, sim.angular_decay, sim.max_spin);

        // Each substep gets an equal part of the change, and what rounding leaves over is added first.
        const auto part = [&](Speed whole_change) {
            return wrap(to_mirrored<20>(whole_change * per_substep));
        };
        const Velocity increment{part(change.x), part(change.y), part(spin_change), {}};
        const Velocity start{wrap(linear.x + change.x - increment.x * timing.substeps),
                             wrap(linear.y + change.y - increment.y * timing.substeps),
                             wrap(spin + spin_change - increment.spin * timing.substeps),
                             {}};
        const Packed<20> limit = wrap(index == 0 ? Speed{} : max_speed);
        motions.initial_velocities[index] = {wrap(linear.x), wrap(linear.y), wrap(spin), {}};
        motions.velocities[index] = start;
        motions.integrators[index] = {increment, {limit, limit, sim.max_spin, {}}, start, {}};

        const Displacement displacement{
            to<20>((linear + change) * timing.tick),
            to<32>(to<20>((spin + spin_change) * sim.inertia.inv_rim) * turns_per_tick)};
        motions.displacements[index] = displacement;
        motions.poses[index] = {
            wrap(to<20>(body.motion.center)), body.motion.angle,
            wrap(rough_length(displacement.translation) + displacement.arc_length(sim.max_extent))};
    }
}

}  // namespace

void predict(const Predict& stage) {
    BodyMotions& motions = stage.motions;
    const std::size_t count = stage.bodies.awake.size();
    motions.poses.resize(count);
    motions.displacements.resize(count);
    motions.initial_velocities.resize(count);
    motions.velocities.resize(count);
    motions.integrators.resize(count);
    stage.workers.for_each(count - stage.first, body_grain,
                           [&](Range range) { predict_bodies(stage, range); });
}

}  // namespace instep::physics
