#include "physics_game.hpp"

namespace cross {
namespace {

using instep::Box;
using instep::JointLimits;
using instep::JointType;
using instep::Motor;
using instep::Spring;

// The scene takes the rules of the start state. Rules 1 stay unnamed, since they must be the default for
// ever.
void start_world(Physics& game, instep::WorldDef def, Vec2 origin) {
    if (game.world.settings().rules > 1) {
        def.rules = game.world.settings().rules;
    }
    game.origin = origin;
    game.world = instep::World::create(def).value();
}

// A floor and two leaning walls.
void add_trough(Physics& game, int half_width) {
    game.add({.type = BodyType::static_body,
              .shapes = {{.geometry = instep::Plane{}},
                         {.geometry = instep::Plane{{5, 1}}, .offset = {-half_width, 0}},
                         {.geometry = instep::Plane{{-5, 1}}, .offset = {half_width, 0}}}});
}

void add_hills(Physics& game, int from, int to) {
    std::vector<Vec2> points;
    for (int x = from; x <= to; ++x) {
        points.push_back({x, 0.7_fx + sin(Fixed{x}) / 2});
    }
    game.accepted(game.world.add_chain(game.add({.type = BodyType::static_body}), points));
}

void add_joint(Physics& game, instep::JointDef def) {
    def.anchor += game.origin;
    if (def.anchor_b) {
        *def.anchor_b += game.origin;
    }
    if (const auto joint = game.world.create_joint(def); game.accepted(joint)) {
        game.joints.push_back(*joint);
    }
}

// Every kind of solid shape and body setting, tumbling in a kinematic drum.
void build_drum(Physics& game) {
    instep::BodyDef drum{.type = BodyType::kinematic_body, .angular_velocity = 1};
    for (int side = 0; side < 6; ++side) {
        const auto angle = instep::Angle::from_degrees(60 * side);
        drum.shapes.push_back({.geometry = Box{1, 9},
                               .offset = rotate(instep::Rotation::from(angle), {6.5_fx, 0}),
                               .angle = angle.radians()});
    }
    game.add(drum);
    for (int i = 0; i < 64; ++i) {
        instep::BodyDef def{.position = Vec2{2 * (i % 8) - 7, 2 * (i / 8) - 7} / 2,
                            .angle = game.random.angle().radians(),
                            .velocity = game.somewhere(3),
                            .linear_damping = i % 5 == 0 ? 0.5_fx : 0_fx,
                            .angular_damping = i % 6 == 0 ? 2 : 0,
                            .gravity_scale = i % 11 == 3 ? -0.5_fx : 1_fx,
                            .fixed_rotation = i % 13 == 4,
                            .shapes = {game.any_shape(0.4_fx)}};
        if (i % 7 == 0) {
            def.shapes.push_back(game.any_shape(0.25_fx));
            def.shapes.back().offset = game.somewhere(0.5_fx);
        }
        if (i % 9 == 0) {
            def.shapes.front().filter = {.category = 2, .mask = 1};
        } else if (i % 4 == 0) {
            def.shapes.front().filter.group = 1;
        }
        game.add(def);
    }
    // So many touch this plank at once that its contacts outnumber the solver's colours.
    game.add({.position = {0, -4.6_fx}, .shapes = {{.geometry = Box{6, 0.2_fx}}}});
    for (int i = 0; i < 40; ++i) {
        game.add({.position = {0.14_fx * i - 2.8_fx, -4.44_fx},
                  .shapes = {{.geometry = instep::Circle{0.06_fx}}}});
    }
}

// A swinging chain with one link of each kind of joint in each of its modes.
void add_chain_of_joints(Physics& game, Vec2 top, int first_kind) {
    const std::vector<instep::JointDef> kinds{
        {.type = JointType::revolute},
        {.type = JointType::revolute, .limits = JointLimits{-0.5_fx, 1}, .motor = Motor{2, 5}},
        {.type = JointType::revolute, .rest = 0.3_fx, .spring = Spring{2, 0.1_fx}, .collide = true},
        {.type = JointType::distance},
        {.type = JointType::distance, .limits = JointLimits{0.2_fx, 0.9_fx}},
        {.type = JointType::distance,
         .limits = JointLimits{0.1_fx, 1},
         .motor = Motor{-0.2_fx, 20},
         .spring = Spring{3, 0.2_fx}},
        {.type = JointType::prismatic,
         .axis = Vec2{2, 1},
         .limits = JointLimits{-0.3_fx, 0.3_fx},
         .motor = Motor{1, 10}},
        {.type = JointType::prismatic, .spring = Spring{}},
        {.type = JointType::weld},
        {.type = JointType::weld, .spring = Spring{4, 0.3_fx}},
        {.type = JointType::wheel,
         .limits = JointLimits{-0.2_fx, 0.2_fx},
         .motor = Motor{-3, 2},
         .spring = Spring{}}};
    BodyId previous;
    for (int i = 0; i < 6; ++i) {
        const Vec2 anchor = top + Vec2{i, 0};
        const BodyId link =
            game.add({.position = anchor + Vec2{0.5_fx, 0}, .shapes = {game.any_shape(0.3_fx)}});
        instep::JointDef def = kinds[static_cast<std::size_t>(i == 0 ? 0 : first_kind + i) % kinds.size()];
        def.body_a = previous;
        def.body_b = link;
        def.anchor = anchor;
        if (def.type == JointType::distance) {
            def.anchor_b = anchor + Vec2{0.4_fx, 0.1_fx};
        }
        add_joint(game, def);
        previous = link;
    }
}

void build_machines(Physics& game) {
    start_world(game, {.tick_rate = 50, .substeps = 6, .bounce_speed = 0.3_fx}, {-20000, 12345.678_fx});
    add_trough(game, 16);
    add_hills(game, -16, 16);
    const BodyId car = game.add({.position = {-10, 2.5_fx}, .shapes = {{.geometry = Box{3, 0.5_fx}}}});
    const BodyId dragged = game.add({.position = {0, 3}, .shapes = {game.any_shape(0.6_fx)}});
    add_joint(game, {.type = JointType::target, .body_b = dragged, .anchor = {0.2_fx, 3}, .max_force = 300});
    for (const int x : {-11, -9}) {
        const BodyId wheel =
            game.add({.position = {x, 2}, .shapes = {{.geometry = instep::Circle{0.45_fx}, .friction = 2}}});
        add_joint(game, {.type = JointType::wheel,
                         .body_a = car,
                         .body_b = wheel,
                         .anchor = {x, 2},
                         .motor = Motor{-12, 15},
                         .spring = Spring{}});
    }
    for (int chain = 0; chain < 6; ++chain) {
        add_chain_of_joints(game, {4 * chain - 13, 7 + chain % 2}, 2 * chain);
    }
    for (int i = 0; i < 6; ++i) {
        const Vec2 hook{4 * i - 10, 4};
        const BodyId lamp =
            game.add({.position = hook + Vec2{0.5_fx, 0}, .shapes = {{.geometry = Box{1, 0.3_fx}}}});
        add_joint(game, {.type = JointType::weld,
                         .body_b = lamp,
                         .anchor = hook,
                         .break_force = 20 + 30 * i,
                         .break_torque = 10 + 10 * i});
    }
}

// Static shapes of every kind, sensors, and stacks that fall asleep and are woken.
void build_course(Physics& game) {
    add_trough(game, 20);
    add_hills(game, -20, -8);
    const BodyId fixtures =
        game.add({.type = BodyType::static_body,
                  .shapes = {{.geometry = instep::Segment{{-16, 6}, {-11, 4}}},
                             {.geometry = Box{6, 0.4_fx}, .offset = {-6, 3}, .surface_speed = -2},
                             {.geometry = Box{8, 0.2_fx}, .offset = {-10, 8}, .one_way = {0, 1}},
                             {.geometry = instep::Circle{2}, .offset = {-11, 2}, .sensor = true},
                             {.geometry = Box{3, 6}, .offset = {2, 3}, .angle = 0.3_fx, .sensor = true}}});
    const std::vector<Vec2> island{{-2, 6}, {-1, 7}, {1, 6.5_fx}, {0, 5}};
    game.accepted(game.world.add_chain(fixtures, island, true));
    game.add({.type = BodyType::kinematic_body,
              .position = {-18, 2},
              .velocity = {1, 0.2_fx},
              .shapes = {{.geometry = Box{2, 0.3_fx}}}});
    for (int i = 0; i < 20; ++i) {
        game.add({.position = {i - 18, 5 + 2 * (i % 3)},
                  .velocity = {0, 3 * (i % 4)},
                  .shapes = {game.any_shape(0.4_fx), {.geometry = instep::Circle{0.7_fx}, .sensor = true}}});
    }
    for (const Vec2 place : {Vec2{-19, 3}, Vec2{-13, 10}, Vec2{-6, 4.5_fx}, Vec2{-4, 1}}) {
        if (const auto walker = instep::Character::create(game.world, place); game.accepted(walker)) {
            game.walkers.push_back(*walker);
        }
    }
    for (int i = 0; i < 30; ++i) {
        game.add({.position = {5 + 2.5_fx * (i / 5), 0.5_fx + i % 5},
                  .can_sleep = i != 2,
                  .awake = i < 20,
                  .shapes = {{.geometry = Box{1, 1}}}});
    }
}

// The ends of the ranges of size, mass, speed and place, with deep overlaps.
void build_extremes(Physics& game) {
    start_world(game, {.gravity = {3, -30}, .tick_rate = 30, .substeps = 2, .sleep = false}, {29800, -29000});
    add_trough(game, 60);
    for (int i = 0; i < 40; ++i) {
        const Fixed size = 0.05_fx * (1 << (i % 9));
        instep::BodyDef def{.position = game.somewhere(30) + Vec2{0, 45},
                            .velocity = game.somewhere(i % 4 == 0 ? 390 : 20),
                            .angular_velocity = game.random.between(-20, 20),
                            .bullet = i % 8 == 0,
                            .shapes = {game.any_shape(size)}};
        def.shapes.front().density = i % 3 == 0 ? 2000_fx : 0.2_fx;
        game.add(def);
    }
    game.add(
        {.position = {150, 700}, .velocity = {100, 0}, .gravity_scale = 0, .shapes = {game.any_shape(1)}});
}

void edit_body(Physics& game, BodyId body) {
    instep::World& world = game.world;
    const instep::BodyState state = *world.body(body);
    const Wide mass = world.mass(body)->mass;
    const Vec2 shift = game.somewhere(0.5_fx);
    const instep::ShapeDef shape = game.any_shape(0.3_fx);
    const std::vector<instep::ShapeId> shapes = world.shapes(body);
    switch (game.random.below(10)) {
        case 0:
            game.accepted(world.destroy_body(body));
            std::erase(game.movers, body);
            game.add({.position = state.position - game.origin, .shapes = {shape}});
            break;
        case 1:
            game.accepted(world.set_transform(body, state.position + shift, shift.x * 6));
            break;
        case 2:
            game.accepted(world.set_type(
                body, state.type == BodyType::dynamic_body ? BodyType::static_body : BodyType::dynamic_body));
            break;
        case 3:
            game.accepted(world.set_mass(body, instep::Mass{2, 0.3_wide, shift / 4}));
            break;
        case 4:
            game.accepted(world.set_shape(shapes.front(), shape));
            break;
        case 5:
            game.accepted(world.add_shape(body, shape));
            game.accepted(world.remove_shape(shapes.front()));
            break;
        case 6:
            game.accepted(world.apply_impulse(body, shift * 10 * mass, state.center + perpendicular(shift)));
            break;
        case 7:
            game.accepted(world.apply_force(body, shift * 300 * mass, state.position));
            game.accepted(world.apply_torque(body, mass * 20));
            break;
        case 8:
            game.accepted(world.apply_angular_impulse(body, mass));
            game.accepted(world.set_damping(body, 0.3_fx, 1));
            break;
        default:
            game.accepted(world.set_fixed_rotation(body, !state.fixed_rotation));
    }
}

void edit_joint(Physics& game, instep::JointId joint) {
    const instep::JointState state = *game.world.joint(joint);
    if (state.motor) {
        game.accepted(game.world.set_motor(joint, Motor{-state.motor->speed, state.motor->max_force}));
    } else if (state.spring) {
        game.accepted(game.world.set_spring(joint, Spring{state.spring->hertz + 1, game.random.unit()}));
    } else if (state.type == JointType::revolute) {
        game.accepted(game.world.set_limits(joint, JointLimits{-2, 2}));
    } else if (state.type == JointType::distance) {
        game.accepted(game.world.destroy_joint(joint));
    }
}

}  // namespace

void build_scene(Physics& game) {
    constexpr std::array builders{build_drum, build_machines, build_course, build_extremes};
    builders[static_cast<std::size_t>(game.scene)](game);
}

void meddle(Physics& game, std::uint32_t tick) {
    using Scene = Physics::Scene;
    if (game.scene == Scene::machines && tick % 20 == 0) {
        game.accepted(
            game.world.set_target(game.joints.front(), game.origin + game.somewhere(4) + Vec2{0, 5}));
        edit_joint(game, game.joints[game.random.below(static_cast<std::uint32_t>(game.joints.size()))]);
    }
    if (game.scene != Scene::machines && tick % (game.scene == Scene::drum ? 5 : 15) == 0) {
        edit_body(game,
                  game.movers[2 + game.random.below(static_cast<std::uint32_t>(game.movers.size()) - 2)]);
    }
    if (game.scene == Scene::course && tick > 100 && tick % 45 == 0) {
        game.add({.position = {2, 3},
                  .velocity = {game.random.between(60, 350), game.random.between(-20, 20)},
                  .bullet = tick % 2 == 0,
                  .shapes = {game.any_shape(0.1_fx)}});
    }
    if (tick == 330) {
        game.accepted(game.world.set_gravity({-2, -7}));
    }
}

}  // namespace cross
