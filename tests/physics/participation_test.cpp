// Disabled bodies, and pairs that are excluded from collision.
#include "physics/stage.hpp"

#include <instep/core/queries.hpp>

namespace instep::test {

TEST_CASE("a disabled body keeps its pose and velocity, and goes on from there", "[rules2]") {
    Stage stage;
    const BodyId ball = stage.add({0, 5}, unit_ball, {.velocity = {2, 3}, .angular_velocity = 1});
    Stage unbroken = stage;
    must(stage.set_enabled(ball, false));
    must(stage.apply_impulse(ball, {5, 5}));
    stage.run(30);
    stage.reload();
    CHECK(stage.body(ball)->position == Vec2{0, 5});
    CHECK_FALSE(stage.body(ball)->enabled);
    CHECK(stage.awake_count() == 0);
    CHECK(stage.kinetic_energy() == 0);
    must(stage.set_enabled(ball, true));
    stage.run(30);
    unbroken.run(30);
    CHECK(stage.body(ball)->position == unbroken.body(ball)->position);
    CHECK(stage.body(ball)->rotation == unbroken.body(ball)->rotation);
}

TEST_CASE("a body from a pool is set up while it is disabled", "[rules2]") {
    Stage stage({.gravity = {}});
    const BodyId shot = stage.add({}, unit_ball, {.type = BodyType::static_body, .enabled = false});
    must(stage.set_type(shot, BodyType::dynamic_body));
    must(stage.add_shape(shot, {.geometry = Box{1, 1}, .offset = {2, 0}}));
    must(stage.set_transform(shot, {10, 0}, 0));
    must(stage.set_velocity(shot, {0, 3}));
    must(stage.set_gravity({0, 1}));
    stage.run(10);
    CHECK(overlap_point(stage, {12, 0}).empty());
    must(stage.set_enabled(shot, true));
    CHECK(overlap_point(stage, {12, 0}).size() == 1);
    CHECK(to_double(stage.mass(shot)->mass) == about(1 + half_turn / 4, 0.001));
    stage.run(60);
    CHECK(stage.read(shot).x == about(10, 0.0001));
    CHECK(stage.read(shot).y == about(3.5, 0.005));
}

TEST_CASE("disabling a support ends its contacts and overlaps, and drops what slept on it", "[rules2]") {
    const BodyType type = GENERATE(BodyType::static_body, BodyType::kinematic_body, BodyType::dynamic_body);
    Stage stage;
    stage.ground();
    const BodyId support = stage.add({0, 0.5_fx}, unit_box, {.type = type});
    const BodyId load = stage.add({0, 1.5_fx}, unit_box);
    const BodyId zone = stage.add({1, 0.5_fx}, {.geometry = Box{1.5_fx, 0.5_fx}, .sensor = true},
                                  {.type = BodyType::kinematic_body});
    stage.run(90);
    REQUIRE(stage.awake_count() == 0);
    must(stage.set_enabled(support, false));
    CHECK(cast_ray(stage, {-2, 0.5_fx}, {2, 0.5_fx}) == std::nullopt);
    stage.step();
    CHECK(stage.events().contact_end.size() == (type == BodyType::dynamic_body ? 2 : 1));
    CHECK(stage.events().sensor_leave.size() == 1);
    CHECK(stage.contacts(support).empty());
    stage.run(90);
    CHECK(stage.read(load).y == about(0.5, 0.002));
    must(stage.set_position(support, {1.2_fx, 0.5_fx}));
    must(stage.set_enabled(support, true));
    stage.step();
    CHECK(stage.visitors(stage.shapes(zone).front()).size() == 2);
}

TEST_CASE("the joints of a disabled body hold nothing until it is back", "[rules2]") {
    const BodyType type = GENERATE(BodyType::static_body, BodyType::kinematic_body);
    Stage stage;
    const BodyId hook = stage.add({}, unit_ball, {.type = type});
    const BodyId lamp = stage.add({0, -2}, unit_ball);
    const JointId rod = must(stage.create_joint(
        {.type = JointType::distance, .body_a = hook, .body_b = lamp, .anchor_b = Vec2{0, -2}}));
    stage.run(90);
    must(stage.set_enabled(hook, false));
    stage.reload();
    stage.run(60);
    CHECK(stage.read(lamp).vy == about(-g, 0.002));
    CHECK(stage.joint(rod)->force == WideVec2{});
    must(stage.set_position(hook, stage.body(lamp)->position + Vec2{0, 2}));
    must(stage.set_enabled(hook, true));
    stage.run(20);
    CHECK(stage.read(hook).y - stage.read(lamp).y == about(2, 0.001));
    CHECK(to_double(stage.joint(rod)->force.y) == about(g * half_turn / 4, 0.05));
}

TEST_CASE("a disabled tile leaves a real corner", "[rules2]") {
    Stage stage({.gravity = {}});
    stage.fix({}, unit_box);
    must(stage.set_enabled(stage.fix({1, 0}, unit_box), false));
    const BodyId box = stage.add({3, 0.99_fx}, unit_box, {.velocity = {-3, 0}, .fixed_rotation = true});
    stage.run(90);
    CHECK(stage.read(box).x == about(1, 0.002));
}

TEST_CASE("an excluded pair passes through each other, and through nothing else", "[rules2]") {
    const Fixed speed = GENERATE(4_fx, 300_fx);
    const BodyType type = GENERATE(BodyType::static_body, BodyType::dynamic_body);
    Stage stage({.gravity = {}});
    const BodyId shield = stage.add({2, 0}, unit_box, {.type = type});
    must(stage.add_shape(shield, {.geometry = Circle{1}, .sensor = true}));
    stage.fix({6, 0}, unit_box);
    const BodyId shot = stage.add({}, unit_ball, {.velocity = {speed, 0}, .bullet = true});
    must(stage.set_excluded(shot, shield, true));
    stage.reload();
    CHECK(stage.excluded(shield) == std::vector{shot});
    for (int tick = 0; tick < 120; ++tick) {
        stage.step();
        REQUIRE(stage.events().sensor_enter.empty());
    }
    CHECK(stage.body(shield)->position == Vec2{2, 0});
    CHECK(stage.read(shot).x == about(5, 0.005));
}

TEST_CASE("an exclusion acts on sleepers at once, can be ended, and ends with its body", "[rules2]") {
    Stage stage;
    stage.ground();
    const BodyId lower = stage.add({0, 0.5_fx}, unit_box);
    const BodyId upper = stage.add({0, 1.5_fx}, unit_box);
    stage.run(90);
    must(stage.set_excluded(lower, upper, true));
    stage.run(90);
    CHECK(stage.read(upper).y == about(0.5, 0.002));
    must(stage.set_excluded(upper, lower, false));
    stage.run(120);
    CHECK(distance(stage.body(upper)->position, stage.body(lower)->position) > 0.99_fx);
    must(stage.set_excluded(lower, upper, true));
    must(stage.destroy_body(upper));
    CHECK(stage.add({}, unit_box).index == upper.index);
    CHECK(stage.excluded(lower).empty());
}

TEST_CASE("exclusions are limited, and they and disabling need rules 2", "[rules2]") {
    Stage stage;
    const BodyId hub = must(stage.create_body({}));
    for (std::uint32_t i = 0; i < limits::max_exclusions; ++i) {
        must(stage.set_excluded(hub, must(stage.create_body({})), true));
    }
    stage.reload();
    CHECK(stage.set_excluded(must(stage.create_body({})), hub, true).error().message ==
          "count of a body's exclusions is 1025; it must be 0 to 1024");
    CHECK(stage.set_excluded(hub, hub, true).error().message ==
          "bodies of an exclusion are one and the same");
    CHECK(stage.set_excluded(hub, {}, true).error().message == "body handle is empty");

    World old;
    const BodyId one = must(old.create_body({}));
    CHECK(old.set_excluded(one, must(old.create_body({})), true).error().message ==
          "an exclusion needs rules 2");
    CHECK(old.set_enabled(one, false).error().message == "enabled is false, which needs rules 2");
}

}  // namespace instep::test
