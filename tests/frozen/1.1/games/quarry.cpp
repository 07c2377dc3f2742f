// Each random draw has a statement or a list element of its own: arguments are evaluated in no fixed order.
#include "frozen/1.0/games/games.hpp"

#include <instep/core/copy_on_write.hpp>
#include <instep/core/members.hpp>
#include <instep/core/outline.hpp>
#include <instep/core/pool.hpp>
#include <instep/replay/game.hpp>

namespace cross {
namespace {

using namespace instep;

struct Quarry {
    static constexpr std::string_view name = "quarry/1";
    using Input = Stick;

    World world = World::create({.rules = 2}).value();
    Random random{7};
    BodyId land;
    Pool<BodyId> rocks;
    CopyOnWrite<std::vector<Wide>> areas;
    INSTEP_FIELDS(world, random, land, rocks, areas)

    /// A circle, or a loop that may cross itself.
    Outline blot(Vec2 center) {
        Outline outline = Outline::circle(center, random.between(0.01_fx, 1.5_fx), 9);
        const Fixed roughness = random.chance(0.5_fx) ? 1 : 0;
        for (Vec2& point : outline.points) {
            point += Vec2{random.between(-1_fx, 1_fx), random.between(-1_fx, 1_fx)} * roughness;
        }
        return outline;
    }

    void add_rock(Vec2 position) {
        BodyDef def{.position = position};
        const std::vector<Polygon> pieces = decompose(blot({})).value();
        for (const Polygon& piece : pieces) {
            def.shapes.push_back({.geometry = piece});
        }
        rocks.insert(world.create_body(def).value());
    }

    void tick(Tick<Input>& tick) {
        if (tick.number() == 1) {
            land = world.create_body({.type = BodyType::static_body, .position = {9000, 0}, .angle = 0.1_fx})
                       .value();
            Outline island = Outline::circle({9000, -6}, 12, 50);
            island.holes.push_back(Outline::circle({9003, -4}, 2).points);
            fill(world, land, island).value();
        }
        const Vec2 place{9000 + random.between(-10_fx, 10_fx), random.between(-8_fx, 6_fx)};
        if (tick.number() % 40 == 1) {
            add_rock({place.x, 9});
        }
        const Outline outline = blot(place);
        const Wide area = *(tick.number() % 3 == 0 ? fill(world, land, outline, {.tag = tick.number() % 2})
                                                   : carve(world, land, outline));
        areas.edit([&](std::vector<Wide>& list) { list.push_back(area); });
        for (auto [id, rock] : rocks) {
            if (tick.number() % 25 == 0) {
                carve(world, rock, blot(world.body(rock)->center + Vec2{1, 0})).value();
            }
            if (world.body(rock)->position.y < -10 || world.shapes(rock).empty()) {
                world.destroy_body(rock);
                rocks.erase(id);
            }
        }
        world.step();
    }
};

}  // namespace

Golden quarry_golden() {
    return {"quarry-rules2", 200, make_simulation<Quarry>()};
}

}  // namespace cross
