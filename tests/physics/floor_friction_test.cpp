#include "physics/stage.hpp"

namespace instep::test {
namespace {

Stage seen_from_above(std::uint32_t tick_rate = 60, std::uint32_t substeps = 4) {
    return Stage({.gravity = {}, .tick_rate = tick_rate, .substeps = substeps, .sleep = false});
}

}  // namespace

TEST_CASE("floor friction stops a body in a straight line after v² / 2a", "[rules2]") {
    const double density = GENERATE(0.001, 1.0, 20000.0);
    const auto [tick_rate, substeps] = GENERATE(std::pair(60U, 4U), std::pair(30U, 1U), std::pair(240U, 16U));
    CAPTURE(density, tick_rate);
    Stage stage = seen_from_above(tick_rate, substeps);
    const BodyId crate = stage.add({}, {.geometry = Box{1, 2}, .density = fx(density)},
                                   {.velocity = {6, -8}, .floor_friction = 5});
    stage.run(static_cast<int>(tick_rate));
    CHECK(stage.read(crate).speed() == about(5, 0.005));
    stage.run(static_cast<int>(2 * tick_rate));
    // Each substep moves it by the velocity that it ends with, which loses v h / 2.
    const double distance = 10 - 5.0 / tick_rate / substeps;
    CHECK(stage.read(crate).x == about(0.6 * distance, 0.01));
    CHECK(stage.read(crate).y == about(-0.8 * distance, 0.01));
    CHECK(stage.body(crate)->velocity == Vec2{});
}

TEST_CASE("floor friction brakes a spin at the radius of gyration", "[rules2]") {
    const double radius = GENERATE(0.05, 0.7, 30.0);
    Stage stage = seen_from_above();
    const BodyId disc = stage.add({}, {.geometry = Circle{fx(radius)}},
                                  {.angular_velocity = fx(6 / radius), .floor_friction = 2});
    stage.run(60);
    CHECK(6 - stage.read(disc).spin * radius == about(2 * std::numbers::sqrt2, 0.01));
    stage.run(90);
    CHECK(stage.read(disc).spin == 0);
}

// Farkas, Bartels, Unger and Wolf, "Frictional coupling between sliding and spinning motion", 2003.
TEST_CASE("a body stops sliding and spinning at one moment, and slides farther for its spin", "[rules2]") {
    Stage stage = seen_from_above();
    const BodyId disc =
        stage.add({}, unit_ball, {.velocity = {2, 0}, .angular_velocity = 15, .floor_friction = 3});
    for (int tick = 0; tick < 180; ++tick) {
        stage.step();
        REQUIRE((stage.read(disc).vx > 0) == (stage.read(disc).spin > 0));
    }
    CHECK(stage.read(disc).speed() == 0);
    CHECK(stage.read(disc).x > 2 * (2.0 * 2 / (2 * 3)));
}

TEST_CASE("floor friction holds against a weaker push, directly or through a box or a joint", "[rules2]") {
    enum class Link : std::uint8_t { none, contact, rope, hinge };
    const Link link = GENERATE(Link::none, Link::contact, Link::rope, Link::hinge);
    const double force = GENERATE(4.5, 7.0);
    CAPTURE(link, force);
    Stage stage = seen_from_above();
    const BodyId crate = stage.add({}, unit_box, {.floor_friction = 5});
    const BodyId pushed =
        link == Link::none ? crate : stage.add({link == Link::contact ? -1 : 3, 0}, unit_box);
    if (link == Link::rope) {
        must(stage.create_joint({.type = JointType::distance,
                                 .body_a = crate,
                                 .body_b = pushed,
                                 .anchor_b = Vec2{3, 0},
                                 .limits = JointLimits{0, 3}}));
    } else if (link == Link::hinge) {
        must(stage.create_joint({.body_a = crate, .body_b = pushed, .anchor = {1, 0}}));
    }
    const auto push = [&](int ticks) {
        for (int tick = 0; tick < ticks; ++tick) {
            must(stage.apply_force(pushed, at(force, 0)));
            stage.step();
        }
        return stage.read(crate);
    };
    const Reading before = push(60);
    const Reading after = push(300);
    CHECK(after.vx - before.vx == about(std::max(force - 5, 0.0) * 5 / (link == Link::none ? 1 : 2), 0.005));
    CHECK((force > 5 || after.x == about(before.x, 0.0002)));
}

TEST_CASE("floor friction is changed in play, checked, and needs rules 2", "[rules2]") {
    Stage stage({.gravity = {}});
    const BodyId crate = stage.add({}, unit_box, {.velocity = {3, 0}});
    must(stage.set_floor_friction(crate, 6));
    stage.reload();
    for (int tick = 0; tick < 90; ++tick) {
        must(stage.set_floor_friction(crate, 6));
        stage.step();
    }
    CHECK(stage.read(crate).x == about(0.75, 0.01));
    CHECK_FALSE(stage.read(crate).awake);
    CHECK(stage.body(crate)->floor_friction == 6);
    CHECK(stage.set_floor_friction(crate, -1).error().message ==
          "floor_friction is -1; it must be at least 0");
    CHECK(stage.set_floor_friction(crate, limits::max_floor_friction).ok());
    CHECK_FALSE(stage.set_floor_friction(crate, limits::max_floor_friction + Fixed::epsilon()).ok());
    CHECK(World().create_body({.floor_friction = 1}).error().message == "floor_friction needs rules 2");
}

}  // namespace instep::test
