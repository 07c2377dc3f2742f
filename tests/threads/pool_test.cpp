#include "physics/chaos.hpp"
#include "threads/comparison.hpp"
#include "threads/shuffled_jobs.hpp"

#include <instep/core/profiler.hpp>

#include <algorithm>
#include <chrono>
#include <set>

namespace instep::test {
namespace {

/// Holds each thread that arrives until all have.
class Latch {
public:
    explicit Latch(std::uint32_t count) : missing_(count) {}

    void arrive_and_wait() {
        std::unique_lock lock(mutex_);
        --missing_;
        arrived_.notify_all();
        arrived_.wait(lock, [this] { return missing_ == 0; });
    }

private:
    std::mutex mutex_;
    std::condition_variable arrived_;
    std::uint32_t missing_;
};

/// The threads that run some jobs, none of which ends before all have begun.
std::set<std::thread::id> threads_at_once(JobSystem& jobs, std::uint32_t count) {
    Latch latch(count);
    std::vector<std::thread::id> ids(count);
    jobs.run(count, [&](std::uint32_t index) {
        ids[index] = std::this_thread::get_id();
        latch.arrive_and_wait();
    });
    return {ids.begin(), ids.end()};
}

struct ZoneLog final : Profiler {
    std::vector<std::string> zones;
    std::set<std::thread::id> threads;

    void begin(const char* name) override {
        zones.emplace_back(name);
        threads.insert(std::this_thread::get_id());
    }
    void end(const char* name) override { begin(name); }
};

}  // namespace

TEST_CASE("a pool of no threads, or of too many, is refused with the value and the limit") {
    const std::uint32_t threads = GENERATE(0U, limits::max_threads + 1, ~0U);
    const Result<std::unique_ptr<JobSystem>> pool = create_thread_pool(threads);
    REQUIRE_FALSE(pool.ok());
    const std::string& message = pool.error().message;
    CAPTURE(message);
    CHECK(message.find(std::to_string(threads)) != std::string::npos);
    CHECK(message.find(std::to_string(limits::max_threads)) != std::string::npos);
}

TEST_CASE("a pool has as many threads as it says, one of which is the caller") {
    const std::uint32_t threads = GENERATE(1U, 2U, 8U, limits::max_threads);
    const std::unique_ptr<JobSystem> pool = must(create_thread_pool(threads));
    CHECK(pool->thread_count() == threads);
    const std::set<std::thread::id> ids = threads_at_once(*pool, threads);
    CHECK(ids.size() == threads);
    CHECK(ids.contains(std::this_thread::get_id()));
    CHECK(threads_at_once(*pool, threads) == ids);
}

TEST_CASE("a pool runs each job once, whether they are fewer than its threads or more") {
    const std::uint32_t threads = GENERATE(1U, 2U, 3U, 8U);
    const std::unique_ptr<JobSystem> pool = must(create_thread_pool(threads));
    for (std::uint32_t round = 0; round < 200; ++round) {
        std::vector<int> calls(round % 20);
        pool->run(round % 20, [&](std::uint32_t index) { ++calls.at(index); });
        REQUIRE(calls == std::vector<int>(round % 20, 1));
    }
}

TEST_CASE("a pool's threads wake for a job, and for its end, after a rest of any length") {
    // The rests span the time for which a thread spins before it sleeps.
    for (const int microseconds : {0, 30, 100, 300, 1000, 3000, 10000}) {
        static_cast<void>(must(create_thread_pool(3)));
        const std::unique_ptr<JobSystem> pool = must(create_thread_pool(3));
        std::this_thread::sleep_for(std::chrono::microseconds(microseconds));
        CHECK(threads_at_once(*pool, 3).size() == 3);
        std::this_thread::sleep_for(std::chrono::microseconds(microseconds));
    }
}

TEST_CASE("while a pool serves one caller, another runs its jobs alone") {
    const std::unique_ptr<JobSystem> pool = must(create_thread_pool(2));
    Latch taken(2);
    Latch released(2);
    std::thread first([&] {
        pool->run(1, [&](std::uint32_t /*index*/) {
            taken.arrive_and_wait();
            released.arrive_and_wait();
        });
    });
    taken.arrive_and_wait();
    std::vector<std::thread::id> ids(4);
    pool->run(4, [&](std::uint32_t index) { ids[index] = std::this_thread::get_id(); });
    released.arrive_and_wait();
    first.join();
    CHECK(ids == std::vector(4, std::this_thread::get_id()));
    CHECK(threads_at_once(*pool, 2).size() == 2);
}

TEST_CASE("copies of a world, each on a thread of its own, may share a pool and outlive it", "[step]") {
    const auto play = [](World& world, std::uint64_t seed, JobSystem* jobs) {
        Chaos chaos(seed, false);
        for (int tick = 0; tick < 40; ++tick) {
            chaos.meddle(world);
            jobs != nullptr ? step_finely(world, *jobs) : world.step();
        }
    };
    const World start = Chaos(0, false).begin();
    std::vector<World> worlds(3, start);
    {
        const std::unique_ptr<JobSystem> pool = must(create_thread_pool(3));
        std::vector<std::thread> games;
        for (std::size_t index = 0; index < worlds.size(); ++index) {
            games.emplace_back([&, index] { play(worlds[index], index, pool.get()); });
        }
        std::ranges::for_each(games, &std::thread::join);
    }
    for (std::size_t index = 0; index < worlds.size(); ++index) {
        World plain = start;
        play(plain, index, nullptr);
        plain.step();
        worlds[index].step();
        CHECK(have_equal_bytes(plain, worlds[index]));
    }
}

TEST_CASE("a parallel step has the zones of a plain one, all on the caller's thread", "[step]") {
    Stage plain;
    plain.ground();
    plain.pyramid(30);
    World parallel = static_cast<const World&>(plain);
    ShuffledJobs jobs(8, 7, 1);
    ZoneLog expected;
    ZoneLog found;
    for (int tick = 0; tick < 4; ++tick) {
        plain.profiled_step(&expected);
        parallel.parallel_step(jobs, &found);
    }
    CHECK(jobs.most_jobs() > 1);
    CHECK((!found.zones.empty() && found.zones == expected.zones));
    CHECK(found.threads == std::set{std::this_thread::get_id()});
}

TEST_CASE("a small world does not call the job system", "[step]") {
    Stage stage;
    stage.ground();
    stage.pyramid(3);
    ShuffledJobs jobs(8, 0, 1);
    stage.parallel_step(jobs);
    CHECK(stage.tick() == 1);
    CHECK(jobs.most_jobs() == 0);
}

}  // namespace instep::test
