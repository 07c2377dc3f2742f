#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <instep/core/limits.hpp>
#include <instep/core/result.hpp>

#include <cstdint>
#include <functional>
#include <memory>

namespace instep {

/// The threads that `World::parallel_step` may use. Implement it over the game's own scheduler, or take the
/// one that `create_thread_pool` makes. Neither the number of threads nor their schedule changes any result.
class JobSystem {
public:
    virtual ~JobSystem() = default;

    /// How many jobs can run at once, with the calling thread if it takes part. A step uses at most
    /// `limits::max_threads`.
    [[nodiscard]] virtual std::uint32_t thread_count() const noexcept = 0;

    /// Calls `job(index)` once for each index below `count`, and returns when all those calls have. They may
    /// run on any threads and in any order, and one after the other too: no job waits for one that has not
    /// begun. No job calls `run`.
    virtual void run(std::uint32_t count, const std::function<void(std::uint32_t)>& job) noexcept = 0;
};

/// A job system of 1 to `limits::max_threads` threads, one of which is the caller of `run`. The others sleep
/// between steps. Worlds on several threads may share it; while it serves one, the others step alone.
/// It fails if the system refuses a thread; a build without exceptions aborts then.
Result<std::unique_ptr<JobSystem>> create_thread_pool(std::uint32_t threads);

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
