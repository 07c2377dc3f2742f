#pragma once

#include "world/engine.hpp"

// The saved members of each kind of slot, for writing, reading and describing alike.
namespace instep::physics {

void settings_fields(auto& settings, auto& f) {
    f("gravity", settings.gravity);
    f("tick_rate", settings.tick_rate);
    f("substeps", settings.substeps);
    f("sleep", settings.sleep);
    f("hit_speed", settings.hit_speed);
    f("bounce_speed", settings.bounce_speed);
}

void body_fields(auto& body, auto& f) {
    f("type", body.type);
    f("fixed_rotation", body.fixed_rotation);
    f("bullet", body.bullet);
    f("can_sleep", body.can_sleep);
    f("linear_damping", body.linear_damping);
    f("angular_damping", body.angular_damping);
    f("gravity_scale", body.gravity_scale);
    f("longest_arm", body.longest_arm);
    f("tag", body.tag);
    f("own_mass", body.own_mass);
}

/// All but the body and the vertices.
void shape_fields(auto& shape, auto& f) {
    f("sensor", shape.sensor);
    f("one_way", shape.one_way);
    f("category", shape.filter.category);
    f("mask", shape.filter.mask);
    f("group", shape.filter.group);
    f("density", shape.density);
    f("friction", shape.friction);
    f("restitution", shape.restitution);
    f("surface_speed", shape.surface_speed);
    f("tag", shape.tag);
    f("form", shape.hull.form);
    f("count", shape.hull.count);
    f("radius", shape.hull.radius);
    f("offset", shape.hull.origin);
}

void write_slot(Writer& writer, const BodySlot& slot);
void write_slot(Writer& writer, const ShapeSlot& slot);
void write_slot(Writer& writer, const JointSlot& slot);

/// How many of a hull's vertices are saved.
inline std::size_t saved_vertices(const Hull& hull) {
    if (hull.form == Form::convex) {
        return std::min<std::size_t>(hull.count, Hull::capacity);
    }
    return hull.form == Form::link ? 4 : 1;
}

/// Small numbers of either sign, as small counts: 0, -1, 1, -2 become 0, 1, 2, 3.
constexpr std::uint64_t zigzag(std::int64_t number) {
    return (bits_of(number) << 1) ^ bits_of(number >> 63);
}

constexpr std::int64_t unzigzag(std::uint64_t count) {
    return static_cast<std::int64_t>((count >> 1) ^ (0 - (count & 1)));
}

}  // namespace instep::physics
