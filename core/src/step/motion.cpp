// The first and the last thing that a step does to each body.
#include "step/stages.hpp"
#include "world/residence.hpp"

namespace instep::physics {
namespace {

constexpr Speed top_speed = to<20>(limits::max_speed);
/// A body whose every point is slower than this is still, m/s.
constexpr Speed still_speed = to<20>(0.05_fx);
/// While some bodies are ready to sleep and others are not, groups are looked at once in this many ticks.
constexpr std::uint64_t sleep_interval = 8;

/// ω R.
Speed rim_speed(Speed angular, const Inertia& inertia) {
    return to_mirrored<20>(scaled(to<28>(angular), inertia.rim));
}

/// A speed that is known to be within its limit, as a body keeps it.
template <int Bits>
Fixed stored(Q<Bits> speed) {
    return Fixed::from_raw(wrap(to_mirrored<Fixed::fraction_bits>(speed)).raw);
}

/// What a tick's gain and damping change a speed by.
Speed change_of(Speed speed, Speed gain, Ratio keep, Speed limit) {
    const Speed gained = speed + gain;
    return bound(keep == whole_ratio ? gained : to_mirrored<20>(gained * keep), limit) - speed;
}

/// Stops a body whose origin has left the range, at the edge. Returns whether it had.
bool stop_at_edge(const Engine& engine, AwakeBody& body) {
    constexpr Q<32> edge = to<32>(limits::max_coordinate);
    constexpr Q<32> safe = edge - to<32>(limits::max_body_reach) * 2;
    Motion& motion = body.motion;
    if (max(abs(motion.center.x), abs(motion.center.y)) < safe) {
        return false;
    }
    const Vector<32> origin = engine.origin_of(engine.bodies[body.slot]);
    if (max(abs(origin.x), abs(origin.y)) <= edge) {
        return false;
    }
    motion = {motion.center + bound(origin, edge) - origin, motion.angle};
    return true;
}

bool is_still(const Motion& motion, const BodyCache& cache, const Stride& stride, const Timing& timing) {
    if (!cache.dynamic) {
        return motion.velocity == Vec2{} && motion.angular_velocity == 0;
    }
    const Speed speed = rough_length(to<20>(motion.velocity)) +
                        to<20>(abs(exact(motion.angular_velocity)) * cache.inertia.radius);
    // Being pushed out of an overlap moves a body without giving it a velocity.
    return speed < still_speed && rough_length(stride.travel) * timing.tick_rate < still_speed * 2;
}

}  // namespace

void predict(Engine& engine, std::uint32_t first) {
    Scratch& scratch = engine.scratch;
    const Timing& timing = engine.timing;
    const std::size_t count = engine.awake.size();
    scratch.poses.resize(count);
    scratch.strides.resize(count);
    scratch.initial.resize(count);
    scratch.velocities.resize(count);
    scratch.drifts.resize(count);
    const Ratio per_substep = whole_ratio / timing.substeps;
    const Q<32> turns_per_tick = to<32>(timing.turns_per_metre * timing.substeps);

    for (std::size_t place = first; place < count; ++place) {
        const AwakeBody& body = engine.awake[place];
        const BodyCache& cache = engine.cached[place];
        const Vector<20> linear = to<20>(body.motion.velocity);
        const Speed spin =
            bound(rim_speed(to<20>(body.motion.angular_velocity), cache.inertia), cache.fastest_spin);
        const Vector<20> push = cache.dynamic ? cache.gravity + body.push : Vector<20>{};
        const Speed twist = body.twist.raw != 0 && cache.inertia.agility.raw != 0
                                ? bound(rim_speed(body.twist, cache.inertia), top_speed * 2)
                                : Speed{};
        const Vector<20> change{change_of(linear.x, push.x, cache.linear_keep, top_speed),
                                change_of(linear.y, push.y, cache.linear_keep, top_speed)};
        const Speed spin_change = change_of(spin, twist, cache.angular_keep, cache.fastest_spin);

        // Each substep gets an equal part of the change, and what is left over comes first.
        const auto part = [&](Speed whole_change) {
            return wrap(to_mirrored<20>(whole_change * per_substep));
        };
        const Velocity gain{part(change.x), part(change.y), part(spin_change), {}};
        const Velocity start{wrap(linear.x + change.x - gain.x * timing.substeps),
                             wrap(linear.y + change.y - gain.y * timing.substeps),
                             wrap(spin + spin_change - gain.spin * timing.substeps),
                             {}};
        const Packed<20> limit = wrap(place == 0 ? Speed{} : top_speed);
        scratch.initial[place] = {wrap(linear.x), wrap(linear.y), wrap(spin), {}};
        scratch.velocities[place] = start;
        scratch.drifts[place] = {gain, {limit, limit, cache.fastest_spin, {}}, start, {}};

        const Stride stride{to<20>((linear + change) * timing.tick),
                            to<32>(to<20>((spin + spin_change) * cache.inertia.per_rim) * turns_per_tick)};
        scratch.strides[place] = stride;
        scratch.poses[place] = {wrap(to<20>(body.motion.center)), body.motion.angle,
                                wrap(rough_length(stride.travel) + stride.swing(cache.swing))};
    }
}

bool move_bodies(Engine& engine) {
    const Scratch& scratch = engine.scratch;
    const Timing& timing = engine.timing;
    const std::uint32_t ready = ticks_until_sleep(engine);
    const bool periodic = engine.tick % sleep_interval == 0;
    bool drowsy = false;

    for (std::uint32_t place = 1; place < engine.awake.size(); ++place) {
        AwakeBody& body = engine.awake[place];
        BodyCache& cache = engine.cached[place];
        Motion& motion = body.motion;
        const Stride stride = scratch.stops[place] < end_of_tick
                                  ? scratch.strides[place].until(scratch.stops[place])
                                  : scratch.strides[place];
        motion.center = motion.center +
                        (scratch.stops[place] < end_of_tick ? to<32>(stride.travel) : scratch.travels[place]);
        if (stride.turn.raw != 0) {
            motion.angle += angle_of(stride.turn);
            cache.rotation = Rotation::from(motion.angle);
        }
        const Velocity& velocity = scratch.velocities[place];
        motion.velocity = {stored(bound(velocity.x, top_speed)), stored(bound(velocity.y, top_speed))};
        motion.angular_velocity = stored(bound(velocity.spin, cache.fastest_spin) * cache.inertia.per_rim);
        body.push = {};
        body.twist = {};

        const bool stopped = stop_at_edge(engine, body);
        if (stopped && body.at_edge == 0) {
            engine.events.out_of_range.push_back(engine.bodies.id(body.slot));
        }
        body.at_edge = stopped ? 1 : 0;

        const bool still = cache.can_sleep && (stopped || is_still(motion, cache, stride, timing));
        drowsy = drowsy || (still && (body.still + 1 == ready || (periodic && body.still >= ready)));
        body.still = still ? std::min(body.still + 1, ready) : 0;

        const Point center = to<20>(motion.center);
        for (std::uint32_t index = cache.first_proxy; index != none;) {
            Proxy& proxy = engine.broad.proxies[index];
            proxy.tight = extent_around(center + turned<20>(cache.rotation, exact(proxy.arm)), cache.rotation,
                                        proxy.half, proxy.radius);
            if (!proxy.loose.holds(proxy.tight)) {
                engine.broad.cover(index, proxy.tight.swept(extent_margin, {}), stride.travel);
            }
            index = proxy.next;
        }
    }
    return drowsy;
}

}  // namespace instep::physics
