#pragma once

#include "world/model.hpp"

#include <span>

// The checks that edits and loaded snapshots have in common.
namespace instep::physics {

/// The error for a handle that names nothing.
Error stale_handle(BodyId id);
Error stale_handle(ShapeId id);
Error stale_handle(JointId id);

/// Checks all of a world's settings but its rules.
Status check_world_settings(const WorldDef& def);

/// Refuses the use of one of `Rules::body_options` where the rules lack them.
Status check_body_option(const Rules& rules, std::string_view name, bool used);

/// Checks the members of a body's slot that a definition gives.
Status check_body_settings(const Rules& rules, const BodySlot& body);
Status check_velocity(const BodySlot& body, Vec2 velocity, Fixed angular_velocity);
Status check_mass(const Mass& mass);

/// A shape's slot, all but its body, or what is wrong with the definition.
Result<ShapeSlot> make_shape(const ShapeDef& def);
/// Checks all of a shape's slot but its hull and its body.
Status check_material(const ShapeSlot& shape);

/// Whether a body of this type may have the shape; the anchor; this many shapes, of this mass.
Status check_shape_on(const ShapeSlot& shape, BodyType type);
Status check_anchor(std::string_view name, WideVec2 local, BodyType type);
Status check_totals(std::size_t shape_count, Wide mass, BodyType type);

/// Whether a static shape lies within the range when its body has this pose.
Status check_static_position(const ShapeSlot& shape, Vector<32> origin, Rotation rotation);

/// Whether a body with this pose may have these shapes as well as its own, but for the one being replaced.
/// `known_mass` is the sum of the masses of its own, unsaturated, and spares a pass over them.
Status check_shapes(const Model& model, const BodySlot& body, Vector<32> origin, Rotation rotation,
                    std::span<const ShapeSlot> added, std::uint32_t replaced = none,
                    std::optional<Wide> known_mass = {});

}  // namespace instep::physics
