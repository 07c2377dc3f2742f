#pragma once

#include "solver/batch.hpp"

#include <instep/core/world.hpp>

namespace instep::physics {

/// The loops of a kernel, or null if this build or this processor lacks it.
const Kernels* find_kernels(Kernel kernel);

}  // namespace instep::physics
