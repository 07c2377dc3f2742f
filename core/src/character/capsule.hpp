#pragma once

#include "geometry/hull.hpp"

#include <instep/core/character.hpp>
#include <instep/core/queries.hpp>

// What follows from a character's definition. Its own frame has x to its right and y along its up.
namespace instep::physics::character {

/// The turn from a character's frame to the world's.
inline Rotation frame_of(const CharacterDef& def) {
    const PackedVector<30> up = wrap(polar(exact(def.up)).direction);
    return {up.y.raw, -up.x.raw};
}

/// From a character's middle to the centre of its lower end, in its own frame.
inline Vec2 foot_offset(const CharacterDef& def) {
    return {0, def.radius - def.height / 2};
}

/// A character's capsule, grown by a margin and turned.
inline Geometry capsule_of(const CharacterDef& def, Fixed margin, Rotation turn) {
    if (-foot_offset(def).y < limits::min_size) {
        return Circle{def.height / 2 + margin};
    }
    const Vec2 foot = rotate(turn, foot_offset(def));
    return Capsule{foot, -foot, def.radius + margin};
}

/// The same with its skin, as the probe of its moves.
inline Hull probe_of(const CharacterDef& def, Rotation turn) {
    return -foot_offset(def).y < limits::min_size
               ? centred_capsule({}, def.height / 2 + def.skin)
               : centred_capsule(rotate(turn, foot_offset(def)), def.radius + def.skin);
}

/// The solid shapes that a character meets.
inline QueryFilter filter_of(const CharacterDef& def, BodyId own) {
    return {
        .mask = def.filter.mask, .category = def.filter.category, .group = def.filter.group, .ignore = own};
}

/// The body of a character, without its shape. Gravity is the game's to add.
inline BodyDef body_of(const CharacterDef& def) {
    return {.type = def.dynamic ? BodyType::dynamic_body : BodyType::kinematic_body,
            .angle = Angle::of({def.up.y, -def.up.x}).radians(),
            .gravity_scale = 0,
            .fixed_rotation = true,
            .tag = def.tag};
}

inline Vec2 within_range(Vec2 position) {
    constexpr Fixed edge = limits::max_coordinate;
    return {clamp(position.x, -edge, edge), clamp(position.y, -edge, edge)};
}

inline Vec2 within_speed(Vec2 velocity) {
    constexpr Fixed top = limits::max_speed;
    return {clamp(velocity.x, -top, top), clamp(velocity.y, -top, top)};
}

}  // namespace instep::physics::character
