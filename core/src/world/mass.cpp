#include "world/mass.hpp"

#include <bit>

namespace instep::physics {
namespace {

/// What stands in for a body with no solid shapes, or with none that weigh anything.
constexpr Fixed default_radius = 0.5_fx;
constexpr Wide default_mass = 1;
/// The rim is at least this share of the longest joint arm, which bounds a joint's coefficients.
constexpr int max_arm_in_rims = 8;

/// A value's part in an average weighted by mass. Each part is rounded alone, so their order cannot matter.
Wide weighted(Wide value, Wide part, Wide total) {
    return Wide::from_raw(detail::mul_div(value.raw(), part.raw(), total.raw()));
}

Wide shape_mass(const ShapeSlot& shape) {
    return shape.sensor ? 0 : shape.hull.area * shape.density;
}

/// m = Σ mi;  c = Σ mi ci / m;  I / m = Σ mi (Ii / mi + |ci - c|²) / m, by the parallel axis theorem.
void add_up_mass(MassData& mass_data, const BodySet& bodies, const BodySlot& body) {
    if (body.own_mass) {
        mass_data.mass = body.own_mass->mass;
        mass_data.gyration = body.own_mass->inertia / mass_data.mass;
        mass_data.center = body.own_mass->center;
        return;
    }
    Wide total;
    bodies.for_each_shape(body, [&](std::uint32_t, const ShapeSlot& shape) { total += shape_mass(shape); });
    if (total == 0) {
        mass_data.mass = default_mass;
        mass_data.gyration = default_radius * default_radius / 2;
        return;
    }
    WideVec2 center{};
    bodies.for_each_shape(body, [&](std::uint32_t, const ShapeSlot& shape) {
        const Vec2 at = shape.hull.origin + shape.hull.centroid;
        center = center +
                 WideVec2{weighted(at.x, shape_mass(shape), total), weighted(at.y, shape_mass(shape), total)};
    });
    mass_data.mass = clamp(total, limits::min_mass, limits::max_mass);
    mass_data.center = center.to_vec2();
    bodies.for_each_shape(body, [&](std::uint32_t, const ShapeSlot& shape) {
        const Vec2 away = shape.hull.origin + shape.hull.centroid - mass_data.center;
        mass_data.gyration += weighted(shape.hull.gyration + dot(away, away), shape_mass(shape), total);
    });
}

/// Picks the rim R of solver/inertia.hpp, and raises the inertia to what the solver can hold.
void fit_inertia(MassData& mass_data, const BodySlot& body) {
    Inertia& inertia = mass_data.inertia;
    const Length least = max(inertia.radius, to<20>(body.longest_arm) / max_arm_in_rims);
    inertia.rim_log2 = static_cast<int>(std::bit_width(bits_of(least.raw - 1))) - 20;
    inertia.inv_rim = pack(scaled(whole<16>(1), -inertia.rim_log2));
    const Q<32> rim_squared = scaled(whole<32>(1), 2 * inertia.rim_log2);
    const bool turns = body.is_dynamic() && !body.fixed_rotation;
    mass_data.solver_gyration =
        turns ? max(mass_data.gyration, to_wide(quotient<32>(rim_squared, max_inv_inertia))) : 0;
    inertia.inv_inertia = pack(
        turns ? min(quotient<24>(rim_squared, exact(mass_data.solver_gyration)), max_inv_inertia) : Q<24>{});
}

MassData compute_mass_data(const BodySet& bodies, const BodySlot& body) {
    MassData mass_data;
    if (body.is_static()) {
        return mass_data;
    }
    if (body.is_dynamic()) {
        add_up_mass(mass_data, bodies, body);
    }
    Fixed radius;
    Fixed thickness = limits::max_shape_reach;
    bodies.for_each_shape(body, [&](std::uint32_t, const ShapeSlot& shape) {
        radius = shape.sensor ? radius : max(radius, farthest_point(shape.hull, mass_data.center));
        thickness = min(thickness, shape.hull.thickness);
        mass_data.max_extent =
            pack(max(mass_data.max_extent,
                     max_extent_of({.hull = &shape.hull, .arm = shape.hull.origin - mass_data.center})));
    });
    mass_data.min_extent = pack(to<20>(thickness));
    mass_data.inertia.radius = pack(to<20>(radius > 0 ? radius : default_radius));
    fit_inertia(mass_data, body);
    return mass_data;
}

/// 1 / (1 + damping / tick rate): one implicit Euler step of dv/dt = -damping v.
Packed<30> decay_per_tick(Fixed damping, const Timing& timing) {
    return pack(damping == 0 ? whole_ratio
                             : quotient<30>(whole<16>(timing.tick_rate),
                                            whole<16>(timing.tick_rate) + exact(damping)));
}

void fill_body_sim(BodySim& sim, const Config& config, const BodySlot& body) {
    const Timing& timing = config.timing;
    sim.inertia = body.mass_data.inertia;
    sim.dynamic = body.is_dynamic();
    sim.lock_x = sim.dynamic && body.lock_x;
    sim.lock_y = sim.dynamic && body.lock_y;
    sim.rubs_floor = sim.dynamic && body.floor_friction > 0;
    const WideVec2 gravity =
        WideVec2(along_free_axes(body, config.settings.gravity)) * (sim.dynamic ? body.gravity_scale : 0);
    const auto per_tick = [&](Wide acceleration) {
        return pack(to_mirrored<20>(exact(acceleration / timing.tick_rate)));
    };
    sim.gravity_dv = {per_tick(gravity.x), per_tick(gravity.y)};
    sim.linear_decay = decay_per_tick(sim.dynamic ? body.linear_damping : 0, timing);
    sim.angular_decay = decay_per_tick(sim.dynamic ? body.angular_damping : 0, timing);
    // Turning does not change the outline of a wheel or a ball, so a sweep need not be able to follow it.
    const bool round = body.mass_data.max_extent.raw == 0 && body.longest_arm < limits::min_size;
    const Speed max_angular_speed = round ? to<20>(limits::max_angular_speed) : timing.max_rotation_speed;
    sim.max_spin = pack(min(to<20>(limits::max_speed), scaled(max_angular_speed, sim.inertia.rim_log2)));
    sim.can_sleep = config.settings.sleep && body.can_sleep;
    sim.max_extent = body.mass_data.max_extent;
    sim.min_extent = body.mass_data.min_extent;
    sim.bullet = body.bullet;
    sim.jointed = body.joint_count > 0;
}

}  // namespace

constinit const MassFormulas mass_formulas{.of_shape = shape_mass,
                                           .of_body = compute_mass_data,
                                           .fit_inertia = fit_inertia,
                                           .fill_sim = fill_body_sim};

}  // namespace instep::physics
