// Random worlds under random edits, on every kind of job system.
#include "physics/chaos.hpp"
#include "threads/comparison.hpp"
#include "threads/shuffled_jobs.hpp"

#include <algorithm>

namespace instep::test {
namespace {

/// It covers a spell of edits, a quiet one in which bodies fall asleep, and the edits that wake them.
constexpr int chaos_ticks = 180;

/// Does what a game does between steps, which must leave no trace: it loads a world from its bytes, and rolls
/// one back.
template <class Step>
void reload_or_roll_back(World& world, int tick, const Step& step) {
    if (tick % 31 == 30) {
        world = must(from_bytes<World>(to_bytes(world)));
    } else if (tick % 19 == 18) {
        const World saved = world;
        Chaos(static_cast<std::uint64_t>(tick), false).meddle(world);
        step(world);
        world = saved;
    }
}

/// Runs each seed with `World::step` and with `step(world)`. Odd seeds are wild. Each test has seeds of its
/// own, from `first_seed` on.
template <class Step>
void require_same_as_plain_step(std::uint64_t first_seed, std::uint64_t usual_seeds, const Step& step) {
    // The physics properties usually have 16 seeds, and these scale with them.
    const std::uint64_t seeds = std::max<std::uint64_t>(usual_seeds * seed_count(16) / 16, 1);
    for (std::uint64_t seed = first_seed; seed < first_seed + seeds; ++seed) {
        CAPTURE(seed);
        Chaos plain_chaos(seed, seed % 2 == 1);
        Chaos parallel_chaos = plain_chaos;
        World plain = plain_chaos.begin();
        World parallel = parallel_chaos.begin();
        for (int tick = 0; tick < chaos_ticks; ++tick) {
            plain_chaos.meddle(plain);
            plain.step();
            parallel_chaos.meddle(parallel);
            reload_or_roll_back(parallel, tick, step);
            // ThreadSanitizer does not see the widest loads and stores.
            must(parallel.set_kernel(tick % 2 == 0 ? Kernel::portable : best_kernel()));
            step(parallel);
            if (!agree(plain, parallel)) {
                FAIL("they differ at tick " << tick);
            }
        }
        REQUIRE(have_equal_bytes(plain, parallel));
    }
}

}  // namespace

TEST_CASE("random worlds step on the pool as they do alone", "[step]") {
    const std::uint32_t threads = GENERATE(1U, 2U, 3U, 8U);
    CAPTURE(threads);
    const std::unique_ptr<JobSystem> pool = must(create_thread_pool(threads));
    require_same_as_plain_step(1001 * threads, 2, [&](World& world) { step_finely(world, *pool); });
}

TEST_CASE("random worlds step alike when jobs run on any thread, in any order, and late", "[step]") {
    const std::uint32_t threads = GENERATE(1U, 2U, 3U, 8U);
    CAPTURE(threads);
    ShuffledJobs jobs(threads, threads - 1, threads);
    require_same_as_plain_step(1001 * threads + 201, 2, [&](World& world) { step_finely(world, jobs); });
    CHECK(jobs.most_jobs() == (threads == 1 ? 0 : threads));
}

TEST_CASE("random worlds step alike when jobs run one after another, in any order", "[step]") {
    const std::uint32_t threads = GENERATE(2U, 3U, 8U);
    CAPTURE(threads);
    ShuffledJobs jobs(threads, 0, threads);
    require_same_as_plain_step(1001 * threads + 400, 2, [&](World& world) { step_finely(world, jobs); });
    CHECK(jobs.most_jobs() == threads);
}

TEST_CASE("a world may have another job system, or none, in each step", "[step]") {
    Random random(1);
    require_same_as_plain_step(600, 2, [&](World& world) {
        if (const std::uint32_t threads = random.below(9); threads > 0) {
            ShuffledJobs jobs(threads, 0, random.next64());
            step_finely(world, jobs);
        } else {
            world.step();
        }
    });
}

TEST_CASE("a job system may claim no threads, or more than a step uses", "[step]") {
    const std::uint32_t claimed = GENERATE(0U, limits::max_threads + 1, ~0U);
    CAPTURE(claimed);
    ShuffledJobs jobs(claimed, 0, 1);
    require_same_as_plain_step(800, 1, [&](World& world) { step_finely(world, jobs); });
    CHECK(jobs.most_jobs() == (claimed == 0 ? 0 : limits::max_threads));
}

}  // namespace instep::test
