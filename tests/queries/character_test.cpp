#include "walker.hpp"

#include <algorithm>

using namespace instep;
using namespace reference;
using namespace scenes;

TEST_CASE("a character lands, walks at its speed, jumps v²/2g high and stops at walls and ceilings") {
    Walker game;
    game.floor();
    const BodyId wall = game.block({10, 0}, {11, 9});
    const BodyId roof = game.block({9, 2.5_fx}, {10, 3});
    game.stand({});
    CHECK(game.y() == about(standing));
    CHECK(game.hero.ground()->normal == Vec2{0, 1});
    CHECK(game.play(60, 5) == 0);
    CHECK(game.x() == about(5));
    CHECK(distance(game.world.body(game.hero.body())->position, game.hero.position()) <= Fixed::epsilon());

    game.tick(0, 6);
    double top = 0;
    while (!game.hero.ground()) {
        top = std::max(top, game.y());
        game.tick(0);
    }
    CHECK(top - standing == about(6 * 6 / (2 * 9.81) + 6.0 / 60 / 2, 0.005));

    game.play(90, 5);
    CHECK(game.x() == about(10 - girth));
    CHECK(game.hero.wall().value().body == wall);
    CHECK(game.hero.velocity() == Vec2{});
    game.tick(0, 100);
    CHECK(game.y() == about(2.5 - standing));
    CHECK(game.hero.ceiling().value().body == roof);
    CHECK(game.hero.velocity().y == 0);
}

TEST_CASE("a character stands still on a gentle slope and walks it at its speed") {
    const int degrees = GENERATE(-45, -10, 30, 45);
    const double angle = degrees * std::numbers::pi / 180;
    Walker game;
    game.slope(degrees);
    game.stand({});
    const Vec2 start = game.hero.position();
    game.play(300);
    CHECK(game.hero.position() == start);
    CHECK(game.world.awake_count() == 0);
    CHECK(game.play(120, 4) == 0);
    CHECK(size_of(point_of(game.hero.position() - start) - std::polar(8.0, angle)) < 0.01);
}

TEST_CASE("a character cannot get up a steep slope, and slides down it at g sin(a)") {
    Walker game;
    game.slope(50);
    const double angle = 50 * std::numbers::pi / 180;
    SECTION("walking and jumping") {
        game.floor();
        game.stand({-2, 0});
        CHECK(game.play(120, 8) == 0);
        CHECK(game.y() == about(standing));
        CHECK(game.x() == about(-girth * std::tan(angle / 2)));
        for (int i = 0; i < 300; ++i) {
            game.tick(8, 4);
            REQUIRE(game.y() < standing + 4 * 4 / (2 * 9.81) + 0.05);
        }
    }
    SECTION("sliding, even while running at it") {
        game.spawn({0, from_double(0.6 + girth / std::cos(angle))});
        const Vec2 start = game.hero.position();
        CHECK(game.play(60, GENERATE(0_fx, 8_fx)) == 60);
        CHECK(to_double(distance(game.hero.position(), start)) ==
              about(9.81 * std::sin(angle) / 2 * 61 / 60, 0.02));
    }
}

TEST_CASE("a character stands in the crack between two steep slopes, and can jump out") {
    Walker game;
    game.slope(60);
    game.slope(-70);
    game.spawn({0, 3});
    game.play(90);
    CHECK(game.play(30) == 0);
    CHECK(game.play(30, 3) == 0);
    const double low = game.y();
    game.tick(0, 6);
    CHECK(game.y() == about(low + 0.1));
}

TEST_CASE("a character walks up a step of its step height and no higher, at any speed") {
    const Fixed speed = GENERATE(0.2_fx, 2_fx, 12_fx);
    const Fixed limit = GENERATE(0.2_fx, 0.3_fx, 0.6_fx);
    for (const Fixed height : {limit / 2, limit, limit + 0.01_fx}) {
        CAPTURE(speed, limit, height);
        Walker game;
        game.floor();
        game.block({0.5_fx, 0}, {9, height});
        game.stand({}, {.step_height = limit});
        CHECK(game.play((60 / speed).to_int(), speed) == 0);
        CHECK(game.y() == about(standing + (height <= limit ? to_double(height) : 0)));
        CHECK((height <= limit ? game.x() > 0.95 : game.x() < 0.25));
    }
}

TEST_CASE("a character keeps to stairs both ways, unless it may not snap or has no headroom") {
    Walker game;
    game.floor();
    for (int i = 1; i <= 10; ++i) {
        game.block({i * 0.3_fx + 1, 0}, {20, i * 0.2_fx});
    }
    SECTION("up and down") {
        const Fixed speed = GENERATE(1_fx, 3_fx, 6_fx);
        game.stand({});
        CHECK(game.play((360 / speed).to_int(), speed) == 0);
        CHECK(game.y() == about(2 + standing));
        CHECK(game.x() == about(6, 0.3));
        CHECK(game.play((360 / speed).to_int(), -speed) == 0);
        CHECK(game.y() == about(standing));
    }
    SECTION("without snapping") {
        game.stand({5, 2}, {.snap_distance = 0});
        CHECK(game.play(60, -6) > 20);
    }
    SECTION("under a low roof") {
        game.block({0.6_fx, 1.9_fx}, {1.6_fx, 2});
        game.stand({});
        game.play(60, 3);
        CHECK(game.x() < 1.3);
    }
}

TEST_CASE("a character follows a drop of its snap distance, and falls off a deeper one") {
    for (const Fixed drop : {0.25_fx, 1.5_fx}) {
        Walker game;
        game.floor();
        game.block({-5, 0}, {0, drop});
        game.stand({-1, drop});
        CHECK((game.play(90, 3) == 0) == (drop < 0.3_fx));
        CHECK(game.y() == about(standing));
    }
}

TEST_CASE("a character crosses tiles and chains as it does one slab") {
    const Vec2 origin = GENERATE(Vec2{}, Vec2{29000, -29000});
    const auto path = [&](int kind) {
        Walker game;
        std::vector<Vec2> chain;
        for (int i = 0; i < 40; ++i) {
            const Fixed from = Fixed{i} / 2;
            const Fixed onto = kind == 0 ? 20 : from + 0.5_fx;
            if (kind == 1 || (kind == 0 && i == 0)) {
                game.block(origin + Vec2{from, -0.5_fx}, origin + Vec2{onto, 0});
                game.block(origin + Vec2{20, from}, origin + Vec2{20.5_fx, onto});
            }
            chain.insert(chain.begin() + i, {origin + Vec2{from, 0}, origin + Vec2{20, 19.5_fx - from}});
        }
        if (kind == 2) {
            REQUIRE(game.world.add_chain(*game.world.create_body({.type = BodyType::static_body}), chain));
        }
        game.stand(origin + Vec2{1, 0});
        std::vector<Vec2> places;
        for (int i = 0; i < 400; ++i) {
            game.tick(7, i == 200 ? 12 : 0);
            places.push_back(game.hero.position());
        }
        return places;
    };
    const std::vector<Vec2> slab = path(0);
    for (const int kind : {1, 2}) {
        const std::vector<Vec2> places = path(kind);
        for (std::size_t i = 0; i < slab.size(); ++i) {
            CAPTURE(kind, i);
            REQUIRE(distance(places[i], slab[i]) < 0.0005_fx);
        }
    }
}

TEST_CASE("a character gets out of the shapes that it is put into") {
    Walker game;
    for (int i = 0; i < 12; ++i) {
        game.block({i % 4 - 2, -i / 4 - 1}, {i % 4 - 1, -i / 4});
    }
    game.spawn({GENERATE(0_fx, 0.1_fx, 0.5_fx), GENERATE(0.85_fx, 0.3_fx, -0.5_fx)});
    game.play(2);
    CHECK(game.y() == about(standing));
    CHECK(game.hero.ground());
    CHECK_FALSE(game.hero.crushed());
}

TEST_CASE("a character seen from above slides along walls of any angle") {
    Walker game;
    game.slope(30);
    game.spawn({-0.25_fx, 0.45_fx}, {.radius = 0.5_fx, .height = 1, .top_down = true});
    const Vec2 start = game.hero.position();
    for (int i = 0; i < 60; ++i) {
        REQUIRE(game.hero.move(game.world, {0, -4}));
        game.world.step();
    }
    CHECK(to_double(distance(game.hero.position(), start)) == about(2, 0.01));
    CHECK(to_double(length(game.hero.velocity())) == about(2));
    CHECK(game.hero.wall());
    CHECK_FALSE(game.hero.ground());
}

TEST_CASE("a character crouches with its feet in place, and rises only where there is room") {
    Walker game;
    game.floor();
    game.block({1, 1.2_fx}, {3, 2});
    game.stand({});
    REQUIRE(game.hero.redefine(game.world, {.height = 1}));
    CHECK(to_double(game.hero.feet().y) == about(0.01));
    CHECK(game.play(60, 2) == 0);
    CHECK(game.hero.redefine(game.world, {}).error().message ==
          "capsule of height 1.8 and radius 0.3 would overlap shape 1");
    game.play(60, 2);
    REQUIRE(game.hero.redefine(game.world, {}));
    CHECK(game.play(1) == 0);
    CHECK(game.x() == about(4));
    CHECK(game.y() == about(standing));
    CHECK(to_double(game.world.shape(game.hero.shape())->bounds.upper.y) == about(1.81));
}

TEST_CASE("a character teleports, stops at the edge of the range, and refuses what is out of range") {
    Walker game;
    CHECK(game.hero.move(game.world, {}).error().message == "body handle is empty");
    CHECK(Character::create(game.world, {}, {.height = 0.5_fx})
              .error()
              .message.starts_with("height is 0.5; it must be at least"));
    CHECK(Character::create(game.world, {}, {.skin = 0}).error().message ==
          "skin is 0; it must be at least 0.002");
    CHECK(Character::create(game.world, {31000, 0}).error().message.starts_with("position is"));
    CHECK(game.world.body_count() == 0);
    game.spawn({});
    CHECK(game.hero.move(game.world, {401, 0}).error().message.starts_with("velocity is (401, 0)"));
    CHECK_FALSE(game.hero.teleport(game.world, {0, -31000}));
    REQUIRE(game.hero.teleport(game.world, {29990, -29999}));
    game.play(60, 400);
    CHECK(game.hero.position() == Vec2{30000, -30000});
    REQUIRE(game.world.destroy_body(game.hero.body()));
    CHECK(game.hero.move(game.world, {}).error().message.ends_with("the handle is stale"));
    CHECK_FALSE(game.hero.redefine(game.world, {}));
}

TEST_CASE("a character from damaged bytes moves or is refused") {
    Walker game;
    game.floor();
    game.block({0.4_fx, 0}, {1, 0.2_fx});
    game.stand({});
    const auto sound = to_bytes(game.hero);
    int moved = 0;
    for (std::size_t i = 0; i < sound.size() * 3; ++i) {
        auto bytes = sound;
        bytes[i / 3] = static_cast<decltype(bytes)::value_type>(std::array{0x00, 0x7f, 0x80}[i % 3]);
        if (Result<Character> hero = from_bytes<Character>(bytes)) {
            World world = game.world;
            moved += hero->move(world, {9, -1}) ? 1 : 0;
            hero->redefine(world, {.height = 1});
            world.step();
        }
    }
    CHECK(moved > 100);
}
