#pragma once

#include "physics/stage.hpp"
#include "step/engine.hpp"

#include <instep/replay/hash.hpp>

namespace instep::test {

/// Steps with even the shortest loops cut into chunks, so that a small world runs in parallel.
inline void step_finely(World& world, JobSystem& jobs) {
    physics::Access::engine(world).memory.workers.cut_finely = true;
    world.parallel_step(jobs);
}

inline bool agree(const World& one, const World& other) {
    return hash_of(one) == hash_of(other) && one.events() == other.events();
}

inline bool have_equal_bytes(const World& one, const World& other) {
    return to_bytes(one) == to_bytes(other);
}

}  // namespace instep::test
