#pragma once

#include "world/engine.hpp"

#include <span>

// Keeps shapes in their bodies' lists. None of these touches the broad phase or a body's build.
namespace instep::physics {

/// Enters a shape into the list of its body.
void thread_shape(Engine& engine, std::uint32_t shape);

/// Gives a body one more shape, and returns the shape's slot.
std::uint32_t insert_shape(Engine& engine, BodyId body, const ShapeSlot& shape);

/// Takes a shape off its body. Its slot is freed by the next step, which ends its contacts.
void discard_shape(Engine& engine, std::uint32_t shape);

/// Whether a body in this place may have these shapes as well as its own, but for the one being replaced.
Status check_shapes(const Engine& engine, const BodySlot& body, Vector<32> origin, Rotation rotation,
                    std::span<const ShapeSlot> added, std::uint32_t replaced = none);

/// Whether a static shape lies within the range when its body is in this place.
Status check_place(const ShapeSlot& shape, Vector<32> origin, Rotation rotation);

}  // namespace instep::physics
