#include "measure.hpp"

#include <instep/core/random.hpp>

#include <malloc.h>

namespace bench {
namespace {

double heap_bytes() {
    const auto heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd);
}

// Characters walk left or right, change their minds every two seconds, and then jump one time in three.
void act(const Scene& scene, FullEngine& engine, int tick) {
    for (std::size_t body = 0; body < scene.bodies.size(); ++body) {
        if (scene.bodies[body].motion == Motion::character) {
            const std::size_t clock = body + static_cast<std::size_t>(tick);
            instep::Random random(body * 1000 + clock / 120);
            const Fixed speed = random.between(-4_fx, 4_fx);
            engine.walk(body, {speed, clock % 120 == 0 && random.below(3) == 0 ? 5 : 0});
        }
    }
    for (std::size_t joint = 0; joint < scene.joints.size(); ++joint) {
        const std::optional<Motor>& motor = scene.joints[joint].motor;
        if (motor && motor->stroke > 0 && (tick == 0 || (tick + motor->phase) % motor->stroke == 0)) {
            const bool is_back = (tick + motor->phase) / motor->stroke % 2 != 0;
            engine.set_motor_speed(joint, is_back ? -motor->speed : motor->speed);
        }
    }
    if (!scene.craters.empty()) {
        engine.carve(scene.craters[static_cast<std::size_t>(tick)]);
    }
}

// Players run left or right, change their minds twice a second, and now and then jump.
void advance(const Scene& scene, Engine& engine, int tick) {
    if (!scene.is_basic) {
        act(scene, dynamic_cast<FullEngine&>(engine), tick);
    }
    for (const std::size_t player : scene.players) {
        instep::Random random(player * 1000 + static_cast<std::size_t>(tick / 30));
        const Vec2 velocity{random.between(-12, 12), random.between(-8, 4)};
        engine.set_velocity(player, velocity);
    }
    engine.step();
}

std::size_t slot_of(int tick) {
    return static_cast<std::size_t>(tick) % FullEngine::slots;
}

void repeat_ticks(const Scene& scene, FullEngine& engine, int last) {
    const int first = last - static_cast<int>(FullEngine::slots - 2);
    engine.restore(slot_of(first - 1));
    for (int tick = first; tick <= last; ++tick) {
        advance(scene, engine, tick);
        engine.hash();
        engine.save(slot_of(tick));
    }
}

void cast_rays(const Scene& scene, Engine& engine) {
    for (const Ray& ray : scene.rays) {
        engine.cast(ray);
    }
}

Measurement run_once(const Job& job) {
    const Scene& scene = *job.scene;
    Measurement result;
    const double heap_before = heap_bytes();
    const std::unique_ptr<Engine> engine = job.contender->load(scene);
    auto* const keeper = dynamic_cast<FullEngine*>(engine.get());
    for (int tick = 0; tick < scene.warm_up; ++tick) {
        advance(scene, *engine, tick);
        if (job.work != Work::step && tick + 2 * static_cast<int>(FullEngine::slots) >= scene.warm_up) {
            keeper->hash();
            keeper->save(slot_of(tick));
        }
    }
    for (int tick = scene.warm_up; tick < scene.warm_up + scene.ticks; ++tick) {
        result.main.push_back(milliseconds_for(
            [&] {
                if (job.work == Work::rollback) {
                    repeat_ticks(scene, *keeper, tick);
                } else if (scene.rays.empty()) {
                    advance(scene, *engine, tick);
                } else {
                    cast_rays(scene, *engine);
                }
            },
            job.clock));
        if (job.work == Work::keeping) {
            result.hash.push_back(milliseconds_for([&] { keeper->hash(); }));
            result.save.push_back(milliseconds_for([&] { keeper->save(slot_of(tick)); }));
        }
    }
    result.memory_bytes = heap_bytes() - heap_before;
    result.quality = quality_of(scene, *engine);
    result.snapshot_bytes = keeper == nullptr ? 0 : static_cast<double>(keeper->snapshot_bytes());
    return result;
}

}  // namespace

std::vector<Measurement> measure(const std::vector<Job>& jobs, int repeats) {
    std::vector<Measurement> best(jobs.size());
    for (int repeat = 0; repeat < repeats; ++repeat) {
        for (std::size_t i = 0; i < jobs.size(); ++i) {
            Measurement run = run_once(jobs[i]);
            if (repeat == 0) {
                best[i] = std::move(run);
            } else {
                keep_fastest(best[i].main, run.main);
                keep_fastest(best[i].hash, run.hash);
                keep_fastest(best[i].save, run.save);
            }
        }
    }
    return best;
}

}  // namespace bench
