#include "walker.hpp"

#include <algorithm>

using namespace instep;
using namespace reference;
using namespace scenes;

namespace {

/// A closed room of thin walls with a jagged floor, full of obstacles; with `moving`, also of lifts and
/// crates.
void build_rough_level(Walker& game, Random& random, Vec2 origin, bool moving) {
    std::vector<Vec2> outline{{15, 12}, {-15, 12}};
    for (int x = -15; x <= 15; ++x) {
        outline.push_back({x, random.between(-1_fx, 1_fx) * random.unit() * 2});
    }
    const BodyId room = *game.world.create_body({.type = BodyType::static_body, .position = origin});
    REQUIRE(game.world.add_chain(room, outline, true));
    for (int i = 0; i < 45; ++i) {
        const Vec2 place =
            origin + Vec2{random.between(-15_fx, 15_fx), random.between(-1_fx, 6_fx) * random.unit()};
        Geometry geometry = any_geometry(random, random.between(0.1_fx, 1_fx), true);
        geometry = std::holds_alternative<ChainLink>(geometry) ? Box{1, 0.25_fx} : geometry;
        add_static(game.world, place, {.geometry = geometry});
    }
    for (int i = 0; moving && i < 12; ++i) {
        const bool crate = i % 2 == 0;
        REQUIRE(game.world.create_body(
            {.type = crate ? BodyType::dynamic_body : BodyType::kinematic_body,
             .position = origin + Vec2{2 * i - 12, crate ? 8 : 3},
             .velocity = any_point(random, 1),
             .angular_velocity = random.between(-1_fx, 1_fx),
             .shapes = {{.geometry = Box{crate ? 0.7_fx : 3, 0.5_fx}, .density = 20}}}));
    }
}

std::vector<Figure> static_figures(const World& world) {
    std::vector<Figure> walls;
    for (const ShapeId id : all_shapes(world)) {
        if (world.body(world.shape(id)->body)->type == BodyType::static_body) {
            walls.push_back(figure_of(world, id));
        }
    }
    return walls;
}

}  // namespace

TEST_CASE("a character that wanders through rough levels is never in a wall or through one") {
    for (std::uint64_t seed = 0; seed < 24; ++seed) {
        Random random(seed);
        Walker game;
        const Vec2 origin = seed % 3 == 0 ? Vec2{-29000, 29000} : Vec2{};
        build_rough_level(game, random, origin, seed % 2 == 0);
        const std::vector<Figure> walls = static_figures(game.world);
        const Fixed radius = random.between(0.15_fx, 0.5_fx);
        const CharacterDef def{.radius = radius, .height = radius * random.between(2, 6)};
        game.spawn(origin + Vec2{0, 10}, def);
        Fixed run;
        double travelled = 0;
        int stranded = 0;
        for (int tick = 0; tick < 1500; ++tick) {
            CAPTURE(seed, tick);
            run =
                random.chance(0.03_fx) ? random.between(-8_fx, 8_fx) * (random.chance(0.1_fx) ? 40 : 1) : run;
            const Point before = point_of(game.hero.position());
            game.tick(run, random.chance(0.05_fx) ? random.between(2_fx, 14_fx) : 0);
            const Point after = point_of(game.hero.position());
            travelled += size_of(after - before);
            stranded = !game.hero.ground() && size_of(after - before) < 0.001 ? stranded + 1 : 0;
            REQUIRE(stranded < 30);
            REQUIRE(std::abs(after.real() - to_double(origin.x)) < 15);
            REQUIRE(std::abs(after.imag() - to_double(origin.y) - 5) < 7);

            const Point half{0, to_double(def.height / 2 - radius)};
            const Figure capsule{{after - half, after + half}, to_double(radius)};
            double least = 1;
            for (const Figure& wall : walls) {
                if (size_of(wall.corners[0] - after) < 5) {
                    least = std::min(least, gap(wall, capsule));
                    // A short move cannot go round a corner, so its middle's straight way must be free.
                    REQUIRE((size_of(after - before) > 0.7 || size_of(after - before) < 0.2 ||
                             least_gap(wall, Figure{{before}}, after - before) > 0.001));
                }
            }
            REQUIRE(least > 0.005);
        }
        CHECK(travelled > 20);
    }
}

TEST_CASE("restoring a character and its world from bytes changes nothing later") {
    Random random(1);
    Walker game;
    build_rough_level(game, random, {}, true);
    game.spawn({0, 10});
    Walker restored = game;
    Fixed run;
    for (int tick = 0; tick < 400; ++tick) {
        run = tick % 40 == 0 ? random.between(-8_fx, 8_fx) : run;
        const Fixed jump = random.chance(0.05_fx) ? 9 : 0;
        game.tick(run, jump);
        restored.tick(run, jump);
        const auto bytes = to_bytes(restored);
        REQUIRE((bytes == to_bytes(game)));
        restored = tick % 5 == 0 ? *from_bytes<Walker>(bytes) : restored;
    }
}
