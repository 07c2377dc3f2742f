#include <instep/core/world.hpp>

#include <iostream>

int main() {
    using namespace instep;

    World world = World::create({.rules = 2}).value();
    world.create_body({.type = BodyType::static_body, .shapes = {{.geometry = Plane{}}}}).value();
    const ShapeDef rubber{.geometry = Circle{0.25_fx}, .restitution = 0.6_fx};
    const BodyId ball = world.create_body({.position = {0, 3}, .shapes = {rubber}}).value();

    while (world.body(ball)->awake) {
        world.step();
        for (const HitEvent& hit : world.events().hits) {
            std::cout << "tick " << world.tick() << ": bounced at " << hit.speed << " m/s\n";
        }
    }
    std::cout << "tick " << world.tick() << ": asleep at " << world.body(ball)->position << '\n';
}
