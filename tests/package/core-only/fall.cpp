#include <instep/core/world.hpp>

// Succeeds if a dropped ball falls at 9.81 m/s after a second.
int main() {
    using namespace instep::literals;
    instep::World world;
    const instep::BodyId ball = *world.create_body({.shapes = {{.geometry = instep::Circle{1}}}});
    while (world.tick() < 60) {
        world.step();
    }
    return abs(world.body(ball)->velocity.y + 9.81_fx) < 0.01_fx ? 0 : 1;
}
