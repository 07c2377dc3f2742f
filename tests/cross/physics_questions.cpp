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

}  // namespace

void ask_questions(Physics& game) {
    game.answers.clear();
    read_state(game);
}

}  // namespace cross
