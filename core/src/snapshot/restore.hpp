#pragma once

#include "world/engine.hpp"

namespace instep::physics {

/// Stands for the place of a body or joint whose slot says that it is awake, until the awake array is read.
inline constexpr std::uint32_t unplaced = none - 1;

/// Checks every index and range of a state that was read from bytes, and works out all that follows from it.
Status restore(Engine& engine);

}  // namespace instep::physics
