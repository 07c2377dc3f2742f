// A game whose world steps on the threads that its machine offers.
#pragma once

#include <instep/core/job_system.hpp>
#include <instep/core/world.hpp>
#include <instep/replay/tick.hpp>

/// A heap of boxes on the ground.
inline instep::World make_heap() {
    using namespace instep;
    World world = World::create({.rules = 2}).value();
    world.create_body({.type = BodyType::static_body, .shapes = {{.geometry = Plane{}}}}).value();
    for (int i = 0; i < 600; ++i) {
        world.create_body({.position = {i % 60, 0.5_fx + i / 60}, .shapes = {{.geometry = Box{1, 1}}}})
            .value();
    }
    return world;
}

struct Avalanche {
    static constexpr std::string_view name = "avalanche/1";

    struct Input {
        std::int8_t tilt = 0;

        static void fields(auto& self, auto& f) { f("tilt", self.tilt); }
    };

    struct Context {
        instep::Fixed gravity = 10;
        instep::JobSystem* jobs = nullptr;  // not in fields: each machine has its own, or none

        static void fields(auto& self, auto& f) { f("gravity", self.gravity); }
    };

    instep::World world = make_heap();

    static void fields(auto& self, auto& f) { f("world", self.world); }

    void tick(instep::Tick<Avalanche>& tick) {
        instep::Fixed tilt = 0;
        for (const auto& player : tick.players()) {
            tilt += instep::Fixed{player.input.tilt} / 32;
        }
        world.set_gravity({tilt, -tick.context().gravity});

        if (instep::JobSystem* jobs = tick.context().jobs) {
            world.parallel_step(*jobs, tick.profiler());
        } else {
            world.profiled_step(tick.profiler());
        }
    }
};
