#pragma once

#include "world/model.hpp"

#include <span>

namespace instep::physics {

/// Notes that static shapes are about to move, change or go, or that shapes have become static. Their own
/// contacts become stale, and so do those of the awake bodies near them, which may rest on a seam with them.
void note_static_edit(Model& model, std::span<const std::uint32_t> shapes);

/// Sorts the list of edited static shapes, and drops its repeats.
void sort_static_edits(PendingEdits& pending);

}  // namespace instep::physics
