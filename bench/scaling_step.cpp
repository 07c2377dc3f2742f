// The rows of the phases of the step.
#include <instep/core/profiler.hpp>

#include "scaling.hpp"
#include "timing.hpp"

namespace scaling {
namespace {

using namespace instep;

/// Adds up this thread's CPU time in one zone.
class ZoneTimer final : public Profiler {
public:
    explicit ZoneTimer(std::string_view zone) : zone_(zone) {}

    void begin(const char* zone) override { total_ -= zone == zone_ ? now() : 0; }
    void end(const char* zone) override { total_ += zone == zone_ ? now() : 0; }

    [[nodiscard]] double milliseconds() const { return total_; }

private:
    static double now() {
        timespec time{};
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
        return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
    }

    std::string_view zone_;
    double total_ = 0;
};

/// Gives every phase work: before each tick, some of the upper boxes are lifted and thrown down.
double zone_time(const Shelves& scene, std::string_view zone) {
    World world = scene.awake;
    ZoneTimer timer(zone);
    for (std::size_t tick = 0; tick < 3; ++tick) {
        for (std::size_t i = 2 * tick + 3; i < scene.boxes.size(); i += 16) {
            require(world.set_position(scene.boxes[i], scene.positions[i] + Vec2{0, 0.5_fx}));
            require(world.set_velocity(scene.boxes[i], {0, -40}));
        }
        // The first step of a copy allocates its working memory.
        world.profiled_step(tick == 0 ? nullptr : &timer);
    }
    return timer.milliseconds();
}

double falling_asleep(const Shelves& scene) {
    World world = scene.awake;
    double worst = 0;
    while (world.awake_count() > 0) {
        worst = std::max(worst, bench::milliseconds_for([&] { world.step(); }));
    }
    return worst;
}

}  // namespace

std::vector<Row> step_rows() {
    std::vector<Row> rows;
    for (const char* zone : {"edits", "predict", "collide", "solve", "sweep", "move", "sense"}) {
        rows.push_back({std::string("Two steps, the phase \"") + zone + "\"", Growth::linear,
                        [zone](const Shelves& scene) { return zone_time(scene, zone); }});
    }
    rows.push_back({"All falls asleep, worst tick", Growth::linear, falling_asleep});
    return rows;
}

}  // namespace scaling
