#pragma once

#include "world/world_state.hpp"

namespace instep::physics {

/// Checks every index and range of a state that was read from bytes, and works out all that follows from it.
Status restore(WorldState& world);

}  // namespace instep::physics
