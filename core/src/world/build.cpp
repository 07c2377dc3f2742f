#include "world/build.hpp"

#include "geometry/checks.hpp"

#include <bit>
#include <span>

namespace instep::physics {
namespace {

/// What stands in for a body with no solid shapes, or with none that weigh anything.
constexpr Fixed default_radius = 0.5_fx;
constexpr Wide default_mass = 1;
/// The rim is at least this share of the longest joint arm, which bounds a joint's coefficients.
constexpr int arm_in_rims = 8;

/// A value's part in an average weighted by mass. Each part is rounded alone, so their order is nothing.
Wide weighted(Wide value, Wide part, Wide total) {
    return Wide::from_raw(detail::mul_div(value.raw(), part.raw(), total.raw()));
}

void weigh(Build& build, const Engine& engine, const BodySlot& body) {
    if (body.own_mass) {
        build.mass = body.own_mass->mass;
        build.gyration = body.own_mass->inertia / build.mass;
        build.center = body.own_mass->center;
        return;
    }
    Wide total;
    engine.for_each_shape(body, [&](std::uint32_t, const ShapeSlot& shape) { total += mass_of(shape); });
    if (total == 0) {
        build.mass = default_mass;
        build.gyration = default_radius * default_radius / 2;
        return;
    }
    WideVec2 center{};
    engine.for_each_shape(body, [&](std::uint32_t, const ShapeSlot& shape) {
        const Vec2 at = shape.hull.origin + shape.hull.centroid;
        center =
            center + WideVec2{weighted(at.x, mass_of(shape), total), weighted(at.y, mass_of(shape), total)};
    });
    build.mass = clamp(total, limits::min_mass, limits::max_mass);
    build.center = center.to_vec2();
    engine.for_each_shape(body, [&](std::uint32_t, const ShapeSlot& shape) {
        const Vec2 away = shape.hull.origin + shape.hull.centroid - build.center;
        build.gyration += weighted(shape.hull.gyration + dot(away, away), mass_of(shape), total);
    });
}

Fixed farthest_point(const Hull& hull, Vec2 from) {
    Fixed farthest;
    for (const Vec2 vertex : std::span(hull.vertices).first(hull.count)) {
        farthest = max(farthest, length(hull.origin + vertex - from));
    }
    return farthest + hull.radius;
}

}  // namespace

Wide mass_of(const ShapeSlot& shape) {
    return shape.sensor ? 0 : shape.hull.area * shape.density;
}

Build build_of(const Engine& engine, const BodySlot& body) {
    Build build;
    if (body.is_static()) {
        return build;
    }
    if (body.is_dynamic()) {
        weigh(build, engine, body);
    }
    Fixed radius;
    Fixed thickness = limits::max_shape_reach;
    engine.for_each_shape(body, [&](std::uint32_t, const ShapeSlot& shape) {
        radius = shape.sensor ? radius : max(radius, farthest_point(shape.hull, build.center));
        thickness = min(thickness, shape.hull.thickness);
        build.swing =
            pack(max(build.swing, swing_of({.hull = &shape.hull, .arm = shape.hull.origin - build.center})));
    });
    build.thickness = pack(to<20>(thickness));
    build.inertia.radius = pack(to<20>(radius > 0 ? radius : default_radius));
    fit_rim(build, body);
    return build;
}

void fit_rim(Build& build, const BodySlot& body) {
    Inertia& inertia = build.inertia;
    const Length least = max(inertia.radius, to<20>(body.longest_arm) / arm_in_rims);
    inertia.rim = static_cast<int>(std::bit_width(bits_of(least.raw - 1))) - 20;
    inertia.per_rim = pack(scaled(whole<16>(1), -inertia.rim));
    const Q<32> rim_squared = scaled(whole<32>(1), 2 * inertia.rim);
    const bool turns = body.is_dynamic() && !body.fixed_rotation;
    build.turning = turns ? max(build.gyration, to_wide(quotient<32>(rim_squared, max_agility))) : 0;
    inertia.agility =
        pack(turns ? min(quotient<24>(rim_squared, exact(build.turning)), max_agility) : Q<24>{});
}

Result<ShapeSlot> make_shape(const ShapeDef& def) {
    const Result<Hull> hull = make_hull(def.geometry, def.offset, def.angle);
    if (!hull) {
        return hull.error();
    }
    const ShapeSlot shape{.sensor = def.sensor,
                          .one_way = def.one_way,
                          .hull = *hull,
                          .filter = def.filter,
                          .density = def.density,
                          .friction = def.friction,
                          .restitution = def.restitution,
                          .surface_speed = def.surface_speed,
                          .tag = def.tag};
    if (const Status sound = check_material(shape); !sound) {
        return sound.error();
    }
    return shape;
}

Status check_material(const ShapeSlot& shape) {
    return first_failure(
        {check_range("density", shape.density, 0, Fixed::max()),
         check_range("friction", shape.friction, 0, limits::max_friction),
         check_range("restitution", shape.restitution, 0, 1),
         check_range("surface_speed", shape.surface_speed, -limits::max_speed, limits::max_speed)});
}

Status check_fit(const ShapeSlot& shape, BodyType type) {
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

Status check_load(std::size_t shape_count, Wide mass, BodyType type) {
    if (type == BodyType::static_body) {
        return {};
    }
    const bool weighs = type == BodyType::dynamic_body && mass > 0;
    return first_failure(
        {check_range("count of shapes on a body that moves", shape_count, 0, limits::max_body_shapes),
         weighs ? check_range("mass, from density and area,", mass, limits::min_mass, limits::max_mass)
                : Status{}});
}

Status check_traits(const BodySlot& body) {
    if (body.type > BodyType::static_body) {
        return refusal(
            {"type is ", std::to_string(static_cast<int>(body.type)), ", which is no kind of body"});
    }
    return first_failure({check_range("linear_damping", body.linear_damping, 0, limits::max_damping),
                          check_range("angular_damping", body.angular_damping, 0, limits::max_damping),
                          check_range("gravity_scale", body.gravity_scale, -limits::max_gravity_scale,
                                      limits::max_gravity_scale)});
}

Status check_velocity(const BodySlot& body, Vec2 velocity, Fixed angular_velocity) {
    if (body.is_static() && velocity != Vec2{}) {
        return refusal({"velocity is ", to_string(velocity), ", but the body is static"});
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

}  // namespace instep::physics
