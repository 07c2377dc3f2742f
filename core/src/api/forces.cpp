// The calls of World that set and push the motion of bodies.
#include "base/checks.hpp"
#include "step/engine.hpp"
#include "world/islands.hpp"
#include "world/validation.hpp"

namespace instep {

using namespace physics;

namespace {

/// A change of velocity, m/s, and of angular velocity, rad/s; or their rates.
struct VelocityChange {
    WideVec2 linear{};
    Wide angular;
};

/// What an impulse at a point, and an angular impulse, do to a dynamic body.
VelocityChange change_from(const Model& model, const BodySlot& body, WideVec2 impulse, const Vec2* point,
                           Wide angular) {
    const MassData& mass_data = body.mass_data;
    VelocityChange delta{{impulse.x / mass_data.mass, impulse.y / mass_data.mass}, angular / mass_data.mass};
    if (point != nullptr) {
        const Vector<32> arm = to<32>(*point) - model.bodies.motion_of(body).center;
        delta.angular += to_wide(arm.x) * delta.linear.y - to_wide(arm.y) * delta.linear.x;
    }
    delta.angular = mass_data.solver_gyration > 0 ? delta.angular / mass_data.solver_gyration : 0;
    delta.linear = along_free_axes(body, delta.linear);
    return delta;
}

/// Wakes a dynamic body and hands it and its change of velocity to `apply`. A push of nothing wakes nothing.
template <class Apply>
Status push_body(Model& model, BodyId id, WideVec2 linear, const Vec2* point, Wide angular,
                 const Apply& apply) {
    if (!model.bodies.holds(id)) {
        return stale_handle(id);
    }
    if (model.bodies[id.index].is_dynamic() && model.bodies[id.index].enabled &&
        (linear != WideVec2{} || angular != 0)) {
        wake(model, id.index);
        const BodySlot& body = model.bodies[id.index];
        apply(model.bodies.awake[body.awake], change_from(model, body, linear, point, angular));
    }
    return {};
}

Status add_force(Model& model, BodyId id, WideVec2 force, const Vec2* point, Wide torque) {
    return push_body(model, id, force, point, torque, [&](AwakeBody& body, const VelocityChange& delta) {
        const auto add = [&](Packed<20>& sum, Wide rate) {
            sum = pack(sum + to_mirrored<20>(exact(rate / model.config.timing.tick_rate)));
        };
        add(body.force_dv.x, delta.linear.x);
        add(body.force_dv.y, delta.linear.y);
        add(body.torque_dw, delta.angular);
    });
}

Status add_impulse(Model& model, BodyId id, WideVec2 impulse, const Vec2* point, Wide angular) {
    return push_body(model, id, impulse, point, angular, [](AwakeBody& body, const VelocityChange& delta) {
        const auto add = [](Fixed& speed, Wide change, Fixed limit) {
            speed = clamp((speed + change).to_fixed(), -limit, limit);
        };
        add(body.motion.velocity.x, delta.linear.x, limits::max_speed);
        add(body.motion.velocity.y, delta.linear.y, limits::max_speed);
        add(body.motion.angular_velocity, delta.angular, limits::max_angular_speed);
    });
}

/// Sets one of a body's two velocities. Stopping a body that is at rest wakes nothing.
template <class Value>
Status set_speed(Model& model, BodyId id, Value Motion::*member, Value value) {
    if (!model.bodies.holds(id)) {
        return stale_handle(id);
    }
    Motion wanted;
    wanted.*member = value;
    Status status = check_velocity(model.bodies[id.index], wanted.velocity, wanted.angular_velocity);
    if (status && value != Value{}) {
        wake(model, id.index);
    }
    if (status && model.bodies.motion_of(model.bodies[id.index]).*member != value) {
        model.bodies.edit_motion(id.index).*member = value;
    }
    return status;
}

}  // namespace

Status World::set_velocity(BodyId id, Vec2 velocity) {
    return set_speed(model_of(*this), id, &Motion::velocity, velocity);
}

Status World::set_angular_velocity(BodyId id, Fixed angular_velocity) {
    return set_speed(model_of(*this), id, &Motion::angular_velocity, angular_velocity);
}

Status World::drive_to(BodyId id, Vec2 position, Fixed angle) {
    const Model& model = model_of(*this);
    if (!contains(id)) {
        return stale_handle(id);
    }
    const BodySlot& body = model.bodies[id.index];
    if (body.type != BodyType::kinematic_body) {
        return refusal({"body is ", body.is_static() ? "static" : "dynamic",
                        ", but only a kinematic one can be driven to a pose"});
    }
    if (Status status = check_range("position", position, limits::max_coordinate); !status) {
        return status;
    }
    // What is left below half a step of a `Fixed` is not made up, so that the body can come to rest.
    const std::int64_t rate = model.config.timing.tick_rate;
    const Motion& motion = model.bodies.motion_of(body);
    const Vector<32> offset = along_free_axes(body, to<32>(position) - motion.center);
    const Q<32> speed = max(abs(offset.x), abs(offset.y)) * rate;
    const Wide per_second =
        speed > to<32>(limits::max_speed) ? limits::max_speed / to_wide(speed / rate) : rate;
    const WideVec2 wanted{to_wide(offset.x) * per_second, to_wide(offset.y) * per_second};
    const Vec2 velocity =
        to_vec2(offset) == Vec2{} ? Vec2{} : to_vec2(bound(to<16>(wanted), exact(limits::max_speed)));
    const Radians turn = radians_of(turns_of(Angle::from_radians(angle) - motion.angle));
    const Fixed angular_velocity = body.fixed_rotation || to_fixed(turn) == 0
                                       ? Fixed{}
                                       : to_fixed(bound(turn * rate, to<28>(limits::max_angular_speed)));
    return first_failure({set_velocity(id, velocity), set_angular_velocity(id, angular_velocity)});
}

Status World::apply_force(BodyId id, WideVec2 force) {
    return add_force(model_of(*this), id, force, nullptr, 0);
}

Status World::apply_force(BodyId id, WideVec2 force, Vec2 point) {
    return add_force(model_of(*this), id, force, &point, 0);
}

Status World::apply_torque(BodyId id, Wide torque) {
    return add_force(model_of(*this), id, {}, nullptr, torque);
}

Status World::apply_impulse(BodyId id, WideVec2 impulse) {
    return add_impulse(model_of(*this), id, impulse, nullptr, 0);
}

Status World::apply_impulse(BodyId id, WideVec2 impulse, Vec2 point) {
    return add_impulse(model_of(*this), id, impulse, &point, 0);
}

Status World::apply_angular_impulse(BodyId id, Wide impulse) {
    return add_impulse(model_of(*this), id, {}, nullptr, impulse);
}

Wide World::kinetic_energy() const {
    Wide energy;
    for (const AwakeBody& body : model_of(*this).bodies.awake) {
        if (body.slot != none) {
            const MassData& mass_data = model_of(*this).bodies[body.slot].mass_data;
            const Wide spin = body.motion.angular_velocity;
            energy += mass_data.mass * ((dot(body.motion.velocity, body.motion.velocity) +
                                         mass_data.solver_gyration * (spin * spin)) /
                                        2);
        }
    }
    return energy;
}

}  // namespace instep
