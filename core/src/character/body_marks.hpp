#pragma once

#include <instep/core/world.hpp>

// What a world knows of the characters in it. Each call needs a body or shape that exists.
namespace instep::physics::character {

void mark_as_character(World& world, BodyId body);

/// Whether a body is that of a kinematic character. Its velocity then foretells nothing, since the character
/// may be yet to move in this tick.
bool is_kinematic_character(const World& world, BodyId body);

/// Parts of what `World::body` and `World::shape` give, far more quickly.
BodyType type_of(const World& world, BodyId body);
bool is_one_way(const World& world, ShapeId shape);
Fixed surface_speed_of(const World& world, ShapeId shape);

/// Whether another body is enabled, and not excluded from the character's.
bool can_touch(const World& world, BodyId own, BodyId other);

/// Has a dynamic body ignore one-way shapes, or meet them again.
void set_dropping(World& world, BodyId body, bool dropping);

}  // namespace instep::physics::character
