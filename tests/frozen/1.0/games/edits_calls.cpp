// The calls of the game of edits that change a world.
#include <array>

#include "edits_game.hpp"

namespace cross {
namespace {

using instep::JointType;

std::optional<instep::JointLimits> any_limits(Edits& game, JointType type) {
    if (game.one_in(2)) {
        return {};
    }
    const Fixed lower = type == JointType::distance ? game.mostly(0, 2) : game.mostly(-2, 0.3_fx);
    return instep::JointLimits{lower, lower + (game.one_in(8) ? Fixed{} : game.mostly(0, 2.5_fx))};
}

std::optional<instep::Motor> any_motor(Edits& game) {
    return game.one_in(2) ? std::nullopt
                          : std::optional(instep::Motor{game.mostly(-6, 6), game.mostly(0, 60)});
}

std::optional<instep::Spring> any_spring(Edits& game) {
    return game.one_in(2) ? std::nullopt
                          : std::optional(instep::Spring{game.mostly(0.2_fx, 40), game.mostly(0, 2)});
}

std::optional<Wide> any_strength(Edits& game) {
    return game.one_in(4) ? std::optional<Wide>(game.mostly(1, 400)) : std::nullopt;
}

Vec2 place_of(Edits& game, BodyId body) {
    const auto state = game.world.body(body);
    return state ? state->position : game.origin;
}

void edit_motion(Edits& game, BodyId body) {
    instep::World& world = game.world;
    const auto mass = world.mass(body);
    const Wide weight = mass ? mass->mass : Wide{1};
    const Vec2 push{game.mostly(-6, 6), game.mostly(-6, 6)};
    const Vec2 near = place_of(game, body) + game.around(0.5_fx);
    const Vec2 goal = game.one_in(15) ? game.around(32000) : game.one_in(2) ? near : game.place();
    switch (game.random.below(11)) {
        case 0:
            game.note("set_position", world.set_position(body, goal));
            break;
        case 1:
            game.note("set_transform", world.set_transform(body, goal, push.x));
            break;
        case 2:
            game.note("set_velocity", world.set_velocity(body, push * (game.one_in(4) ? 50 : 1)));
            break;
        case 3:
            game.note("set_angular_velocity", world.set_angular_velocity(body, push.x * push.y));
            break;
        case 4:
            game.note("apply_force", world.apply_force(body, push * 30 * weight));
            break;
        case 5:
            game.note("apply_force at", world.apply_force(body, push * 30 * weight, near));
            break;
        case 6:
            game.note("apply_torque", world.apply_torque(body, weight * push.x * 10));
            break;
        case 7:
            game.note("apply_impulse", world.apply_impulse(body, push * weight));
            break;
        case 8:
            game.note("apply_impulse at", world.apply_impulse(body, push * weight, near));
            break;
        case 9:
            game.note("apply_angular_impulse", world.apply_angular_impulse(body, weight * push.x));
            break;
        default:
            game.note("wake", world.wake(body));
    }
}

void edit_properties(Edits& game, BodyId body) {
    instep::World& world = game.world;
    const Vec2 numbers{game.mostly(0, 3), game.mostly(0, 3)};
    const bool flag = game.one_in(2);
    switch (game.random.below(10)) {
        case 0:
        case 1:
            game.note("set_type", world.set_type(body, flag ? BodyType::dynamic_body
                                                            : static_cast<BodyType>(game.random.below(3))));
            break;
        case 2:
            game.note("set_damping", world.set_damping(body, numbers.x, numbers.y));
            break;
        case 3:
            game.note("set_gravity_scale", world.set_gravity_scale(body, numbers.x - 0.5_fx));
            break;
        case 4:
            game.note("set_fixed_rotation", world.set_fixed_rotation(body, flag));
            break;
        case 5:
            game.note("set_bullet", world.set_bullet(body, flag));
            break;
        case 6:
            game.note("set_can_sleep", world.set_can_sleep(body, flag));
            break;
        case 7:
            game.note("set_tag", world.set_tag(body, game.random.next64()));
            break;
        case 8:
            game.note("set_mass", world.set_mass(body, instep::Mass{numbers.x * numbers.x, numbers.y / 4,
                                                                    game.around(0.3_fx)}));
            break;
        default:
            game.note("set_mass", world.set_mass(body, std::nullopt));
    }
}

void add_any_chain(Edits& game, BodyId body) {
    std::vector<Vec2> points(1 + game.random.below(6));
    instep::Angle heading;
    for (Vec2& point : points) {
        heading = instep::Angle::from_degrees(heading.degrees() - game.random.between(20, 70));
        point = rotate(instep::Rotation::from(heading), {game.mostly(0.5_fx, 2), 0});
    }
    const bool loop = game.one_in(2);
    game.note("add_chain", game.world.add_chain(body, points, loop, game.any_shape_def(false)));
}

void edit_shapes(Edits& game) {
    instep::World& world = game.world;
    const BodyId body = game.any_body();
    const ShapeId shape = game.any_shape();
    instep::ShapeDef def = game.any_shape_def(game.one_in(4));
    switch (game.random.below(7)) {
        case 0:
        case 1:
            game.note("add_shape", world.add_shape(body, def));
            break;
        case 2:
            add_any_chain(game, body);
            break;
        case 3:
            game.stale_shape =
                game.note("remove_shape", world.remove_shape(shape)) ? shape : game.stale_shape;
            break;
        case 4:
            game.note("set_shape", world.set_shape(shape, def));
            break;
        default:
            // The same outline in another material.
            if (const auto old = world.shape(shape)) {
                def.geometry = old->def.geometry;
                def.offset = old->def.offset;
                def.angle = 0;
            }
            game.note("set_shape", world.set_shape(shape, def));
    }
}

void edit_joints(Edits& game) {
    instep::World& world = game.world;
    const JointId joint = game.any_joint();
    const auto state = world.joint(joint);
    const JointType type = state ? state->type : JointType::revolute;
    if (type == JointType::target || game.one_in(20)) {
        game.note("set_target", world.set_target(joint, game.place()));
    }
    switch (game.random.below(7)) {
        case 0:
            game.stale_joint =
                game.note("destroy_joint", world.destroy_joint(joint)) ? joint : game.stale_joint;
            break;
        case 1:
            game.note("set_limits", world.set_limits(joint, any_limits(game, type)));
            break;
        case 2:
            game.note("set_motor", world.set_motor(joint, any_motor(game)));
            break;
        case 3:
            game.note("set_spring", world.set_spring(joint, any_spring(game)));
            break;
        case 4:
            game.note("set_rest", world.set_rest(joint, game.mostly(-0.5_fx, 2)));
            break;
        case 5: {
            const std::optional<Wide> force = any_strength(game);
            game.note("set_breaking", world.set_breaking(joint, force, any_strength(game)));
            break;
        }
        default:
            game.note("wake", world.wake(state ? state->body_b : BodyId{}));
    }
}

// To the world, to any body, or to one that is near.
void join_some(Edits& game) {
    const BodyId b = game.any_body();
    BodyId a = game.one_in(2) ? BodyId{} : game.any_body();
    if (const auto near = nearest(game.world, place_of(game, b), 3, {.ignore = b}); near && !game.one_in(3)) {
        a = near->body;
    }
    game.add_any_joint(a, b);
}

void destroy_some(Edits& game) {
    game.note("destroy_body", game.world.destroy_body(game.any_body()));
    if (game.one_in(4)) {
        std::erase_if(game.bodies, [&](BodyId body) { return !game.world.contains(body); });
    }
}

}  // namespace

void Edits::add_any_joint(BodyId a, BodyId b) {
    constexpr std::array names{"distance joint", "revolute joint", "prismatic joint",
                               "weld joint",     "wheel joint",    "target joint"};
    const std::uint32_t kind = random.below(6);
    const auto type = static_cast<JointType>(kind);
    // Now and then a joint gets a member that its type has no use for.
    const auto takes = [&](bool rightly) { return rightly || one_in(40); };
    const bool target = type == JointType::target;
    const bool driven = !target && type != JointType::weld;
    instep::JointDef def{.type = type,
                         .body_a = takes(!target) ? a : BodyId{},
                         .body_b = b,
                         .anchor = place_of(*this, b) + (one_in(3) ? Vec2{} : around(0.6_fx)),
                         .limits = takes(driven) ? any_limits(*this, type) : std::nullopt,
                         .motor = takes(driven) ? any_motor(*this) : std::nullopt,
                         .spring = any_spring(*this),
                         .break_force = any_strength(*this),
                         .break_torque = any_strength(*this),
                         .collide = one_in(3),
                         .tag = random.next64()};
    if (one_in(12) != (type == JointType::distance)) {
        def.anchor_b = def.anchor;
        def.anchor += around(type == JointType::distance ? 2_fx : 0.3_fx);
    }
    if (takes(type == JointType::prismatic || type == JointType::wheel) && one_in(2)) {
        def.axis = around(2);
    }
    if (takes(driven) && one_in(4)) {
        def.rest = mostly(0, 1.5_fx);
    }
    if (takes(target) && one_in(2)) {
        def.max_force = mostly(0, 300);
    }
    note(names[kind], world.create_joint(def));
}

void Edits::edit() {
    const std::uint32_t choice = random.below(200);
    if (choice < 50) {
        edit_motion(*this, any_body());
    } else if (choice < 85) {
        edit_properties(*this, any_body());
    } else if (choice < 115) {
        edit_shapes(*this);
    } else if (choice < 145) {
        edit_joints(*this);
    } else if (choice < 163) {
        join_some(*this);
    } else if (choice < 183) {
        add_any_body();
    } else if (choice < 199) {
        destroy_some(*this);
    } else {
        note("set_gravity",
             world.set_gravity({within(2), one_in(5) ? -1001_fx : -random.between(3_fx, 20_fx)}));
    }
}

}  // namespace cross
