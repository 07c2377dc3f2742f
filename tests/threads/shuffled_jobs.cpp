#include "threads/shuffled_jobs.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

namespace instep::test {

ShuffledJobs::ShuffledJobs(std::uint32_t thread_count, std::uint32_t helpers, std::uint64_t seed)
    : thread_count_(thread_count), random_(seed), queues_(helpers) {
    for (Queue& queue : queues_) {
        queue.thread = std::thread([this, &queue] { serve(queue); });
    }
}

ShuffledJobs::~ShuffledJobs() {
    for (Queue& queue : queues_) {
        {
            const std::lock_guard lock(queue.mutex);
            queue.closed = true;
        }
        queue.changed.notify_all();
        queue.thread.join();
    }
}

void ShuffledJobs::run(std::uint32_t count, const std::function<void(std::uint32_t)>& job) noexcept {
    constexpr std::uint32_t max_delay = 2000;
    most_jobs_ = std::max(most_jobs_, count);
    job_ = &job;
    std::vector<std::uint32_t> order(count);
    std::iota(order.begin(), order.end(), 0U);
    // The last list is the caller's.
    std::vector<std::vector<Task>> lists(queues_.size() + 1);
    for (std::uint32_t left = count; left > 0; --left) {
        std::swap(order[random_.below(left)], order[left - 1]);
        const bool is_late = !queues_.empty() && random_.below(4) == 0;
        const Task task{order[left - 1], is_late ? random_.below(max_delay) : 0};
        lists[random_.below(static_cast<std::uint32_t>(lists.size()))].push_back(task);
    }
    for (std::size_t helper = 0; helper < queues_.size(); ++helper) {
        if (Queue& queue = queues_[helper]; !lists[helper].empty()) {
            {
                const std::lock_guard lock(queue.mutex);
                queue.tasks = lists[helper];
            }
            queue.changed.notify_all();
        }
    }
    perform(lists.back());
    for (Queue& queue : queues_) {
        std::unique_lock lock(queue.mutex);
        queue.changed.wait(lock, [&] { return queue.tasks.empty(); });
    }
}

void ShuffledJobs::perform(const std::vector<Task>& tasks) const {
    for (const Task& task : tasks) {
        for (std::atomic<std::uint32_t> turn = 0;
             turn.fetch_add(1, std::memory_order_relaxed) < task.delay;) {
        }
        (*job_)(task.index);
    }
}

void ShuffledJobs::serve(Queue& queue) const {
    for (;;) {
        std::unique_lock lock(queue.mutex);
        queue.changed.wait(lock, [&] { return queue.closed || !queue.tasks.empty(); });
        if (queue.closed) {
            return;
        }
        perform(queue.tasks);
        queue.tasks.clear();
        lock.unlock();
        queue.changed.notify_all();
    }
}

}  // namespace instep::test
