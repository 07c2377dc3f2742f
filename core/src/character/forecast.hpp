#pragma once

#include <instep/core/character.hpp>

#include <vector>

// A character moves before the step, so it must foresee where that step will take the bodies around it.
namespace instep::physics::character {

/// How the next step moves a body that keeps its velocity.
struct Forecast {
    Forecast(const BodyState& body, std::uint32_t tick_rate);

    /// Where a point that is fixed to the body will be; and where the one that will be at a place is now.
    [[nodiscard]] Vec2 after(Vec2 point) const { return center + translation + rotate(turn, point - center); }
    [[nodiscard]] Vec2 before(Vec2 place) const {
        return center + unrotate(turn, place - translation - center);
    }

    Vec2 center;
    Vec2 translation;
    Rotation turn;
};

inline bool is_moving(const BodyState& body) {
    return body.velocity != Vec2{} || body.angular_velocity != 0;
}

/// The velocity of the surface at a contact, which includes that of a conveyor. The shape must exist.
Vec2 surface_velocity(const World& world, const CharacterContact& contact);

/// The moving bodies that may reach into a rectangle in the next step, ordered by index: kinematic ones that
/// are no characters, and dynamic ones of at least a mass, if one is given. Only shapes that meet a filter
/// count.
std::vector<BodyId> bodies_approaching(const World& world, const Bounds& bounds, const Filter& filter,
                                       std::optional<Wide> min_mass);

}  // namespace instep::physics::character
