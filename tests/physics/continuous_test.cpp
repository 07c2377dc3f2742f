#include "physics/stage.hpp"

#include <instep/core/random.hpp>

#include <algorithm>

namespace instep::test {

TEST_CASE("nothing passes a thin wall at any speed") {
    const double speed = GENERATE(5.0, 50.0, 99.0, 150.0, 400.0);
    const auto wall = GENERATE(Geometry{Box{0.01_fx, 500}}, Geometry{Segment{{0, -250}, {0, 250}}},
                               Geometry{ChainLink{{0, -250}, {0, 250}}});
    const auto shot = GENERATE(Geometry{Circle{0.004_fx}}, Geometry{Box{0.2_fx, 0.1_fx}},
                               Geometry{Capsule{{-1, 0}, {1, 0}, 0.02_fx}});
    Stage stage = Stage::weightless();
    stage.fix({10, 0}, {.geometry = wall});
    const BodyId body = stage.add({}, {.geometry = shot}, {.velocity = at(speed, 1), .angular_velocity = 5});
    std::size_t hits = 0;
    for (int i = 0; i < 150; ++i) {
        stage.step();
        hits += stage.events().hits.size();
        REQUIRE(stage.read(body).x < 10);
    }
    CHECK(hits > 0);
}

TEST_CASE("bodies that rattle at full speed in a closed room stay in it") {
    const std::uint64_t seed = GENERATE(range<std::uint64_t>(0, 25));
    CAPTURE(seed);
    Random random(seed);
    Stage stage({.tick_rate = seed % 3 == 0 ? 20U : 60U, .substeps = seed % 4 == 0 ? 1U : 4U});
    const std::vector<Vec2> room{{-5, -5}, {5, -5}, {5, 5}, {-5, 5}};
    const BodyId walls = must(stage.create_body({.type = BodyType::static_body}));
    if (seed % 2 == 0) {
        must(stage.add_chain(walls, room, /*loop=*/true));
    }
    for (std::size_t i = 0; i < 4 && seed % 2 == 1; ++i) {
        must(stage.add_shape(walls, {.geometry = Segment{room[i], room[(i + 1) % 4]}}));
    }
    std::vector<BodyId> bodies;
    for (int i = 0; i < 16; ++i) {
        const Fixed size = random.between(0.02_fx, 0.8_fx);
        const std::array<Geometry, 3> kinds{Circle{size}, Box{size, 0.9_fx},
                                            Capsule{{-size, 0}, {size, 0}, 0.05_fx}};
        const Fixed density = i % 5 == 0 ? 200 : 1;
        bodies.push_back(
            stage.add({2 * (i % 4) - 3, 2 * (i / 4) - 3},
                      {.geometry = kinds[i % 3], .density = density, .restitution = random.unit()},
                      {.bullet = i % 7 == 0}));
    }
    for (int tick = 0; tick < 200; ++tick) {
        const Fixed x = random.between(-400_fx, 400_fx);
        const Vec2 velocity{x, random.between(-400_fx, 400_fx)};
        must(stage.set_velocity(bodies[random.below(16)], velocity));
        stage.step();
        for (const BodyId body : bodies) {
            REQUIRE(std::max(std::abs(stage.read(body).x), std::abs(stage.read(body).y)) < 5);
        }
    }
}

TEST_CASE("a fast ball stops at the wall, not short of it, and bounces by its restitution") {
    const double speed = GENERATE(20.0, 90.0, 300.0);
    const double restitution = GENERATE(0.0, 0.75);
    Stage stage = Stage::weightless();
    stage.fix(at(12.3, 0), {.geometry = Plane{{-1, 0}}});
    const BodyId ball = stage.add({}, {.geometry = Circle{0.1_fx}, .restitution = fx(restitution)},
                                  {.velocity = at(speed, 0)});
    stage.run(60);
    CHECK(stage.read(ball).vx == about(-speed * restitution, 0.001));
    CHECK((restitution > 0 || stage.read(ball).x == about(12.2, 0.002)));
}

TEST_CASE("a near miss stays a miss") {
    const double speed = GENERATE(0.5, 2.0, 10.0, 60.0, 350.0);
    const auto obstacle = GENERATE(unit_box, unit_ball);
    const auto shot = GENERATE(Geometry{Circle{0.1_fx}}, Geometry{Box{0.2_fx, 0.2_fx}});
    const BodyType type = GENERATE(BodyType::static_body, BodyType::dynamic_body);
    CAPTURE(speed, obstacle.geometry.index(), shot.index());
    Stage stage = Stage::weightless();
    stage.add(at(1.37, 0), obstacle, {.type = type});
    const BodyId body =
        stage.add(at(0, 0.603), {.geometry = shot}, {.velocity = at(speed, 0), .bullet = true});
    for (int i = 0; i < 300; ++i) {
        stage.step();
        REQUIRE(stage.events().contact_begin.empty());
    }
    CHECK(stage.body(body)->velocity == at(speed, 0));
}

TEST_CASE("bullets hit each other, and what sleeps") {
    Stage stage({.gravity = {}});
    const ShapeDef pellet{.geometry = Circle{0.02_fx}, .restitution = 1};
    const BodyId left = stage.add({-9, 0}, pellet, {.velocity = {390, 0}, .bullet = true});
    const Fixed speed = GENERATE(-350_fx, 3_fx, 0_fx);
    const BodyId right =
        stage.add({9, 0}, pellet, {.velocity = {speed, 0}, .bullet = true, .awake = speed != 0});
    std::size_t begun = 0;
    std::size_t ended = 0;
    for (int i = 0; i < 10; ++i) {
        stage.step();
        begun += stage.events().contact_begin.size();
        ended += stage.events().contact_end.size();
    }
    CHECK(stage.read(left).vx == about(to_double(speed), 0.001));
    CHECK(stage.read(right).vx == about(390, 0.001));
    CHECK(begun == 1);
    CHECK(ended == 1);
}

TEST_CASE("a bullet that is set off within a tick hits a dynamic plank") {
    Stage stage = Stage::weightless();
    stage.add(at(-0.56, 0), {.geometry = Circle{0.5_fx}, .density = 1000}, {.velocity = {80, 0}});
    const BodyId bullet = stage.add({}, {.geometry = Circle{0.05_fx}}, {.bullet = true});
    const BodyId plank = stage.add(at(1, 0), {.geometry = Box{0.02_fx, 4}, .density = 30000});
    stage.step();
    CHECK(stage.read(bullet).x < stage.read(plank).x);
}

TEST_CASE("a fast bat takes a pellet along, but not through a wall") {
    const double speed = GENERATE(30.0, 110.0, 390.0);
    Stage stage({.gravity = {}, .substeps = GENERATE(4U, 16U), .sleep = false});
    const BodyId bat = stage.add({}, {.geometry = Box{0.05_fx, 4}},
                                 {.type = BodyType::kinematic_body, .velocity = at(speed, 0)});
    must(stage.add_shape(bat, {.geometry = Box{0.05_fx, 2}}));
    const BodyId pellet = stage.add(at(7.3, 0), {.geometry = Circle{0.05_fx}});
    stage.fix({40, 0}, {.geometry = Segment{{0, -5}, {0, 5}}});
    for (int i = 0; i < 100; ++i) {
        stage.step();
        REQUIRE(stage.read(pellet).x > std::min(stage.read(bat).x, 39.0));
        REQUIRE(stage.read(pellet).x < 40);
        const bool met = !stage.events().contact_begin.empty() && stage.read(bat).x < 8 + speed / 60;
        REQUIRE((!met || stage.read(pellet).x < stage.read(bat).x + 0.2));
    }
}

TEST_CASE("a pusher that nothing can stop squeezes no body through a wall") {
    Stage stage = Stage::weightless();
    stage.fix({2, 0}, {.geometry = Segment{{0, -50}, {0, 50}}});
    stage.add({}, {.geometry = Box{1, 40}},
              {.type = BodyType::kinematic_body, .velocity = {GENERATE(1, 10), 0}});
    const BodyId box =
        stage.add({1, 0}, {.geometry = GENERATE(Geometry{Box{0.3_fx, 0.3_fx}}, Geometry{Circle{0.15_fx}})});
    for (int i = 0; i < 200; ++i) {
        stage.step();
        REQUIRE(stage.read(box).x < 2);
    }
}

}  // namespace instep::test
