// A job system of a game's own. `std::async` stands for the game's scheduler, which would keep its threads.
#pragma once

#include <instep/core/job_system.hpp>

#include <future>
#include <vector>

class AsyncJobs final : public instep::JobSystem {
public:
    [[nodiscard]] std::uint32_t thread_count() const noexcept override { return 3; }

    void run(std::uint32_t count, const std::function<void(std::uint32_t)>& job) noexcept override {
        std::vector<std::future<void>> tasks;
        for (std::uint32_t index = 0; index < count; ++index) {
            tasks.push_back(std::async(std::launch::async, std::cref(job), index));
        }
        for (const std::future<void>& task : tasks) {
            task.wait();
        }
    }
};
