#pragma once

#include "simd/lanes.hpp"
#include "world/body_set.hpp"

#include <span>

namespace instep::physics {

inline bool has_lock(const BodySim& sim) {
    return sim.lock_x || sim.lock_y;
}

/// One iteration of the locks of some awake bodies, for a solver that makes passes of its own over them.
inline void hold_locked_axes(const BodySet& bodies, std::span<const std::uint32_t> locked,
                             Velocity* velocities) {
    for (const std::uint32_t body : locked) {
        const PackedVector<20> linear = wrap(along_free_axes(bodies.sims[body], velocities[body].linear()));
        velocities[body].x = linear.x;
        velocities[body].y = linear.y;
    }
}

}  // namespace instep::physics
