#pragma once

#include "jobs/workers.hpp"
#include "world/world_state.hpp"

#include <instep/core/profiler.hpp>

#include <memory>

namespace instep::physics {

/// The memory that one world's steps reuse. It is neither saved nor copied.
class StepMemory {
public:
    struct Buffers;

    Workers workers;

    StepMemory();
    StepMemory(const StepMemory&) = delete;
    StepMemory& operator=(const StepMemory&) = delete;
    ~StepMemory();

    /// Starts afresh when the rules change, since their stages keep scratch of other types.
    Buffers& buffers_for(const Rules& rules);

private:
    const Rules* rules_ = nullptr;
    std::unique_ptr<Buffers> buffers_;
};

/// Advances by one tick, with the stages of the world's rules. Either pointer may be null.
void step(WorldState& world, StepMemory& memory, JobSystem* jobs, Profiler* profiler);

}  // namespace instep::physics
