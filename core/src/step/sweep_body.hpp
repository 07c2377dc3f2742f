#pragma once

#include "step/step_data.hpp"

namespace instep::physics {

/// When two shapes would sink into each other deeper than a contact allows: the time at which they first
/// touch, or are that deep if they touch already.
std::optional<Impact> sweep_solid_pair(const SweptPair& pair);

/// Sweeps an awake body along its displacement against static shapes, or as a `bullet` against all. Adds what
/// it would sink into deeper than a contact allows to `impacts`, and the sensors that it enters to
/// `sensor_crossings`. For a bullet, the fat boxes of the broad phase must contain every displacement.
void sweep_body(const CollisionView& view, std::uint32_t awake_index, bool bullet,
                std::vector<Impact>& impacts, std::vector<Impact>& sensor_crossings);

}  // namespace instep::physics
