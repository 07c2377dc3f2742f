#pragma once

#include "character/controller.hpp"

namespace instep::physics::character {

/// One tick of a character. Its body must exist, and its definition, position and the velocity be in range.
Status move_one_tick(const CharacterState& self, World& world, Vec2 velocity, const MoveOptions& options);

}  // namespace instep::physics::character
