#include "physics/chaos.hpp"

#include "support/rules.hpp"

#include <instep/core/explosion.hpp>

#include <algorithm>

// Each random draw has a statement or a list element of its own: arguments are evaluated in no fixed order.
namespace instep::test {

Fixed Chaos::spread(Fixed limit) {
    return random_.between(-limit, limit);
}

Vec2 Chaos::scatter(Fixed limit) {
    return {spread(limit), spread(limit)};
}

Fixed Chaos::magnitude(Fixed low, Fixed high) {
    return clamp(exp(random_.between(log(low) - 0.5_fx, log(high) + 0.5_fx)), low, high);
}

Geometry Chaos::geometry(BodyType type) {
    const Fixed scale = wild_ && random_.chance(0.3_fx)
                            ? magnitude(0.004_fx, type == BodyType::static_body ? 1400 : 200)
                            : magnitude(0.2_fx, 1);
    const Fixed other = max(scale * magnitude(0.05_fx, 1), 0.01_fx);
    switch (random_.below(type == BodyType::dynamic_body ? 5 : 7)) {
        case 0:
            return Circle{scale};
        case 1:
            return Box{scale * 2, other * 2};
        case 2:
            return Capsule{{-scale, 0}, {scale, 0}, other};
        case 3:
            return Polygon{{{-scale, 0}, {scale, 0}, {other, scale}}};
        case 4:
            return Box{scale, scale, other};
        case 5:
            return Segment{{-scale, 0}, {scale, other}};
        default:
            return ChainLink{{-scale, 0}, {scale, 0}, Vec2{-2 * scale, other}, Vec2{2 * scale, -other}};
    }
}

ShapeDef Chaos::shape(BodyType type) {
    return {.geometry = geometry(type),
            .offset = random_.chance(0.3_fx) ? scatter(wild_ ? magnitude(1, 200) : 1) : Vec2{},
            .angle = random_.chance(0.3_fx) ? spread(4) : 0,
            .density = wild_ ? magnitude(0.01_fx, 20000) : magnitude(0.5_fx, 5),
            .friction = magnitude(0.05_fx, wild_ ? limits::max_friction : 1),
            .restitution = random_.chance(0.3_fx) ? magnitude(0.1_fx, 1) : 0,
            .surface_speed = random_.chance(0.03_fx) ? spread(wild_ ? limits::max_speed : 2) : 0,
            .one_way = random_.chance(0.08_fx) ? Vec2{0, 1} : Vec2{},
            .sensor = random_.chance(0.1_fx),
            .filter = {random_.chance(0.1_fx) ? 2U : 1U, random_.chance(0.1_fx) ? 1U : 3U,
                       random_.chance(0.2_fx) ? 1U : 0U},
            .tag = random_.next64(),
            .stop_on_hit = rules_under_test() >= 2 && random_.chance(0.08_fx),
            .rolling_resistance = rules_under_test() >= 2 && random_.chance(0.3_fx)
                                      ? magnitude(0.01_fx, limits::max_rolling_resistance)
                                      : 0};
}

void Chaos::add_body(World& world) {
    const std::uint32_t kind = random_.below(10);
    BodyDef def{
        .type = kind < 7 ? BodyType::dynamic_body : static_cast<BodyType>(std::min(kind - 6, 2U)),
        .position = origin_ + Vec2{spread(12), 5 + spread(4)},
        .angle = spread(4),
        .linear_damping = random_.chance(0.5_fx) ? magnitude(0.5_fx, wild_ ? limits::max_damping : 4) : 0,
        .angular_damping = magnitude(0.5_fx, 8),
        .gravity_scale = random_.chance(0.1_fx) ? spread(wild_ ? limits::max_gravity_scale : 2) : 1,
        .fixed_rotation = random_.chance(0.1_fx),
        .bullet = random_.chance(0.2_fx),
        .awake = random_.chance(0.9_fx)};
    if (def.type != BodyType::static_body && def.awake && random_.chance(0.5_fx)) {
        def.velocity = scatter(magnitude(1, wild_ || def.bullet ? limits::max_speed : 10));
        def.angular_velocity =
            def.fixed_rotation ? 0 : spread(magnitude(1, wild_ ? limits::max_angular_speed : 10));
    }
    for (std::uint32_t count = random_.chance(0.7_fx) ? 1 : random_.below(4); count > 0; --count) {
        def.shapes.push_back(shape(def.type));
    }
    static_cast<void>(world.create_body(def));
}

void Chaos::add_joint(World& world, BodyId a, BodyId b) {
    const auto type = static_cast<JointType>(random_.below(6));
    const Vec2 position = world.body(b)->position;
    JointDef def{.type = type,
                 .body_a = type == JointType::target ? BodyId{} : a,
                 .body_b = b,
                 .anchor = position + scatter(wild_ ? magnitude(1, 300) : 2),
                 .collide = random_.chance(0.3_fx)};
    if (type == JointType::distance) {
        def.anchor_b = position;
    }
    const bool drives = type != JointType::weld && type != JointType::target;
    if (drives && random_.chance(0.5_fx)) {
        def.limits = JointLimits{type == JointType::distance ? 0 : -random_.unit(), 3 * random_.unit()};
    }
    if (drives && random_.chance(0.3_fx)) {
        const Fixed speed = spread(wild_ ? limits::max_speed : 3);
        const Fixed boost = wild_ ? magnitude(1, 20000) : 1;
        def.motor = Motor{speed, Wide{magnitude(1, 100)} * boost};
    }
    if (random_.chance(0.4_fx)) {
        def.spring = Spring{magnitude(0.1_fx, wild_ ? limits::max_spring_hertz : 10),
                            magnitude(0.1_fx, wild_ ? limits::max_spring_damping : 2)};
    }
    if (random_.chance(0.4_fx)) {
        def.break_force = magnitude(1, 1000);
    }
    static_cast<void>(world.create_joint(def));
}

void Chaos::change_body(World& world, BodyId body) {
    const Vec2 place = origin_ + Vec2{spread(12), 4 + spread(4)};
    const Fixed amount = magnitude(0.1_fx, wild_ ? limits::max_speed : 8);
    switch (random_.below(10)) {
        case 0:
            world.set_transform(body, place, spread(4));
            break;
        case 1:
            world.set_type(body, static_cast<BodyType>(random_.below(3)));
            break;
        case 2:
            world.set_velocity(body, scatter(amount));
            break;
        case 3:
            world.apply_force(body, scatter(amount) * 60, place);
            break;
        case 4:
            world.apply_impulse(body, scatter(amount), place);
            break;
        case 5:
            world.set_mass(body, random_.chance(0.5_fx)
                                     ? std::optional{Mass{amount, random_.unit(), scatter(wild_ ? 300 : 1)}}
                                     : std::nullopt);
            break;
        case 6:
            world.set_fixed_rotation(body, random_.chance(0.5_fx));
            break;
        case 7:
            world.set_damping(body, amount, amount);
            break;
        default:
            world.destroy_body(body);
    }
}

void Chaos::change_parts(World& world, BodyId body) {
    const std::vector<ShapeId> shapes = world.shapes(body);
    const std::vector<JointId> joints = world.joints(body);
    const ShapeId part =
        shapes.empty() ? ShapeId{} : shapes[random_.below(static_cast<std::uint32_t>(shapes.size()))];
    const JointId joint = joints.empty() ? JointId{} : joints.front();
    switch (random_.below(7)) {
        case 0:
            static_cast<void>(world.add_shape(body, shape(world.body(body)->type)));
            break;
        case 1:
            world.remove_shape(part);
            break;
        case 2:
            world.set_shape(part, shape(world.body(body)->type));
            break;
        case 3:
            world.set_motor(joint, Motor{spread(3), 50});
            break;
        case 4:
            world.set_limits(joint, std::nullopt);
            break;
        case 5:
            world.set_target(joint, origin_ + scatter(10));
            break;
        default:
            world.destroy_joint(joint);
    }
}

void Chaos::change_settings(World& world, BodyId body) {
    const BodyId level = world.bodies().front();
    const std::vector<ShapeId> tiles = world.shapes(level);
    const ShapeId tile = tiles[random_.below(std::min(14U, static_cast<std::uint32_t>(tiles.size())))];
    const std::vector<JointId> joints = world.joints(body);
    const JointId joint = joints.empty() ? JointId{} : joints.back();
    const Fixed amount = random_.between(0.1_fx, 3_fx);
    ShapeDef changed = world.shape(tile)->def;
    changed.friction = amount;
    changed.sensor = random_.chance(0.2_fx);
    switch (random_.below(12)) {
        case 0:
            world.set_gravity({amount - 1, -5 * amount});
            break;
        case 1:
            world.set_bullet(body, amount > 1);
            world.set_can_sleep(body, amount < 2);
            break;
        case 2:
            world.set_spring(joint, amount > 1 ? std::optional{Spring{amount, 1}} : std::nullopt);
            break;
        case 3:
            world.set_rest(joint, amount);
            world.set_breaking(joint, amount * 100, amount * 10);
            break;
        case 4:
            world.set_limits(joint, JointLimits{0, amount});
            world.set_motor(joint, std::nullopt);
            break;
        case 5:
            world.apply_torque(body, amount * 10);
            break;
        case 6:
            world.set_position(level, origin_ + Vec2{amount / 20, 0});
            break;
        case 7:
            world.set_shape(tile, changed);
            break;
        case 8:
            world.remove_shape(tile);
            static_cast<void>(world.add_shape(level, changed));
            break;
        case 9:
            add_joint(world, {}, body);
            break;
        default:
            world.set_velocity(body, {});
            world.set_angular_velocity(body, 0);
    }
}

void Chaos::change_options(World& world, BodyId body) {
    const std::vector<BodyId> bodies = world.bodies();
    const Vec2 position = world.body(body)->position;
    const Fixed amount = magnitude(0.1_fx, wild_ ? limits::max_floor_friction : 8);
    switch (random_.below(8)) {
        case 0:
            world.set_floor_friction(body, amount);
            break;
        case 1:
            world.set_axis_locks(body, amount > 1, random_.chance(0.4_fx));
            break;
        case 2:
            world.set_enabled(random_.chance(0.1_fx) ? bodies.front() : body, false);
            break;
        case 3:
            for (const BodyId id : bodies) {
                world.set_enabled(id, true);
            }
            break;
        case 4:
            world.drive_to(body, position + scatter(0.1_fx), amount);
            break;
        case 5:
            static_cast<void>(explode(world, {position + scatter(2), 1, amount, amount}));
            break;
        default:
            for (const Proximity& found : nearby(world, position, 1)) {
                world.set_excluded(body, found.body, random_.chance(0.6_fx));
            }
    }
}

World Chaos::begin() {
    WorldDef def;
    if (wild_) {
        def.tick_rate = static_cast<std::uint32_t>(magnitude(10, 1000).to_int());
        def.substeps = 1 + random_.below(limits::max_substeps);
        def.gravity = {spread(3), -magnitude(1, limits::max_gravity)};
    }
    World world = make_world(def);
    const BodyId level = *world.create_body({.type = BodyType::static_body, .position = origin_});
    for (int i = -14; i < 0; ++i) {
        static_cast<void>(world.add_shape(level, {.geometry = Box{1, 1}, .offset = Vec2{2 * i + 1, -1} / 2}));
    }
    static_cast<void>(world.add_chain(level, std::vector<Vec2>{{0, 0}, {3, 0}, {6, 1}, {8, -1}, {14, 2}}));
    for (const Vec2 inward : {Vec2{1, 0}, Vec2{-4, 1}, Vec2{0, 1}}) {
        static_cast<void>(world.add_shape(
            level, {.geometry = Plane{inward}, .offset = normalize(inward) * (inward.x == 0 ? -2 : -14)}));
    }
    for (int i = 0; i < 30; ++i) {
        add_body(world);
    }
    return world;
}

void Chaos::meddle(World& world) {
    // Quiet spells let bodies fall asleep.
    const Fixed eagerness = world.tick() % 150 < 70 ? 0.55_fx : 0.03_fx;
    while (random_.chance(eagerness)) {
        const std::vector<BodyId> bodies = world.bodies();
        const auto count = static_cast<std::uint32_t>(bodies.size());
        const std::uint32_t kind = random_.below(rules_under_test() >= 2 ? 16 : 12);
        if (count < 3 || kind < 2) {
            add_body(world);
            continue;
        }
        const BodyId body = bodies[1 + random_.below(count - 1)];
        if (kind < 4) {
            add_joint(world, bodies[random_.below(count)], body);
        } else if (kind < 8) {
            change_body(world, body);
        } else if (kind < 10) {
            change_parts(world, body);
        } else if (kind < 12) {
            change_settings(world, body);
        } else {
            change_options(world, body);
        }
    }
}

}  // namespace instep::test
