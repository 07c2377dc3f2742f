#include "physics/stage.hpp"

#include <instep/core/explosion.hpp>

namespace instep::test {

TEST_CASE("an explosion pushes a body by its width, however many shapes it has") {
    const int pieces = GENERATE(1, 2, 25);
    Stage stage = Stage::weightless();
    const BodyId wall = must(stage.create_body({.position = {3, 0}}));
    for (int i = 0; i < pieces; ++i) {
        must(stage.add_shape(
            wall, {.geometry = Box{1, fx(2.0 / pieces)}, .offset = at(0, (2.0 * i + 1) / pieces - 1)}));
    }
    const auto hits = must(explode(stage, {.radius = 5, .impulse_per_length = 7}));
    REQUIRE(hits.size() == 1);
    CHECK(hits[0].body == wall);
    CHECK(hits[0].strength == 1);
    CHECK(to_double(hits[0].impulse.x) == about(14, 0.005));
    CHECK(stage.read(wall).vx == about(7, 0.005));
    CHECK(stage.read(wall).vy == about(0, 0.005));
    CHECK(stage.read(wall).spin == about(0, 0.005));
}

TEST_CASE("an explosion fades over its falloff, wakes what it reaches, and reports all bodies") {
    Stage stage({.gravity = {}});
    const auto ball = [&](Vec2 position) { return stage.add(position, unit_ball, {.awake = false}); };
    const BodyId faded = ball({10, 13.5_fx});
    const BodyId full = ball({9, 10});
    const BodyId beyond = ball({16.6_fx, 10});
    const BodyId floor = stage.fix({0, 9}, {.geometry = Plane{}});
    stage.add({11, 10}, {.geometry = Circle{0.5_fx}, .filter = {.category = 2}});
    const Fixed sign = GENERATE(1_fx, -1_fx);
    const auto hits = must(explode(stage, {{10, 10}, 2, 4, 8 * sign}, {.mask = 1}));
    REQUIRE(hits.size() == 3);
    CHECK(hits[0] == ExplosionHit{faded, {10, 13}, 0.75_fx, {0, 6 * sign}});
    CHECK(hits[1] == ExplosionHit{full, {9.5_fx, 10}, 1, {-8 * sign, 0}});
    CHECK(hits[2] == ExplosionHit{floor, {10, 9}, 1, {}});
    CHECK(stage.read(faded).vy == about(to_double(sign) * 6 / (half_turn / 4), 0.001));
    CHECK_FALSE(stage.read(beyond).awake);
}

TEST_CASE("an explosion pushes only the part of a long body that it reaches, and turns it") {
    Stage stage = Stage::weightless();
    const BodyId beam = stage.add({20, 3.5_fx}, {.geometry = Box{100, 1}});
    // A circle of radius 5 cuts a chord of 8 from a line 3 away.
    CHECK(to_double(must(explode(stage, {.radius = 5, .impulse_per_length = 100})).at(0).impulse.y) ==
          about(800, 0.01));
    CHECK(stage.read(beam).spin == about(-800 * 20 / (100 * (100.0 * 100 + 1) / 12), 0.001));
}

TEST_CASE("an explosion within a body pushes its centre away, and bad ones are refused") {
    Stage stage = Stage::weightless();
    const BodyId box = stage.add({}, unit_box);
    CHECK(must(explode(stage, {.radius = 5, .impulse_per_length = 2})).at(0).impulse == WideVec2{});
    must(explode(stage, {.position = {0, 0.25_fx}, .radius = 5, .impulse_per_length = 2}));
    CHECK(stage.body(box)->velocity == Vec2{0, -2});
    must(explode(stage, {{-3, 0}, limits::max_shape_reach, limits::max_shape_reach, Wide::max()}));
    CHECK(stage.body(box)->velocity.x == limits::max_speed);
    CHECK(explode(stage, {.radius = -1}).error().message == "radius is -1; it must be at least 0");
    CHECK(explode(stage, {.falloff = 2001}).error().message == "falloff is 2001; it must be at most 2000");
}

}  // namespace instep::test
