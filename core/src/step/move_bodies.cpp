#include "step/stages.hpp"

#include <algorithm>

namespace instep::physics {
namespace {

/// A speed that is known to be within its limit, as a body keeps it.
template <int Bits>
Fixed stored_speed(Q<Bits> speed) {
    return Fixed::from_raw(wrap(to_mirrored<Fixed::fraction_bits>(speed)).raw);
}

/// Stops a body whose origin has left the range, at the edge. Returns whether it had.
bool stop_at_edge(const BodySet& bodies, AwakeBody& body) {
    constexpr Q<32> edge = to<32>(limits::max_coordinate);
    constexpr Q<32> safe = edge - to<32>(limits::max_body_reach) * 2;
    Motion& motion = body.motion;
    if (max(abs(motion.center.x), abs(motion.center.y)) < safe) {
        return false;
    }
    const Vector<32> origin = bodies.origin_of(bodies[body.slot]);
    if (max(abs(origin.x), abs(origin.y)) <= edge) {
        return false;
    }
    motion = {motion.center + bound(origin, edge) - origin, motion.angle};
    return true;
}

bool is_still(const Config& config, const Motion& motion, const BodySim& sim,
              const Displacement& displacement) {
    if (!sim.dynamic) {
        return motion.velocity == Vec2{} && motion.angular_velocity == 0;
    }
    const Speed limit = config.tolerances().sleep_speed;
    const Speed speed = rough_length(to<20>(motion.velocity)) +
                        to<20>(abs(exact(motion.angular_velocity)) * sim.inertia.radius);
    // Being pushed out of an overlap moves a body without giving it a velocity.
    return speed < limit && rough_length(displacement.translation) * config.timing.tick_rate < limit * 2;
}

/// What moving some bodies leaves to commit.
struct Moved {
    std::vector<std::uint32_t> enlarged;
    std::vector<BodyId> out_of_range;
    bool may_sleep = false;
};

void move_proxies(const Tolerances& tolerances, const BodySim& sim, Point center, Point translation,
                  BroadPhase& broad, std::vector<std::uint32_t>& enlarged) {
    for (std::uint32_t index = sim.first_proxy; index != none;) {
        Proxy& proxy = broad.proxies[index];
        const Aabb aabb = aabb_around(center + rotated<20>(sim.rotation, exact(proxy.arm)), sim.rotation,
                                      proxy.half, proxy.radius);
        proxy.aabb = aabb;
        if (!broad.tree().aabb(index).contains(aabb) &&
            broad.stage_enlarge(index, aabb.swept(tolerances.aabb_margin, translation), translation)) {
            enlarged.push_back(index);
        }
        index = proxy.next;
    }
}

Displacement displacement_made(const BodyMotions& motions, std::size_t body) {
    return motions.stops[body] < end_of_tick ? motions.displacements[body].until(motions.stops[body])
                                             : motions.displacements[body];
}

/// A sine is a long chain of products. In a short loop of their own, several are under way at once.
void turn_bodies(const MoveBodies& stage, Range range) {
    AwakeBody* const awake = stage.bodies.awake.data();
    BodySim* const sims = stage.bodies.sims.data();
    for (std::size_t index = std::max(range.begin, 1U); index < range.end; ++index) {
        if (const Turns turn = displacement_made(stage.motions, index).turn; turn.raw != 0) {
            awake[index].motion.angle += angle_of(turn);
            sims[index].rotation = Rotation::from(awake[index].motion.angle);
        }
    }
}

void move_range(const MoveBodies& stage, Range range, Moved& moved) {
    constexpr Speed max_speed = to<20>(limits::max_speed);
    const Config& config = stage.config;
    const BodyMotions& motions = stage.motions;
    BodySet& bodies = stage.bodies;
    const std::uint32_t ready = config.ticks_until_sleep();
    const bool periodic = stage.tick % config.tolerances().island_interval == 0;
    bool may_sleep = false;

    turn_bodies(stage, range);
    moved.enlarged.clear();
    moved.out_of_range.clear();
    for (std::size_t index = std::max(range.begin, 1U); index < range.end; ++index) {
        AwakeBody& body = bodies.awake[index];
        const BodySim& sim = bodies.sims[index];
        Motion& motion = body.motion;
        const bool cut_short = motions.stops[index] < end_of_tick;
        const Displacement displacement = displacement_made(motions, index);
        motion.center =
            motion.center + (cut_short ? to<32>(displacement.translation) : motions.translations[index]);
        const Velocity& velocity = motions.velocities[index];
        motion.velocity = {stored_speed(bound(velocity.x, max_speed)),
                           stored_speed(bound(velocity.y, max_speed))};
        motion.angular_velocity = stored_speed(bound(velocity.spin, sim.max_spin) * sim.inertia.inv_rim);
        body.force_dv = {};
        body.torque_dw = {};

        const bool at_edge = stop_at_edge(bodies, body);
        if (at_edge && body.at_edge == 0) {
            moved.out_of_range.push_back(bodies.id(body.slot));
        }
        body.at_edge = at_edge ? 1 : 0;

        const bool still = sim.can_sleep && (at_edge || is_still(config, motion, sim, displacement));
        may_sleep = may_sleep ||
                    (still && (body.still_ticks + 1 == ready || (periodic && body.still_ticks >= ready)));
        body.still_ticks = still ? std::min(body.still_ticks + 1, ready) : 0;

        move_proxies(config.tolerances(), sim, to<20>(motion.center), displacement.translation, stage.broad,
                     moved.enlarged);
    }
    moved.may_sleep = may_sleep;
}

}  // namespace

bool move_bodies(const MoveBodies& stage) {
    auto& parts = stage.scratch.as<std::vector<Part<Moved>>>();
    bool may_sleep = false;
    for (const Moved& moved :
         stage.workers.for_each(stage.bodies.awake.size(), body_grain, parts,
                                [&](Range range, Moved&part) { move_range(stage, range, part); })) {
        stage.broad.commit_enlarged(moved.enlarged);
        append(stage.out_of_range, moved.out_of_range);
        may_sleep = may_sleep || moved.may_sleep;
    }
    return may_sleep;
}

}  // namespace instep::physics
