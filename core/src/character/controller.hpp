#pragma once

#include <instep/core/character.hpp>

namespace instep::physics {

/// The private members of a `Character`, opened to the controllers.
struct CharacterState {
    explicit CharacterState(Character& character)
        : def(character.def_),
          body(character.body_),
          shape(character.shape_),
          position(character.position_),
          velocity(character.velocity_),
          ground(character.ground_),
          wall(character.wall_),
          ceiling(character.ceiling_),
          foothold(character.foothold_),
          dropping(character.dropping_),
          crushed(character.crushed_),
          knockback(character.knockback_),
          body_velocity(character.body_velocity_) {}

    CharacterDef& def;
    BodyId& body;
    ShapeId& shape;
    Vec2& position;
    Vec2& velocity;
    std::optional<CharacterContact>& ground;
    std::optional<CharacterContact>& wall;
    std::optional<CharacterContact>& ceiling;
    Vec2& foothold;
    bool& dropping;
    bool& crushed;
    Vec2& knockback;
    Vec2& body_velocity;
};

/// The functions behind `Character`. A character reaches them through the rules of its world.
struct CharacterController {
    /// Fills in a default-made character.
    Status (*create)(const CharacterState&, World&, Vec2 position, const CharacterDef&);
    Status (*move)(const CharacterState&, World&, Vec2 velocity, const MoveOptions&);
    Status (*teleport)(const CharacterState&, World&, Vec2 position);
    Status (*redefine)(const CharacterState&, World&, const CharacterDef&);
};

extern const CharacterController character_controller;

}  // namespace instep::physics
