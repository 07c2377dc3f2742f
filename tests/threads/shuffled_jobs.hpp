#pragma once

#include <instep/core/job_system.hpp>
#include <instep/core/random.hpp>

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace instep::test {

/// A game's job system that takes every liberty that `JobSystem::run` allows. A seed decides in which order
/// the jobs run, on which threads, and how late.
class ShuffledJobs final : public JobSystem {
public:
    /// It claims `thread_count` threads, and has `helpers` beside the caller. With none, all jobs run on the
    /// caller, one after another.
    ShuffledJobs(std::uint32_t thread_count, std::uint32_t helpers, std::uint64_t seed);
    ShuffledJobs(const ShuffledJobs&) = delete;
    ShuffledJobs& operator=(const ShuffledJobs&) = delete;
    ~ShuffledJobs() override;

    [[nodiscard]] std::uint32_t thread_count() const noexcept override { return thread_count_; }
    void run(std::uint32_t count, const std::function<void(std::uint32_t)>& job) noexcept override;

    /// The most jobs that one call has had.
    [[nodiscard]] std::uint32_t most_jobs() const { return most_jobs_; }

private:
    struct Task {
        std::uint32_t index;
        /// In turns of an idle loop.
        std::uint32_t delay;
    };

    /// The tasks of one thread. Each has its own lock, so that ThreadSanitizer sees no order between helpers.
    struct Queue {
        std::mutex mutex;
        std::condition_variable changed;
        std::vector<Task> tasks;
        bool closed = false;
        std::thread thread;
    };

    void perform(const std::vector<Task>& tasks) const;
    void serve(Queue& queue) const;

    std::uint32_t thread_count_;
    Random random_;
    std::vector<Queue> queues_;
    const std::function<void(std::uint32_t)>* job_ = nullptr;
    std::uint32_t most_jobs_ = 0;
};

}  // namespace instep::test
