#include "step/paths.hpp"

#include "step/rebounds.hpp"
#include "world/islands.hpp"

namespace instep::physics {
namespace {

Displacement sum_of(const Displacement& a, const Displacement& b) {
    return {a.translation + b.translation, a.turn + b.turn};
}

Displacement difference_of(const Displacement& a, const Displacement& b) {
    return {a.translation - b.translation, a.turn - b.turn};
}

/// The spin may exceed the body's own limit until the tick ends. A plank that lands on one end spins very
/// fast until the other comes down.
Velocity limited_velocity(Vector<20> linear, Speed spin) {
    constexpr Speed limit = to<20>(limits::max_speed);
    const PackedVector<20> limited = wrap(bound(linear, limit));
    return {limited.x, limited.y, wrap(bound(spin, limit)), {}};
}

}  // namespace

void Paths::begin(Model& model, BodyMotions& motions) {
    model_ = &model;
    motions_ = &motions;
    paths_.assign(model.bodies.awake.size(), {});
}

void Paths::finish() {
    for (std::uint32_t body = 1; body < paths_.size(); ++body) {
        if (const Path& path = paths_[body]; path.bends > 0) {
            motions_->displacements[body] = sum_of(path.done, path.rest);
            motions_->translations[body] = to<32>(motions_->displacements[body].translation);
        }
    }
}

std::uint32_t Paths::wake(std::uint32_t shape) {
    const std::uint32_t index = wake_owner(*model_, shape);
    const std::vector<AwakeBody>& awake = model_->bodies.awake;
    for (std::size_t woken = paths_.size(); woken < awake.size(); ++woken) {
        motions_->poses.push_back({wrap(to<20>(awake[woken].motion.center)), awake[woken].motion.angle, {}});
        motions_->initial_velocities.emplace_back();
        motions_->velocities.emplace_back();
        motions_->integrators.emplace_back();
        motions_->displacements.emplace_back();
        motions_->translations.emplace_back();
        motions_->stops.push_back(end_of_tick);
        paths_.push_back({.acceleration = Vector<20>{}});
    }
    return index;
}

Displacement Paths::done(std::uint32_t body, TickFraction time) const {
    const Path& path = paths_[body];
    if (path.bends == 0) {
        return motions_->displacements[body].until(time);
    }
    return sum_of(path.done, time == end_of_tick ? path.rest
                                                 : path.rest.until(quotient<24>(time - path.since,
                                                                                end_of_tick - path.since)));
}

Displacement Paths::rest(std::uint32_t body, TickFraction time) const {
    return difference_of(done(body, end_of_tick), done(body, time));
}

Point Paths::center(std::uint32_t body, TickFraction time) const {
    return center_at_start(body) + done(body, time).translation;
}

Point Paths::center_at_start(std::uint32_t body) const {
    return to<20>(model_->bodies.awake[body].motion.center);
}

/// Of the change that the solve made to a velocity, only what gravity and forces account for is spread over
/// the tick. Damping, friction and blows count as having come first: carried on past a bounce, they would
/// speed the body up.
Vector<20> Paths::acceleration(std::uint32_t body) {
    std::optional<Vector<20>>& known = paths_[body].acceleration;
    if (!known) {
        const Vector<20> pull = pull_on(model_->bodies, body);
        const Vector<20> unhindered =
            motions_->initial_velocities[body].linear() +
            motions_->integrators[body].increment.linear() * Q<0>{model_->config.timing.substeps};
        const auto [size, direction] = polar(pull + motions_->velocities[body].linear() - unhindered);
        known = toward(direction, min(max(along(direction, pull), Speed{}), size));
    }
    return *known;
}

/// A substep moves a body by the velocity that it ends with, so the velocity of its path is half a substep
/// ahead of the one that it keeps.
Velocity Paths::velocity(std::uint32_t body, TickFraction time) {
    const Velocity& last = motions_->velocities[body];
    const TickFraction ahead = time + end_of_tick / (2 * model_->config.timing.substeps) - end_of_tick;
    const PackedVector<20> linear = pack(last.linear() + to<20>(acceleration(body) * ahead));
    return {linear.x, linear.y, last.spin, {}};
}

SweptShape Paths::shape(std::uint32_t index, TickFraction time) const {
    SweptShape shape = SweptShape::at_rest(model_->bodies, index);
    if (const std::uint32_t body = shape.body->awake; body != 0) {
        const Displacement so_far = done(body, time);
        Sweep& sweep = shape.sweep;
        sweep.center = sweep.center + so_far.translation;
        if (so_far.turn.raw != 0) {
            sweep.angle += angle_of(so_far.turn);
            sweep.rotation = Rotation::from(sweep.angle);
        }
        sweep.displacement = difference_of(done(body, end_of_tick), so_far);
    }
    return shape;
}

SweptPair Paths::pair(std::uint32_t one, std::uint32_t other, TickFraction time) const {
    const std::uint32_t low = std::min(one, other);
    const std::uint32_t high = std::max(one, other);
    const bool in_order = model_->bodies.owner_of(low).is_dynamic();
    return {shape(in_order ? low : high, time), shape(in_order ? high : low, time)};
}

/// The solve has had whatever bears a body bear it for the whole tick. One that is lifted off falls for the
/// rest of it, or it would gain height for nothing.
void Paths::add_velocity(std::uint32_t body, TickFraction time, Vector<20> linear, Speed spin) {
    const BodySim& sim = model_->bodies.sims[body];
    linear = along_free_axes(sim, linear);
    const auto [support, up] = polar(acceleration(body) - pull_on(model_->bodies, body));
    const Vector<20> released =
        toward(up, sim.jointed ? Speed{} : min(max(along(up, linear), Speed{}), support));
    paths_[body].acceleration = acceleration(body) - released;
    Velocity& last = motions_->velocities[body];
    last =
        limited_velocity(last.linear() + linear - to<20>(released * (end_of_tick - time)), last.spin + spin);
}

void Paths::set_rest(std::uint32_t body, TickFraction time, const Displacement& rest) {
    const Displacement so_far = done(body, time);
    Path& path = paths_[body];
    path.since = time;
    path.done = so_far;
    path.rest = {along_free_axes(model_->bodies.sims[body], rest.translation), rest.turn};
    ++path.bends;
}

/// Under a steady acceleration, the velocity at the middle of the tick leads from any point of the straight
/// path to the end of the curved one. So a bounce keeps the energy wherever on that path it is found.
void Paths::bend(std::uint32_t body, TickFraction time) {
    if (paths_[body].stopped) {
        set_rest(body, time, {});
        return;
    }
    if (paths_[body].host_slot != none) {
        set_rest(body, time, follow_host(body, time));
        return;
    }
    const Timing& timing = model_->config.timing;
    const BodySim& sim = model_->bodies.sims[body];
    const Velocity mean = velocity(body, end_of_tick / 2);
    const Displacement whole_tick{
        {mean.x / timing.tick_rate, mean.y / timing.tick_rate},
        timing.turn(bound(mean.spin, sim.max_spin) * timing.substeps, sim.inertia.rim_log2)};
    set_rest(body, time, whole_tick.until(end_of_tick - time));
}

bool Paths::attached(std::uint32_t one, std::uint32_t other) const {
    const BodySet& bodies = model_->bodies;
    const auto hosts = [&](std::uint32_t host, std::uint32_t guest) {
        return paths_[bodies.owner_of(guest).awake].host_slot == bodies.shapes[host].body.index;
    };
    return hosts(one, other) || hosts(other, one);
}

bool Paths::attach(std::uint32_t body, std::uint32_t host_slot, TickFraction time) {
    const std::uint32_t host = model_->bodies[host_slot].awake;
    std::uint32_t above = host;
    while (above != 0 && above != body) {
        above = paths_[above].host;
    }
    Path& path = paths_[body];
    if (path.host_slot != none || above == body) {
        return false;
    }
    path.host_slot = host_slot;
    path.host = host;
    if (host != 0) {
        path.arm = center(body, time) - center(host, time);
        path.turn = done(body, time).turn;
        path.host_turn = done(host, time).turn;
        path.next_guest = paths_[host].first_guest;
        paths_[host].first_guest = body;
    }
    return true;
}

/// Gives a body the velocity of its host's material, and returns what takes it to its place on the host.
Displacement Paths::follow_host(std::uint32_t body, TickFraction time) {
    constexpr Turns max_turn = whole<32>(1) / 8;
    const Path& path = paths_[body];
    const BodySim& sim = model_->bodies.sims[body];
    if (path.host == 0) {
        motions_->velocities[body] = {};
        return {};
    }
    const Turns turn = done(path.host, end_of_tick).turn - path.host_turn;
    const Point arm = rotated<20>(Rotation::from(angle_of(turn)), path.arm);
    const Velocity& host = motions_->velocities[path.host];
    const Speed angular = to<20>(host.spin * model_->bodies.sims[path.host].inertia.inv_rim);
    const bool turns = sim.inertia.inv_inertia.raw != 0;
    motions_->velocities[body] =
        limited_velocity(along_free_axes(sim, host.linear() + to<20>(left_perp(arm) * angular)),
                         turns ? scaled(angular, sim.inertia.rim_log2) : Speed{});
    return {bound(center(path.host, end_of_tick) + arm - center(body, time),
                  to<20>(limits::max_speed) / model_->config.timing.tick_rate),
            turns ? bound(path.turn + turn - done(body, time).turn, max_turn) : Turns{}};
}

}  // namespace instep::physics
