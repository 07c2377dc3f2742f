#include <instep/core/random.hpp>
#include <instep/replay/hash.hpp>

#include <array>

#include "measure.hpp"

namespace bench {
namespace {

struct Order {
    std::uint8_t kind = 0;
    Vec2 place;
    std::uint32_t target = 0;

    static void fields(auto& self, auto& f) {
        f("kind", self.kind);
        f("place", self.place);
        f("target", self.target);
    }
};

struct Unit {
    Vec2 position;
    Vec2 velocity;
    instep::Angle facing;
    std::int16_t health = 100;
    std::uint8_t owner = 0;
    std::vector<Order> orders;

    static void fields(auto& self, auto& f) {
        f("position", self.position);
        f("velocity", self.velocity);
        f("facing", self.facing);
        f("health", self.health);
        f("owner", self.owner);
        f("orders", self.orders);
    }
};

}  // namespace

Measurement measure_army(int repeats) {
    Measurement best;
    for (int repeat = 0; repeat < repeats; ++repeat) {
        instep::Random random(1);
        std::vector<Unit> units(3000);
        std::array<std::vector<Unit>, FullEngine::slots> saves;
        [[maybe_unused]] volatile std::uint64_t hash = 0;
        Measurement run;
        for (std::size_t tick = 0; tick < 300; ++tick) {
            // Every unit moves, and one in a hundred gets up to 8 new orders.
            for (Unit& unit : units) {
                unit.position += unit.velocity;
                if (tick == 0 || random.below(100) == 0) {
                    unit.velocity = instep::Rotation::from(random.angle()).direction();
                    unit.orders.assign(random.below(9), {1, unit.position, unit.facing.raw()});
                }
            }
            run.hash.push_back(milliseconds_for([&] { hash = instep::hash_of(units); }));
            run.save.push_back(milliseconds_for([&] { saves[tick % saves.size()] = units; }));
        }
        keep_fastest(best.hash, run.hash);
        keep_fastest(best.save, run.save);
        best.snapshot_bytes = static_cast<double>(instep::to_bytes(units).size());
    }
    return best;
}

}  // namespace bench
