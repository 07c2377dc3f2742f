// The calls of Character, each handed to the rules of its world.
#include "character/controller.hpp"
#include "step/engine.hpp"

namespace instep {

using namespace physics;

Result<Character> Character::create(World& world, Vec2 position, const CharacterDef& def) {
    Character character;
    const Status status = rules_of(world).character->create(CharacterState(character), world, position, def);
    return status ? Result<Character>(character) : status.error();
}

Status Character::move(World& world, Vec2 velocity, const MoveOptions& options) {
    return rules_of(world).character->move(CharacterState(*this), world, velocity, options);
}

Status Character::teleport(World& world, Vec2 position) {
    return rules_of(world).character->teleport(CharacterState(*this), world, position);
}

Status Character::redefine(World& world, const CharacterDef& def) {
    return rules_of(world).character->redefine(CharacterState(*this), world, def);
}

}  // namespace instep
