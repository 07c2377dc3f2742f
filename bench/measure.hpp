#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine.hpp"
#include "timing.hpp"

namespace bench {

struct Contender {
    std::string name;  ///< On the command line.
    std::string title;
    std::function<std::unique_ptr<Engine>(const Scene&)> load;
    bool is_basic = false;  ///< Whether it loads only the basic scenes.

    [[nodiscard]] bool can_load(const Scene& scene) const { return scene.is_basic || !is_basic; }
};

inline auto instep_loader(std::uint32_t rules, instep::Kernel kernel = instep::best_kernel()) {
    return [=](const Scene& scene) { return load_instep(scene, rules, kernel); };
}

/// What is timed on each tick.
enum class Work {
    step,      ///< The step, or the scene's ray casts.
    keeping,   ///< The step, and apart from it the hash and the save.
    rollback,  ///< A restore, then 8 times step, hash and save.
};

struct Job {
    const Contender* contender = nullptr;
    const Scene* scene = nullptr;
    Work work = Work::step;
    clockid_t clock = CLOCK_THREAD_CPUTIME_ID;
};

struct Measurement {
    Times main;  ///< The step, the ray casts or the rollback frame.
    Times hash;
    Times save;
    double quality = 0;
    double memory_bytes = 0;
    double snapshot_bytes = 0;
};

/// Runs the jobs in turn, `repeats` times over, each from a fresh world.
std::vector<Measurement> measure(const std::vector<Job>& jobs, int repeats);

/// The same for the hash and save of a game with no world: 3,000 units with queues of orders.
Measurement measure_army(int repeats);

/// A scene's quality figure, worked out from the poses alone so that it means the same for every engine.
double quality_of(const Scene& scene, Engine& engine);

/// What that figure is, with its unit.
std::string describe(Quality quality);

}  // namespace bench
