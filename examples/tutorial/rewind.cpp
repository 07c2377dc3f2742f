#include <instep/core/world.hpp>
#include <instep/replay/hash.hpp>

#include <iostream>

using namespace instep;

int main() {
    World world = World::create({.rules = 2}).value();
    world.create_body({.type = BodyType::static_body, .shapes = {{.geometry = Plane{}}}}).value();
    for (int i = 0; i < 20; ++i) {
        world.create_body({.position = {0.1_fx * i, 1 + 2 * i}, .shapes = {{.geometry = Box{1, 1}}}}).value();
    }

    World copy = world;
    World loaded = from_bytes<World>(to_bytes(world)).value();
    for (World* each : {&world, &copy, &loaded}) {
        for (int tick = 0; tick < 300; ++tick) {
            each->step();
        }
        std::cout << hash_text(hash_of(*each)) << '\n';
    }
    return hash_of(copy) == hash_of(world) && hash_of(loaded) == hash_of(world) ? 0 : 1;
}
