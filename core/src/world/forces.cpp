// The calls of World that set and push the motion of bodies.
#include "world/build.hpp"
#include "world/residence.hpp"

namespace instep {

using namespace physics;

namespace {

/// A change of velocity, m/s, and of angular velocity, rad/s; or their rates.
struct Kick {
    WideVec2 linear{};
    Wide angular;
};

/// What an impulse at a point, and an angular impulse, do to a dynamic body.
Kick kick_of(const Engine& engine, const BodySlot& body, WideVec2 impulse, const Vec2* point, Wide angular) {
    const Build& build = body.build;
    Kick kick{{impulse.x / build.mass, impulse.y / build.mass}, angular / build.mass};
    if (point != nullptr) {
        const Vector<32> arm = to<32>(*point) - engine.motion_of(body).center;
        kick.angular += to_wide(arm.x) * kick.linear.y - to_wide(arm.y) * kick.linear.x;
    }
    kick.angular = build.turning > 0 ? kick.angular / build.turning : 0;
    return kick;
}

/// Wakes a dynamic body and hands it and its kick to `apply`. A push of nothing wakes nothing.
template <class Apply>
Status push_body(Engine& engine, BodyId id, WideVec2 linear, const Vec2* point, Wide angular,
                 const Apply& apply) {
    if (!engine.bodies.holds(id)) {
        return stale(id);
    }
    if (engine.bodies[id.index].is_dynamic() && (linear != WideVec2{} || angular != 0)) {
        wake(engine, id.index);
        const BodySlot& body = engine.bodies[id.index];
        apply(engine.awake[body.awake], kick_of(engine, body, linear, point, angular));
    }
    return {};
}

Status add_force(Engine& engine, BodyId id, WideVec2 force, const Vec2* point, Wide torque) {
    return push_body(engine, id, force, point, torque, [&](AwakeBody& body, const Kick& kick) {
        const auto add = [&](Packed<20>& sum, Wide rate) {
            sum = pack(sum + to_mirrored<20>(exact(rate / engine.timing.tick_rate)));
        };
        add(body.push.x, kick.linear.x);
        add(body.push.y, kick.linear.y);
        add(body.twist, kick.angular);
    });
}

Status add_impulse(Engine& engine, BodyId id, WideVec2 impulse, const Vec2* point, Wide angular) {
    return push_body(engine, id, impulse, point, angular, [](AwakeBody& body, const Kick& kick) {
        const auto add = [](Fixed& speed, Wide change, Fixed limit) {
            speed = clamp((speed + change).to_fixed(), -limit, limit);
        };
        add(body.motion.velocity.x, kick.linear.x, limits::max_speed);
        add(body.motion.velocity.y, kick.linear.y, limits::max_speed);
        add(body.motion.angular_velocity, kick.angular, limits::max_angular_speed);
    });
}

/// Sets one of a body's two velocities. Stopping a body that is at rest wakes nothing.
template <class Value>
Status set_speed(Engine& engine, BodyId id, Value Motion::*member, Value value) {
    if (!engine.bodies.holds(id)) {
        return stale(id);
    }
    Motion wanted;
    wanted.*member = value;
    Status sound = check_velocity(engine.bodies[id.index], wanted.velocity, wanted.angular_velocity);
    if (sound && value != Value{}) {
        wake(engine, id.index);
    }
    if (sound) {
        engine.awake[engine.bodies[id.index].awake].motion.*member = value;
    }
    return sound;
}

}  // namespace

Status World::set_velocity(BodyId id, Vec2 velocity) {
    return set_speed(*engine_, id, &Motion::velocity, velocity);
}

Status World::set_angular_velocity(BodyId id, Fixed angular_velocity) {
    return set_speed(*engine_, id, &Motion::angular_velocity, angular_velocity);
}

Status World::apply_force(BodyId id, WideVec2 force) {
    return add_force(*engine_, id, force, nullptr, 0);
}

Status World::apply_force(BodyId id, WideVec2 force, Vec2 point) {
    return add_force(*engine_, id, force, &point, 0);
}

Status World::apply_torque(BodyId id, Wide torque) {
    return add_force(*engine_, id, {}, nullptr, torque);
}

Status World::apply_impulse(BodyId id, WideVec2 impulse) {
    return add_impulse(*engine_, id, impulse, nullptr, 0);
}

Status World::apply_impulse(BodyId id, WideVec2 impulse, Vec2 point) {
    return add_impulse(*engine_, id, impulse, &point, 0);
}

Status World::apply_angular_impulse(BodyId id, Wide impulse) {
    return add_impulse(*engine_, id, {}, nullptr, impulse);
}

Wide World::kinetic_energy() const {
    Wide energy;
    for (const AwakeBody& body : engine_->awake) {
        if (body.slot != none) {
            const Build& build = engine_->bodies[body.slot].build;
            const Wide spin = body.motion.angular_velocity;
            energy += build.mass *
                      ((dot(body.motion.velocity, body.motion.velocity) + build.turning * (spin * spin)) / 2);
        }
    }
    return energy;
}

}  // namespace instep
