#include "player.hpp"

using namespace instep;
using namespace reference;
using namespace scenes;

TEST_CASE("a character keeps its spot on a platform whatever is on it or against it", "[rules2]") {
    const Vec2 velocity = GENERATE(Vec2{0, 1}, Vec2{0, 12}, Vec2{3, 2}, Vec2{-4, 0});
    const Fixed mass = GENERATE(0.2_fx, 500_fx);
    CAPTURE(velocity, mass);
    Player game;
    const BodyId lift = game.block({-9, -0.2_fx}, {9, 0}, BodyType::kinematic_body,
                                   {.one_way = GENERATE(Vec2{}, Vec2{0, 1})});
    game.stand({});
    REQUIRE(game.world.set_fixed_rotation(game.crate({-0.25_fx, 1.82_fx}, {0.25_fx, 2.3_fx}, mass), true));
    game.crate({0.31_fx, 0}, {1.3_fx, 0.8_fx}, mass);
    game.crate({-1.3_fx, 0}, {-0.31_fx, 0.8_fx}, mass);
    game.play(20);
    REQUIRE(game.world.set_velocity(lift, velocity));
    for (int tick = 0; tick < 40; ++tick) {
        REQUIRE(game.play(1) == 0);
        REQUIRE(size_of(game.at() - game.at(lift) - Point{0, 0.1 + standing}) < 0.002);
        REQUIRE_FALSE(game.hero.crushed());
    }
}

TEST_CASE("a character carries a crate up a slope, and another character up a lift", "[rules2]") {
    Player game;
    SECTION("a crate") {
        game.slope(20);
        game.stand({});
        const BodyId hat = game.crate({-0.9_fx, 1.84_fx}, {0.9_fx, 2}, 5);
        REQUIRE(game.world.set_fixed_rotation(hat, true));
        game.play(20);
        game.play(60, 1);
        CHECK(game.x() == about(std::cos(radians(20)), 0.01));
        CHECK(game.at(hat).imag() > game.y() + 0.9);
    }
    SECTION("a character") {
        const BodyId lift = game.block({-9, -0.2_fx}, {9, 0}, BodyType::kinematic_body, {.one_way = {0, 1}});
        game.stand({});
        Character upper = *Character::create(game.world, {0, 2.75_fx});
        for (int tick = 0; tick < 60; ++tick) {
            REQUIRE(game.world.set_velocity(lift, {0, tick < 20 ? 0 : 3}));
            REQUIRE(upper.move(game.world, {0, upper.velocity().y - 9.81_fx / 60}));
            game.tick(0);
        }
        CHECK(game.y() == about(2 + standing));
        CHECK(to_double(upper.position().y) == about(game.y() + 1.81));
    }
}

TEST_CASE("a character rides a lift that a motor drives, and does not hold it up", "[rules2]") {
    Player game;
    const BodyId lift = game.crate({-2, -0.2_fx}, {2, 0}, 300);
    const JointId rail = *game.world.create_joint(
        {.type = JointType::prismatic, .body_b = lift, .axis = Vec2{0, 1}, .motor = Motor{0, 1000000}});
    game.stand({}, {.dynamic = GENERATE(false, true)});
    for (const int speed : {3, 0, -3, 0}) {
        CAPTURE(speed, game.hero.def().dynamic);
        REQUIRE(game.world.set_motor(rail, Motor{speed, 1000000}));
        for (int tick = 0; tick < 40; ++tick) {
            game.tick(0);
            REQUIRE(game.hero.ground());
            REQUIRE(game.gap_to(shape_of(game.world, lift)) == about(0.025, 0.045));
        }
        CHECK(to_double(game.world.body(lift)->velocity.y) == about(speed, 0.02));
    }
}

TEST_CASE("a moving wall shoves a character in the tick that it arrives", "[rules2]") {
    Player game;
    const int speed = GENERATE(2, 100);
    game.slope(0);
    const BodyId ram = game.block({-1.1_fx, 0}, {-1, 3}, BodyType::kinematic_body);
    game.stand({}, {.dynamic = GENERATE(false, true)});
    REQUIRE(game.world.set_velocity(ram, {speed, 0}));
    for (int tick = 0; tick < 60; ++tick) {
        game.tick(0);
        REQUIRE(game.at().real() == about(std::max(game.at(ram).real() + 0.05 + girth, 0.0)));
    }
    CHECK(game.hero.wall().value().body == ram);
}

TEST_CASE("a sensor sees a character or a kinematic body that crosses it within a tick", "[rules2]") {
    const auto sensor_type =
        GENERATE(BodyType::static_body, BodyType::kinematic_body, BodyType::dynamic_body);
    // A kinematic character, a dynamic one, a box and a blade that turns.
    const int kind = GENERATE(0, 1, 2, 3);
    CAPTURE(sensor_type, kind);
    Player game({.gravity = {}, .tick_rate = 20});
    const auto gate = [&](Fixed bottom) {
        return game.block({10, bottom}, {10.02_fx, bottom + 1}, sensor_type, {.sensor = true});
    };
    const BodyId crossed = gate(0);
    // This one it only brushes. The sweep that every fast dynamic body gets counts an exact touch as a
    // crossing.
    gate(kind == 1 ? 0.901_fx : 0.9_fx);
    if (kind < 2) {
        game.spawn({}, {.dynamic = kind == 1});
    } else if (kind == 2) {
        const BodyId box = game.block({-0.1_fx, 0}, {0.1_fx, 0.9_fx}, BodyType::kinematic_body);
        REQUIRE(game.world.set_velocity(box, {60, 0}));
    } else {
        const BodyId blade = game.block({7.5_fx, -2}, {12.5_fx, -1.98_fx}, BodyType::kinematic_body);
        REQUIRE(game.world.set_angular_velocity(blade, 9));
    }
    std::vector<BodyId> entered;
    std::size_t left = 0;
    for (int tick = 0; tick < 8; ++tick) {
        if (kind < 2) {
            REQUIRE(game.hero.move(game.world, {60, 0}));
        }
        game.world.step();
        for (const SensorEvent& event : game.world.events().sensor_enter) {
            entered.push_back(event.sensor_body);
        }
        left += game.world.events().sensor_leave.size();
    }
    CHECK(entered == std::vector{crossed});
    CHECK(left == 1);
}

namespace {

/// A bowl with a jagged floor: a chain, boxes, or one-way segments.
BodyId make_rough_bowl(World& world, Random& random, Vec2 origin, std::uint64_t kind) {
    std::vector<Vec2> points{{-9, 60}};
    for (int x = -8; x <= 8; x += 2) {
        points.push_back({x, random.between(-1_fx, 1_fx)});
    }
    points.push_back({9, 60});
    const BodyId bowl = *world.create_body({.type = BodyType::kinematic_body, .position = origin});
    if (kind == 0) {
        REQUIRE(world.add_chain(bowl, points));
    }
    for (std::size_t i = 1; kind != 0 && i < points.size(); ++i) {
        const Vec2 a = points[i - 1];
        const Vec2 b = points[i];
        const bool floor = i > 1 && i + 1 < points.size();
        const Vec2 depth{0, 0.5_fx};
        REQUIRE(world.add_shape(
            bowl,
            {.geometry = kind == 1 && floor ? Geometry{Polygon{{a - depth, b - depth, b, a}}} : Segment{a, b},
             .one_way = kind == 2 && floor ? Vec2{0, 1} : Vec2{}}));
    }
    return bowl;
}

}  // namespace

TEST_CASE("a character under random held input on random moving ground is never inside or beneath it",
          "[rules2]") {
    for (std::uint64_t seed = 0; seed < 24; ++seed) {
        Random random(seed);
        const std::uint32_t rate = seed % 5 == 0 ? 30 : 60;
        Player game({.tick_rate = rate});
        const Vec2 origin = seed % 7 == 0 ? Vec2{-29000, 29000} : Vec2{};
        const BodyId bowl = make_rough_bowl(game.world, random, origin, seed % 3);
        const std::vector<ShapeId> pieces = game.world.shapes(bowl);
        const Fixed radius = random.between(0.15_fx, 0.5_fx);
        const CharacterDef def{
            .radius = radius, .height = radius * random.between(2, 6), .dynamic = seed % 4 == 3};
        game.spawn(origin + Vec2{0, 3}, def);
        for (int i = 0; i < 4 && seed % 2 == 0; ++i) {
            game.crate(origin + Vec2{-0.3_fx, 5 + i}, origin + Vec2{0.3_fx, 5.5_fx + i},
                       random.between(1, 200));
        }
        Fixed run;
        for (int tick = 0; tick < 400; ++tick) {
            CAPTURE(seed, tick);
            const BodyState before = *game.world.body(bowl);
            if (random.chance(0.04_fx) || abs(before.angle) > 0.3_fx) {
                REQUIRE(game.world.set_velocity(bowl, any_point(random, 6)));
                REQUIRE(game.world.set_angular_velocity(bowl,
                                                        random.between(-0.5_fx, 0.5_fx) - before.angle * 2));
            }
            run = random.chance(0.04_fx) ? random.between(-12_fx, 12_fx) : run;
            const bool jumps = random.chance(0.03_fx) && game.hero.ground();
            game.glide({run, jumps ? random.between(2_fx, 8_fx) : game.hero.velocity().y - 9.81_fx / rate});

            const Point middle = game.at();
            const Point half{0, to_double(def.height / 2 - radius)};
            const Figure capsule{{middle - half, middle + half}, to_double(radius)};
            double least = 1;
            for (const ShapeId piece : pieces) {
                least = std::min(least, gap(figure_of(game.world, piece), capsule));
            }
            REQUIRE(least > (def.dynamic ? -0.005 : 0.005));
            const BodyState after = *game.world.body(bowl);
            const Vec2 below = after.to_world({after.to_local(vec2_of(middle)).x, -3});
            REQUIRE(
                cast_ray(game.world, vec2_of(middle), below, {.dynamic_bodies = false, .two_sided = true}));
            REQUIRE_FALSE(game.hero.crushed());
        }
    }
}

TEST_CASE("a crate that is knocked away does not carry its rider through a moving wall", "[rules2]") {
    Player game;
    game.floor();
    const BodyId crate = game.crate({-1, 0}, {1, 1}, 100);
    const BodyId wall = game.block({0.4_fx, 1.1_fx}, {0.42_fx, 4}, BodyType::kinematic_body);
    game.stand({0, 1});
    REQUIRE(game.world.set_velocity(wall, {0, 0.1_fx}));
    REQUIRE(game.hero.move(game.world, {}));
    REQUIRE(game.world.set_velocity(crate, {40, 0}));
    game.world.step();
    game.play(5);
    CHECK(game.x() == about(0.4 - girth));
}

TEST_CASE("characters on moving ground among sensors go on alike in a world that is reloaded", "[rules2]") {
    Random random(5);
    Player game;
    const BodyId bowl = make_rough_bowl(game.world, random, {}, 2);
    for (int i = -3; i <= 3; ++i) {
        game.block({2 * i, 2}, {2 * i + 0.05_fx, 4}, BodyType::static_body, {.sensor = true});
        game.crate({2 * i, 5}, {2 * i + 0.5_fx, 5.5_fx}, 90);
    }
    game.spawn({-1, 3});
    std::pair<Walker, Character> kept{game, *Character::create(game.world, {1, 3}, {.dynamic = true})};
    kept.first.world = game.world;
    auto reloaded = kept;
    for (int tick = 0; tick < 200; ++tick) {
        const Vec2 shake = any_point(random, 3);
        const Fixed run = tick % 40 < 20 ? 14 : -14;
        for (auto* pair : {&kept, &reloaded}) {
            auto& [walker, other] = *pair;
            REQUIRE(walker.world.set_velocity(bowl, shake));
            REQUIRE(
                other.move(walker.world, {-run, other.velocity().y - 0.2_fx}, {.drop_through = tick == 170}));
            walker.tick(run, tick % 30 == 0 ? 5 : 0);
        }
        const auto bytes = to_bytes(reloaded);
        REQUIRE((bytes == to_bytes(kept)));
        reloaded = *from_bytes<decltype(kept)>(bytes);
    }
}
