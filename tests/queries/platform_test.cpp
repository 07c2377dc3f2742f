#include "walker.hpp"

using namespace instep;
using namespace reference;
using namespace scenes;

TEST_CASE("a character rides a platform without lag, and takes its velocity into a jump") {
    const Vec2 velocity = GENERATE(Vec2{5, 0}, Vec2{0, 20}, Vec2{-3, -20});
    Walker game;
    const BodyId lift =
        game.block({-5, -1}, {5, 0}, BodyType::kinematic_body, {.one_way = GENERATE(Vec2{}, Vec2{0, 1})});
    game.stand({});
    REQUIRE(game.world.set_velocity(lift, velocity));
    const auto offset = [&] {
        return point_of(game.world.body(game.hero.body())->position - game.world.body(lift)->position);
    };
    const Point start = offset();
    for (int i = 0; i < 120; ++i) {
        game.tick(0);
        REQUIRE(size_of(offset() - start) < 0.001);
    }
    CHECK(game.play(60, 2) == 0);
    CHECK(size_of(offset() - start - 2.0) < 0.002);

    game.tick(0, 5);
    CHECK(game.hero.velocity() == velocity + Vec2{0, 5});
    int airborne = 0;
    for (; !game.hero.ground() && airborne < 100; ++airborne) {
        game.tick(game.hero.velocity().x);
    }
    CHECK(airborne == about(2 * 5 / 9.81 * 60, 2));
    CHECK(game.hero.velocity() == Vec2{});
    CHECK(size_of(offset() - start - 2.0) < 0.1);
}

TEST_CASE("a character keeps its spot on a turning platform until that is too steep") {
    Walker game;
    const BodyId beam = game.block({-9, -0.5_fx}, {9, 0.5_fx}, BodyType::kinematic_body);
    game.stand({4, 0.5_fx});
    REQUIRE(game.world.set_angular_velocity(beam, 0.5_fx));
    CHECK(game.play(90) == 0);
    const Point foot = point_of(game.hero.position()) - Point{0, 0.6};
    CHECK(size_of(foot - Point{4, 0.5 + girth} * std::polar(1.0, 0.75)) < 0.005);
    CHECK(game.play(30) > 20);
}

TEST_CASE("a character follows a platform that is moved by hand, and falls when it goes") {
    Walker game;
    const BodyId slab = game.block({-1, -1}, {1, 0});
    game.stand({});
    REQUIRE(game.world.set_position(slab, {3, 1.5_fx}));
    CHECK(game.play(1) == 0);
    CHECK(game.x() == about(3));
    CHECK(game.y() == about(2 + standing));
    REQUIRE(game.world.destroy_body(slab));
    CHECK(game.play(5) == 5);
}

TEST_CASE("a conveyor carries a character, and a wall holds it back") {
    Walker game;
    const bool belt = GENERATE(false, true);
    const BodyId deck =
        game.block({-50, -1}, {50, 0}, BodyType::kinematic_body, {.surface_speed = belt ? 2 : 0});
    game.block({5, 0.1_fx}, {6, 5});
    game.stand({});
    REQUIRE(game.world.set_velocity(deck, {belt ? 0 : 2, 0}));
    const double start = game.x();
    game.play(60);
    CHECK(game.x() - start == about(2));
    game.play(180);
    CHECK(game.x() == about(5 - girth));
}

TEST_CASE("a moving wall shoves a character, and crushes it rather than push it through another") {
    Walker game;
    game.floor();
    game.block({3, 0}, {3.05_fx, 9});
    const BodyId ram = game.block({-5, 0}, {-1, 3}, BodyType::kinematic_body);
    game.stand({});
    REQUIRE(game.world.set_velocity(ram, {3, 0}));
    game.play(60);
    CHECK(game.x() == about(2 + girth, 0.06));
    CHECK_FALSE(game.hero.crushed());
    game.play(15);
    CHECK(game.hero.crushed());
    for (int i = 0; i < 200; ++i) {
        game.tick(0);
        REQUIRE(game.x() < 3 - girth + 0.001);
    }
}

TEST_CASE("a character jumps up through a one-way platform, stands on it and drops through it") {
    Walker game;
    game.floor();
    game.block({-3, 2}, {0, 2.2_fx}, BodyType::static_body, {.one_way = {0, 1}});
    game.block({0, 2}, {3, 2.2_fx}, BodyType::static_body, {.one_way = {0, 1}});
    game.stand({});
    game.tick(0, 5);
    game.play(90);
    CHECK(game.y() == about(standing));
    game.tick(0, 8);
    game.play(120);
    CHECK(game.y() == about(2.2 + standing));
    CHECK(game.play(30, -2) + game.play(30, 2) == 0);
    game.tick(0, 0, {.drop_through = true});
    game.play(60);
    CHECK(game.y() == about(standing));
    game.tick(0, 0, {.drop_through = true});
    CHECK(game.hero.ground());
    game.tick(0, 8);
    game.play(120);
    CHECK(game.y() == about(2.2 + standing));
}

TEST_CASE("a rising one-way platform picks up a character, from the air or from the floor") {
    Walker game;
    const bool floor = GENERATE(false, true);
    const Fixed speed = GENERATE(0.5_fx, 4.25_fx, 31_fx);
    const BodyId lift = game.block({-3, -3.2_fx}, {3, -3}, BodyType::kinematic_body, {.one_way = {0, 1}});
    if (floor) {
        game.floor();
    }
    game.spawn({0, 0.92_fx});
    REQUIRE(game.world.set_velocity(lift, {0, speed}));
    game.play(480);
    CAPTURE(floor, speed);
    CHECK(game.y() == about(-3 + 8 * to_double(speed) + standing, 0.005));
}

TEST_CASE("a character pushes a crate with at most its force") {
    Walker game;
    game.block({-100, -1}, {100, 0}, BodyType::static_body, {.friction = 0.5_fx});
    const auto crate = [&](Fixed mass) {
        return game.block({0.312_fx, 0}, {1.312_fx, 1}, BodyType::dynamic_body,
                          {.density = mass, .friction = 0.5_fx});
    };
    const auto moved = [&](BodyId body) { return to_double(game.world.body(body)->position.x) - 0.812; };
    game.stand({});
    SECTION("a light one goes at the character's speed") {
        const BodyId body = crate(5);
        game.play(120, 3);
        CHECK(moved(body) == about(2 * (3 - 0.5 * 9.81 / 60), 0.12));
        CHECK(game.x() == about(moved(body), 0.06));
    }
    SECTION("a heavy one speeds up at F / m - friction g") {
        const BodyId body = crate(80);
        game.play(60, 5);
        CHECK(moved(body) == about((500.0 / 80 - 0.5 * 9.81) / 2, 0.05));
    }
    SECTION("one that friction holds stays") {
        const BodyId body = crate(120);
        game.play(120, 5);
        CHECK(moved(body) == about(0, 0.01));
        CHECK(game.x() == about(0, 0.01));
    }
}

TEST_CASE("a character weighs on what it stands on") {
    Walker game;
    game.floor();
    const BodyId crate = game.block({-1, 0}, {1, 1}, BodyType::dynamic_body, {.density = 10});
    game.stand({0, 1});
    CHECK(game.play(60) == 0);
    CHECK(to_double(game.world.contacts(crate).at(0).normal_impulse) ==
          Approx((20 + 70) * 9.81 / 60).epsilon(0.02));
}

TEST_CASE("sensors and dynamic bodies meet a character, and filters apply") {
    Walker game;
    game.floor();
    game.block({1, 0}, {2, 3}, BodyType::static_body, {.filter = {.mask = 1}});
    const BodyId gate = game.block({3, 0}, {4, 3}, BodyType::static_body, {.sensor = true});
    game.stand({}, {.filter = {.category = 2}});
    const BodyId ball =
        *game.world.create_body({.position = {0, 3}, .shapes = {{.geometry = Circle{0.2_fx}}}});
    game.play(60);
    CHECK(to_double(game.world.body(ball)->position.y) == about(1.81 + 0.2, 0.01));
    CHECK(game.y() == about(standing));
    REQUIRE(game.world.destroy_body(ball));
    std::vector<double> places;
    for (int i = 0; i < 120; ++i) {
        game.tick(3);
        for (const auto* events : {&game.world.events().sensor_enter, &game.world.events().sensor_leave}) {
            for (const SensorEvent& event : *events) {
                CHECK(event.sensor_body == gate);
                CHECK(event.visitor == game.hero.shape());
                places.push_back(game.x());
            }
        }
    }
    REQUIRE(places.size() == 2);
    CHECK(places[0] == about(2.7, 0.06));
    CHECK(places[1] == about(4.3, 0.06));
}

TEST_CASE("two characters that walk into each other come to rest") {
    Walker game;
    game.floor();
    game.stand({-2, 0});
    Character other = *Character::create(game.world, {2.03_fx, 0.911_fx});
    Vec2 before;
    for (int i = 0; i < 90; ++i) {
        before = other.position();
        REQUIRE(other.move(game.world, {-5, -1}));
        game.tick(5);
    }
    CHECK(distance(other.position(), before) < 0.0002_fx);
    CHECK(to_double(other.position().x) - game.x() == about(0.61, 0.011));
}

TEST_CASE("a character goes through what is excluded from it or disabled", "[rules2]") {
    const bool dynamic = GENERATE(false, true);
    const bool disable = GENERATE(false, true);
    CAPTURE(dynamic, disable);
    Walker game;
    game.floor();
    const BodyId ledge = game.block({-1, 2}, {1, 3});
    const BodyId wall = game.block({2, 0}, {3, 5});
    const BodyId ram = game.block({8, 0.1_fx}, {9, 5}, BodyType::kinematic_body);
    game.stand({0, 3}, {.dynamic = dynamic});
    REQUIRE(game.world.set_velocity(ram, {-3, 0}));
    for (const BodyId body : {ledge, wall, ram}) {
        REQUIRE((disable ? game.world.set_enabled(body, false)
                         : game.world.set_excluded(game.hero.body(), body, true)));
    }
    game.play(60);
    CHECK(game.y() == about(standing, 0.002));
    game.play(120, 3);
    CHECK(game.x() == about(6, 0.002));

    REQUIRE(game.world.set_enabled(game.hero.body(), false));
    CHECK(game.hero.move(game.world, {}).error().message == "the character's body is disabled");
}
