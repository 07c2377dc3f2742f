#pragma once

#include "world/model.hpp"

#include <span>

// Wakes islands, and puts them to sleep.
namespace instep::physics {

/// Wakes a body's island, if it sleeps, and restarts the body's count of still ticks. The island's contacts
/// become pending.
void wake(Model& model, std::uint32_t body);

/// Wakes the body of a shape if it sleeps, and returns its awake index; 0 if it is static.
std::uint32_t wake_owner(Model& model, std::uint32_t shape);

/// Wakes every island that has a shape within `Tolerances::wake_distance` of a box.
void wake_around(Model& model, const Aabb& aabb);

/// Makes groups of awake bodies sleep, once their contacts are out of the array. It moves from the islands.
void put_to_sleep(Model& model, std::span<Island> islands);

/// Enters the island that a body holds into `Model::islands_at`.
void index_island(Model& model, std::uint32_t root);

}  // namespace instep::physics
