#include "world/validation.hpp"

#include "base/checks.hpp"
#include "world/mass.hpp"

namespace instep::physics {
namespace {

template <class Kind>
Error stale_handle_of(std::string_view kind, Handle<Kind> id) {
    if (!id) {
        return refusal({kind, " handle is empty"});
    }
    return refusal({kind, " ", std::to_string(id.index), " of generation ", std::to_string(id.generation),
                    " does not exist; the handle is stale"});
}

}  // namespace

Error stale_handle(BodyId id) {
    return stale_handle_of("body", id);
}

Error stale_handle(ShapeId id) {
    return stale_handle_of("shape", id);
}

Error stale_handle(JointId id) {
    return stale_handle_of("joint", id);
}

Status check_world_settings(const WorldDef& def) {
    return first_failure(
        {check_range("gravity", def.gravity, limits::max_gravity),
         check_range("tick_rate", def.tick_rate, limits::min_tick_rate, limits::max_tick_rate),
         check_range("substeps", def.substeps, 1, limits::max_substeps),
         check_range("hit_speed", def.hit_speed, Fixed::epsilon(), Fixed::max()),
         check_range("bounce_speed", def.bounce_speed, Fixed::epsilon(), Fixed::max())});
}

Result<ShapeSlot> make_shape(const ShapeDef& def) {
    const Result<Hull> hull = make_hull(def.geometry, def.offset, def.angle);
    if (!hull) {
        return hull.error();
    }
    const ShapeSlot shape{.sensor = def.sensor,
                          .stop_on_hit = def.stop_on_hit,
                          .one_way = def.one_way,
                          .hull = *hull,
                          .filter = def.filter,
                          .density = def.density,
                          .friction = def.friction,
                          .restitution = def.restitution,
                          .surface_speed = def.surface_speed,
                          .rolling_resistance = def.rolling_resistance,
                          .tag = def.tag};
    if (const Status status = check_material(shape); !status) {
        return status.error();
    }
    return shape;
}

Status check_material(const ShapeSlot& shape) {
    return first_failure(
        {check_range("density", shape.density, 0, Fixed::max()),
         check_range("friction", shape.friction, 0, limits::max_friction),
         check_range("restitution", shape.restitution, 0, 1),
         check_range("rolling_resistance", shape.rolling_resistance, 0, limits::max_rolling_resistance),
         check_range("surface_speed", shape.surface_speed, -limits::max_speed, limits::max_speed)});
}

Status check_shape_on(const ShapeSlot& shape, BodyType type) {
    if (type == BodyType::static_body) {
        return {};
    }
    if (shape.hull.form == Form::plane) {
        return Error{"plane is on a body that moves; only a static body may have one"};
    }
    if (type == BodyType::dynamic_body && shape.hull.thickness == 0) {
        return refusal({shape.hull.form == Form::link ? "chain" : "segment",
                        " is on a dynamic body, whose shapes need a thickness; use a capsule"});
    }
    return check_range("reach from the origin of a body that moves", farthest_point(shape.hull, {}), 0,
                       limits::max_body_reach);
}

Status check_anchor(std::string_view name, WideVec2 local, BodyType type) {
    const std::string subject = std::string(name).append(" from its body's origin");
    return type == BodyType::static_body
               ? check_range(subject, local, limits::max_coordinate)
               : check_range(subject, length(local.to_vec2()), 0, limits::max_body_reach);
}

Status check_totals(std::size_t shape_count, Wide mass, BodyType type) {
    if (type == BodyType::static_body) {
        return {};
    }
    const bool weighs = type == BodyType::dynamic_body && mass > 0;
    return first_failure(
        {check_range("count of shapes on a body that moves", shape_count, 0, limits::max_body_shapes),
         weighs ? check_range("mass, from density and area,", mass, limits::min_mass, limits::max_mass)
                : Status{}});
}

Status check_body_option(const Rules& rules, std::string_view name, bool used) {
    return used && !rules.body_options ? refusal({name, " needs rules 2"}) : Status{};
}

Status check_body_settings(const Rules& rules, const BodySlot& body) {
    if (body.type > BodyType::static_body) {
        return refusal(
            {"type is ", std::to_string(static_cast<int>(body.type)), ", which is no kind of body"});
    }
    return first_failure({check_range("linear_damping", body.linear_damping, 0, limits::max_damping),
                          check_range("angular_damping", body.angular_damping, 0, limits::max_damping),
                          check_range("gravity_scale", body.gravity_scale, -limits::max_gravity_scale,
                                      limits::max_gravity_scale),
                          check_range("floor_friction", body.floor_friction, 0, limits::max_floor_friction),
                          check_body_option(rules, "floor_friction", body.floor_friction != 0),
                          check_body_option(rules, "lock_x", body.lock_x),
                          check_body_option(rules, "lock_y", body.lock_y),
                          check_body_option(rules, "enabled is false, which", !body.enabled)});
}

Status check_velocity(const BodySlot& body, Vec2 velocity, Fixed angular_velocity) {
    if (body.is_static() && velocity != Vec2{}) {
        return refusal({"velocity is ", to_string(velocity), ", but the body is static"});
    }
    if (along_free_axes(body, velocity) != velocity) {
        return refusal({"velocity is ", to_string(velocity), ", but the body has ",
                        body.lock_x && velocity.x != 0 ? "lock_x" : "lock_y"});
    }
    if (angular_velocity != 0 && (body.is_static() || body.fixed_rotation)) {
        return refusal({"angular_velocity is ", to_string(angular_velocity), ", but the body ",
                        body.is_static() ? "is static" : "has fixed_rotation"});
    }
    return first_failure({check_range("velocity", velocity, limits::max_speed),
                          check_range("angular_velocity", angular_velocity, -limits::max_angular_speed,
                                      limits::max_angular_speed)});
}

Status check_mass(const Mass& mass) {
    return first_failure({check_range("mass", mass.mass, limits::min_mass, limits::max_mass),
                          check_range("inertia", mass.inertia, 0, Wide::max()),
                          check_anchor("center", mass.center, BodyType::dynamic_body)});
}

Status check_static_position(const ShapeSlot& shape, Vector<32> origin, Rotation rotation) {
    const Vector<32> center = origin + rotated<32>(rotation, exact(shape.hull.origin));
    return check_range("position of a shape's middle", {to_wide(to<16>(center.x)), to_wide(to<16>(center.y))},
                       limits::max_coordinate);
}

Status check_shapes(const Model& model, const BodySlot& body, Vector<32> origin, Rotation rotation,
                    std::span<const ShapeSlot> added, std::uint32_t replaced,
                    std::optional<Wide> known_mass) {
    const std::size_t more = added.size() - (replaced == none ? 0 : 1);
    Status status = check_range("count of shapes",
                                model.bodies.shapes.living + model.pending.removed_shapes.size() + more, 0,
                                limits::max_shapes);
    const auto shape_mass = model.config.rules->mass->of_shape;
    Wide mass;
    for (const ShapeSlot& shape : added) {
        if (shape.stop_on_hit && !model.config.rules->stop_on_hit) {
            return Error{"stop_on_hit needs rules 2"};
        }
        if (shape.rolling_resistance != 0 && !model.config.rules->rolling_resistance) {
            return Error{"rolling_resistance needs rules 2"};
        }
        if (status) {
            status = body.is_static() ? check_static_position(shape, origin, rotation)
                                      : check_shape_on(shape, body.type);
        }
        mass += shape_mass(shape);
    }
    if (!status || body.is_static()) {
        return status;
    }
    if (known_mass) {
        mass += *known_mass - (replaced == none ? 0 : shape_mass(model.bodies.shapes[replaced]));
    } else {
        model.bodies.for_each_shape(body, [&](std::uint32_t index, const ShapeSlot& shape) {
            mass += index == replaced ? 0 : shape_mass(shape);
        });
    }
    return check_totals(body.shape_count + more, body.own_mass ? 0 : mass, body.type);
}

}  // namespace instep::physics
