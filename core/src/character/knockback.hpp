#pragma once

#include "character/controller.hpp"
#include "character/mover.hpp"

// How the physics moves a dynamic character. Each move gives its body the velocity that takes it to its goal.
// Whatever contacts, joints, forces and impulses then add is found by the next move. Along its up that joins
// the velocity which the game hands back. Across, where a game sets the velocity afresh in each tick, it is
// kept apart as the knockback.
namespace instep::physics::character {

/// What has happened to a character's body since its last move, beyond what that move intended.
struct Disturbance {
    /// In the character's frame.
    Vec2 displacement;
    Vec2 velocity;
    /// Whether it takes the character off its ground.
    bool lifts = false;
};

/// `lag` is how far the ground, if the mover has any, went beyond its forecast.
Disturbance disturbance_of(const CharacterState& self, const World& world, const Mover& mover, Vec2 lag);

/// Takes in a disturbance, and returns the sum of the game's velocity and the knockback.
Vec2 add_knockback(const CharacterState& self, const Mover& mover, const Disturbance& disturbance,
                   Vec2 velocity, std::uint32_t tick_rate);

/// Stops the knockback at the wall that the move met, and returns the game's share of what is left of the
/// sum.
Vec2 remove_knockback(const CharacterState& self, const Mover& mover, Vec2 sum);

}  // namespace instep::physics::character
