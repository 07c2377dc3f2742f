#include "physics/stage.hpp"

namespace instep::test {
namespace {

/// A tower of light squares, and then one that is `ratio` times as heavy, which is returned.
BodyId load_tower(Stage& stage, int height, Fixed ratio, Fixed size = 1, Vec2 velocity = {}) {
    for (int i = 0; i < height; ++i) {
        stage.add({0, size * i + size / 2}, {.geometry = Box{size, size}}, {.velocity = velocity});
    }
    return stage.add({0, size * height + size / 2}, {.geometry = Box{size, size}, .density = ratio},
                     {.velocity = velocity});
}

}  // namespace

TEST_CASE("a box bears up to 1,000 times its mass, and sinks under 2 cm", "[rules2]") {
    const Fixed ratio = GENERATE(10, 100, 1000);
    const Fixed size = GENERATE(0.25_fx, 1_fx);
    CAPTURE(ratio, size);
    Stage stage({.sleep = false, .rules = 2});
    const BodyId ground = stage.ground();
    const BodyId load = load_tower(stage, 1, ratio, size);
    double lowest = 10;
    for (int tick = 0; tick < 180; ++tick) {
        stage.step();
        lowest = std::min(lowest, stage.read(load).y);
    }
    CHECK(lowest > 1.5 * to_double(size) - 0.02);
    CHECK(stage.read(load).speed() < 0.001);
    CHECK(stage.read(load).x == about(0, 0.005));
    const double weight = to_double(stage.mass(load)->mass) * (1 + 1 / to_double(ratio)) * g;
    CHECK(to_double(stage.contacts(ground).front().normal_impulse) * 60 == Approx(weight).epsilon(0.01));
}

TEST_CASE("a tower sags no more under a heavy load than under a light one", "[rules2]") {
    const auto sag = [](Fixed ratio) {
        Stage stage({.sleep = false, .rules = 2});
        stage.ground();
        const BodyId load = load_tower(stage, 5, ratio);
        stage.run(240);
        return 5.5 - stage.read(load).y;
    };
    const double light = sag(7);
    CHECK(sag(100) < light);
    CHECK(sag(500) < light);
}

TEST_CASE("a tower of 40 sags about as little as one of 10, and stands straight", "[rules2]") {
    const auto top_of = [](int height) {
        Stage stage({.sleep = false, .rules = 2});
        stage.ground();
        const BodyId top = load_tower(stage, height - 1, 1);
        stage.run(300);
        return stage.read(top);
    };
    const Reading tall = top_of(40);
    CHECK(39.5 - tall.y < 1.25 * (9.5 - top_of(10).y));
    CHECK(tall.x == about(0, 0.02));
}

TEST_CASE("reloading a heavily loaded tower, or changing its kernel, changes nothing", "[rules2]") {
    Stage plain({.sleep = false, .rules = 2});
    plain.ground();
    load_tower(plain, 16, GENERATE(1, 40));
    Stage varied = plain;
    for (int tick = 0; tick < 60; ++tick) {
        varied.reload();
        must(varied.set_kernel(Kernel::portable));
        plain.step();
        varied.step();
    }
    CHECK(to_bytes<World>(plain) == to_bytes<World>(varied));
}

TEST_CASE("a heavily loaded box slides as friction says", "[rules2]") {
    Stage stage({.sleep = false, .rules = 2});
    stage.ground(0.015_fx);
    const BodyId load = load_tower(stage, 1, 500, 1, {3, 0});
    stage.run(120);
    CHECK(3 - stage.read(load).vx == Approx(2 * std::sqrt(0.015 * 0.6) * g).epsilon(0.02));
}

TEST_CASE("a heavy crate that creeps against a locked post stops at it", "[rules2]") {
    const double speed = GENERATE(0.3, 0.6, 1.1);
    Stage stage({.gravity = {}});
    stage.add({}, unit_box, {.lock_x = true});
    const BodyId crate = stage.add({-1.05_fx, 0}, {.geometry = Box{1, 1}, .density = 200});
    for (int tick = 0; tick < 60; ++tick) {
        must(stage.set_velocity(crate, at(speed, 0)));
        stage.step();
    }
    CHECK(stage.read(crate).x == about(-1, 0.005));
}

TEST_CASE("a heavy crate that drops on a light plank stops dead, whatever holds the plank", "[rules2]") {
    enum class Support : std::uint8_t { floor, lock, weld, rods };
    const Support support = GENERATE(Support::floor, Support::lock, Support::weld, Support::rods);
    const int density = GENERATE(3, 10, 60);
    const int speed = GENERATE(3, 30);
    CAPTURE(support, density, speed);
    Stage stage;
    const bool locked = support == Support::lock;
    const BodyId plank =
        stage.add({}, {.geometry = Box{2, 0.5_fx}}, {.fixed_rotation = locked, .lock_y = locked});
    if (support == Support::floor) {
        stage.ground(0.6_fx, {0, -0.25_fx});
    } else if (support == Support::weld) {
        must(stage.create_joint({.type = JointType::weld, .body_b = plank}));
    }
    for (int x = -1; support == Support::rods && x <= 1; x += 2) {
        must(stage.create_joint(
            {.type = JointType::distance, .body_b = plank, .anchor = {x, 4}, .anchor_b = Vec2{x, 0}}));
    }
    const BodyId crate =
        stage.add({0, 3}, {.geometry = Box{1, 1}, .density = density}, {.velocity = {0, -speed}});
    bool landed = false;
    for (int tick = 0; tick < 90; ++tick) {
        stage.step();
        landed = landed || stage.read(crate).y < 0.76;
        REQUIRE((!landed || stage.read(crate).y == about(0.75, 0.02)));
    }
    CHECK(landed);
}

}  // namespace instep::test
