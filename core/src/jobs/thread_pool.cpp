#include "base/checks.hpp"
#include "jobs/spin_wait.hpp"

#include <instep/core/job_system.hpp>

#include <algorithm>
#include <atomic>
#include <string>
#include <system_error>
#include <vector>

// A web page has no threads unless it is built for them, and MinGW's win32 model has none before GCC 13.
#if (defined(__EMSCRIPTEN__) && !defined(__EMSCRIPTEN_PTHREADS__)) || \
    (defined(__GLIBCXX__) && !defined(_GLIBCXX_HAS_GTHREADS))
#define INSTEP_HAS_THREADS 0
#else
#define INSTEP_HAS_THREADS 1
#include <condition_variable>
#include <mutex>
#include <thread>
#endif

namespace instep {
namespace physics {
namespace {

using Job = std::function<void(std::uint32_t)>;

#if INSTEP_HAS_THREADS

constexpr std::uint32_t max_pool_threads = limits::max_threads;

/// A thread that is offered one job at a time.
class alignas(false_sharing_range) PoolThread {
public:
    explicit PoolThread(std::uint32_t index) : index_(index), thread_([this] { serve(); }) {}
    PoolThread(const PoolThread&) = delete;
    PoolThread& operator=(const PoolThread&) = delete;
    ~PoolThread() {
        announce(State::ending);
        thread_.join();
    }

    void offer(const Job& job) {
        job_ = &job;
        announce(State::offered);
    }

    /// Waits for the job that was offered; or runs it, if the thread has not come to it yet.
    void finish() {
        try_job();
        for (SpinWait wait; state_.load(std::memory_order_acquire) != State::idle;) {
            wait.pause();
        }
    }

private:
    enum class State : std::uint32_t { idle, offered, running, ending };

    /// Either this sees that the thread sleeps, or the thread sees the state before it does.
    void announce(State state) {
        state_ = state;
        if (sleeping_) {
            const std::lock_guard lock(mutex_);
            woken_.notify_one();
        }
    }

    void try_job() {
        if (State expected = State::offered; state_.compare_exchange_strong(expected, State::running)) {
            (*job_)(index_);
            state_.store(State::idle, std::memory_order_release);
        }
    }

    [[nodiscard]] bool is_wanted() const {
        const State state = state_;
        return state == State::offered || state == State::ending;
    }

    void serve() {
        while (state_ != State::ending) {
            for (SpinWait wait; !is_wanted() && !wait.has_waited_long();) {
                wait.pause();
            }
            if (!is_wanted()) {
                std::unique_lock lock(mutex_);
                sleeping_ = true;
                woken_.wait(lock, [this] { return is_wanted(); });
                sleeping_ = false;
            }
            try_job();
        }
    }

    std::atomic<State> state_ = State::idle;
    std::atomic<bool> sleeping_ = false;
    const Job* job_ = nullptr;
    std::uint32_t index_;
    std::mutex mutex_;
    std::condition_variable woken_;
    std::thread thread_;
};

/// Each thread is offered the job of its own index, so that it finds that job's data in its cache.
class ThreadPool final : public JobSystem {
public:
    explicit ThreadPool(std::uint32_t threads) {
        for (std::uint32_t index = 1; index < threads; ++index) {
            threads_.push_back(std::make_unique<PoolThread>(index));
        }
    }

    [[nodiscard]] std::uint32_t thread_count() const noexcept override {
        return static_cast<std::uint32_t>(threads_.size()) + 1;
    }

    void run(std::uint32_t count, const Job& job) noexcept override {
        const bool is_free = busy_.exchange(1, std::memory_order_acquire) == 0;
        const std::uint32_t offered_end = is_free ? std::min(count, thread_count()) : 0;
        for (std::uint32_t index = 1; index < offered_end; ++index) {
            threads_[index - 1]->offer(job);
        }
        for (std::uint32_t index = 0; index < count; ++index) {
            if (index == 0 || index >= offered_end) {
                job(index);
            }
        }
        for (std::uint32_t index = 1; index < offered_end; ++index) {
            threads_[index - 1]->finish();
        }
        if (is_free) {
            busy_.store(0, std::memory_order_release);
        }
    }

private:
    std::vector<std::unique_ptr<PoolThread>> threads_;
    std::atomic<std::uint32_t> busy_ = 0;
};

#else

constexpr std::uint32_t max_pool_threads = 1;

/// The caller is its only thread.
class ThreadPool final : public JobSystem {
public:
    explicit ThreadPool(std::uint32_t /*threads*/) {}

    [[nodiscard]] std::uint32_t thread_count() const noexcept override { return 1; }

    void run(std::uint32_t count, const Job& job) noexcept override {
        for (std::uint32_t index = 0; index < count; ++index) {
            job(index);
        }
    }
};

#endif

}  // namespace
}  // namespace physics

Result<std::unique_ptr<JobSystem>> create_thread_pool(std::uint32_t threads) {
    if (const Status status = physics::check_range("threads", threads, 1, physics::max_pool_threads);
        !status) {
        return status.error();
    }
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    try {
        return std::unique_ptr<JobSystem>(std::make_unique<physics::ThreadPool>(threads));
    } catch (const std::system_error& error) {
        return physics::refusal(
            {"the system cannot start a pool of ", std::to_string(threads), " threads: ", error.what()});
    }
#else
    return std::unique_ptr<JobSystem>(std::make_unique<physics::ThreadPool>(threads));
#endif
}

}  // namespace instep
