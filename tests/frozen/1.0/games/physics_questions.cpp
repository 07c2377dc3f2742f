#include <instep/core/queries.hpp>

#include "physics_game.hpp"

namespace cross {
namespace {

void note(Physics& game, Vec2 v) {
    game.answers.insert(game.answers.end(), {v.x, v.y});
}

// What the world works out on request, and so is not in its own hash.
void read_state(Physics& game) {
    const instep::World& world = game.world;
    const BodyId body = game.movers[game.random.below(static_cast<std::uint32_t>(game.movers.size()))];
    const instep::BodyState state = *world.body(body);
    const instep::Mass mass = *world.mass(body);
    game.answers.insert(game.answers.end(), {world.kinetic_energy(), state.angle, mass.mass, mass.inertia});
    note(game, state.position);
    note(game, world.shape(world.shapes(body).front())->bounds.lower);
    for (const instep::Contact& contact : world.contacts(body)) {
        game.answers.insert(game.answers.end(), {contact.normal_impulse, contact.friction_impulse,
                                                 contact.points[0].penetration});
        note(game, contact.normal);
        note(game, contact.points[0].position);
    }
    for (const instep::JointId id : world.joints(body)) {
        const instep::JointState joint = *world.joint(id);
        game.answers.insert(game.answers.end(),
                            {joint.coordinate, joint.force.x, joint.force.y, joint.torque});
        note(game, joint.anchor_b);
    }
}

void note(Physics& game, const instep::CastHit& hit) {
    ++game.tally["query hit"];
    game.answers.insert(game.answers.end(), {hit.shape.index, hit.distance, hit.fraction});
    note(game, hit.point);
    note(game, hit.normal);
}

void note(Physics& game, const instep::Proximity& found) {
    game.answers.insert(game.answers.end(), {found.shape.index, found.distance});
    note(game, found.point);
    note(game, found.normal);
}

void note(Physics& game, instep::ShapeId shape) {
    game.answers.emplace_back(shape.index);
}

template <class T>
void note(Physics& game, const std::optional<T>& answer) {
    if (answer) {
        note(game, *answer);
    }
}

template <class T>
void note(Physics& game, const std::vector<T>& answers) {
    for (const T& answer : answers) {
        note(game, answer);
    }
}

template <class T>
void note(Physics& game, const instep::Result<T>& answer) {
    if (game.accepted(answer)) {
        note(game, *answer);
    }
}

void query(Physics& game) {
    const instep::World& world = game.world;
    const Vec2 from = game.origin + game.somewhere(12);
    const Vec2 to = game.origin + game.somewhere(12);
    const instep::QueryFilter filter{.sensors = game.random.chance(0.5_fx),
                                     .two_sided = game.random.chance(0.5_fx)};
    const instep::Probe probe{game.any_shape(0.6_fx).geometry, from, game.random.angle().radians()};
    note(game, cast_ray(world, from, to, filter));
    note(game, cast_ray_all(world, to, from, filter));
    note(game, cast_shape(world, probe, to, filter));
    note(game, cast_shape_all(world, probe, to, filter));
    note(game, overlap_point(world, from, filter));
    note(game, overlap_box(world, {to, to + Vec2{2, 1}}, filter));
    note(game, overlap_shape(world, probe, filter));
    note(game, nearest(world, to, 50, filter));
    note(game, nearby(world, probe, 1, filter));

    std::vector<Vec2> cloud(7);
    for (Vec2& point : cloud) {
        point = game.somewhere(5);
    }
    note(game, instep::convex_hull(cloud)->corners);
}

}  // namespace

void ask_questions(Physics& game) {
    game.answers.clear();
    read_state(game);
    query(game);
}

}  // namespace cross
