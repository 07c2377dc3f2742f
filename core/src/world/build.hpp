#pragma once

#include "world/engine.hpp"

// A body's mass and size, and whether its parts fit it.
namespace instep::physics {

/// Works out a body's build from its type, its shapes and its own mass.
Build build_of(const Engine& engine, const BodySlot& body);

/// Works out again the part of a build that depends on the longest joint arm.
void fit_rim(Build& build, const BodySlot& body);

/// The mass that a shape adds to a dynamic body, kg.
Wide mass_of(const ShapeSlot& shape);

/// A shape's slot, all but its body, or what is wrong with the definition.
Result<ShapeSlot> make_shape(const ShapeDef& def);

/// Checks all of a shape's slot but its hull and its body.
Status check_material(const ShapeSlot& shape);

/// Whether a body of this type may have the shape; the anchor; this many shapes, of this mass.
Status check_fit(const ShapeSlot& shape, BodyType type);
Status check_anchor(std::string_view name, WideVec2 local, BodyType type);
Status check_load(std::size_t shape_count, Wide mass, BodyType type);

/// Checks the members of a body's slot that a definition gives.
Status check_traits(const BodySlot& body);
Status check_velocity(const BodySlot& body, Vec2 velocity, Fixed angular_velocity);
Status check_mass(const Mass& mass);

}  // namespace instep::physics
