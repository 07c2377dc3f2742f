#include "physics/stage.hpp"

namespace instep::test {

TEST_CASE("a locked axis ignores gravity, forces and impulses, and the other does not", "[rules2]") {
    Stage stage({.gravity = {2, -10}});
    const BodyId box = stage.add({1, 5}, unit_box, {.lock_y = true});
    must(stage.apply_force(box, {60, 600}));
    must(stage.apply_impulse(box, {0, 3}, {1.5_fx, 5}));
    stage.run(60);
    CHECK(stage.body(box)->position.y == 5);
    CHECK(stage.read(box).vx == about(3, 0.001));
    // The lock acts at the centre of mass, so the whole torque is left: 3 × 0.5 / (1 / 6).
    CHECK(stage.read(box).spin == about(9, 0.01));
}

TEST_CASE("a body that is locked in x slides up a wedge that drives into it", "[rules2]") {
    Stage stage;
    const BodyId piston =
        stage.add({0, 0.6_fx}, {.geometry = Circle{0.5_fx}, .friction = 0}, {.lock_x = true});
    stage.ground();
    stage.add({-1, 0}, {.geometry = Polygon{{{-8, 0}, {0, 0}, {-8, 4}}}},
              {.type = BodyType::kinematic_body, .velocity = {2, 0}});
    stage.run(150);
    CHECK(stage.body(piston)->position.x == 0);
    CHECK(stage.read(piston).vy == about(1, 0.01));
    CHECK(stage.read(piston).y == about(2 + 0.5 * std::sqrt(1.25), 0.01));
}

TEST_CASE("a platform that is locked in y bears a heavy load, and a fast one", "[rules2]") {
    const auto [density, speed] = GENERATE(std::pair(1, 0), std::pair(100, 0), std::pair(1000, 0),
                                           std::pair(1, 300), std::pair(30, 10));
    CAPTURE(density, speed);
    Stage stage;
    const BodyId platform =
        stage.add({}, {.geometry = Box{2, 0.5_fx}}, {.fixed_rotation = true, .lock_y = true});
    const BodyId load = stage.add({0, speed > 0 ? 3 : 0.75_fx}, {.geometry = Box{1, 1}, .density = density},
                                  {.velocity = {0, -speed}});
    stage.run(240);
    CHECK(stage.body(platform)->position.y == 0);
    CHECK(stage.read(load).y == about(0.75, 0.02));
}

// A unit mass that strikes another at 45°, which can only move along y, meets an inverse mass of 1 + 1/2.
TEST_CASE("a bounce off a locked body follows the formula", "[rules2]") {
    Stage stage({.gravity = {}, .sleep = false});
    const ShapeDef steel{.geometry = Circle{0.5_fx}, .friction = 0, .restitution = 1};
    const BodyId bead = stage.add({}, steel, {.lock_x = true});
    const BodyId ball = stage.add({-2, -2}, steel, {.velocity = {3, 3}});
    stage.run(60);
    CHECK(stage.body(bead)->position.x == 0);
    CHECK(stage.read(bead).vy == about(4, 0.005));
    CHECK(stage.read(ball).vx == about(-1, 0.005));
    CHECK(stage.read(ball).vy == about(-1, 0.005));
}

TEST_CASE("a body that is locked in both axes turns like one on a hinge", "[rules2]") {
    const auto spin = [](bool locked) {
        Stage stage({.gravity = {}, .sleep = false});
        const BodyId bar =
            stage.add({}, {.geometry = Box{4, 0.2_fx}, .friction = 0}, {.lock_x = locked, .lock_y = locked});
        if (!locked) {
            must(stage.create_joint({.body_b = bar}));
        }
        stage.add({1.5_fx, -1}, {.geometry = Circle{0.2_fx}, .density = 5, .restitution = 0.5_fx},
                  {.velocity = {0, 4}});
        stage.run(20);
        CHECK(length(stage.body(bar)->position) <= (locked ? 0 : 0.001_fx));
        return stage.read(bar).spin;
    };
    CHECK(spin(true) > 1);
    CHECK(spin(true) == about(spin(false), 0.01));
}

TEST_CASE("axis locks are changed in play, refuse a velocity, and need rules 2", "[rules2]") {
    Stage stage;
    const BodyId box = stage.add({}, unit_box, {.velocity = {1, 2}});
    must(stage.apply_force(box, {0, 50}));
    must(stage.set_axis_locks(box, false, true));
    CHECK(stage.body(box)->velocity == Vec2{1, 0});
    CHECK(stage.set_velocity(box, {0, 1}).error().message == "velocity is (0, 1), but the body has lock_y");
    stage.reload();
    stage.run(60);
    CHECK(stage.body(box)->position == Vec2{1, 0});
    must(stage.set_axis_locks(box, false, false));
    stage.run(60);
    CHECK(stage.read(box).vy == about(-g, 0.002));
    CHECK(World().create_body({.lock_x = true}).error().message == "lock_x needs rules 2");
}

}  // namespace instep::test
