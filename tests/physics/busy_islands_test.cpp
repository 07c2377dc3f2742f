// Crowds that have too many impacts to resolve one by one.
#include "physics/impacts.hpp"

namespace instep::test {
namespace {

/// Twelve staggered rows in a closed room, 10 m square.
std::vector<BodyId> add_packed_room(Stage& stage, const ShapeDef& shape, Vec2 velocity) {
    for (const Vec2 inward : {Vec2{0, 1}, Vec2{0, -1}, Vec2{1, 0}, Vec2{-1, 0}}) {
        stage.fix(Vec2{0, 5} - inward * 5, {.geometry = Plane{inward}, .friction = 0});
    }
    std::vector<BodyId> bodies;
    for (int row = 0; row < 12; ++row) {
        for (int i = 0; i < 19; ++i) {
            bodies.push_back(stage.add(at(i * 0.51 - 4.7 + row % 2 * 0.25, 0.5 + row * 0.46), shape,
                                       {.velocity = velocity}));
        }
    }
    return bodies;
}

TEST_CASE("a packed crowd of perfectly elastic bodies gains no energy", "[rules2]") {
    const bool round = GENERATE(true, false);
    const int speed = GENERATE(5, 15, 40);
    CAPTURE(round, speed);
    Stage stage({.gravity = {}, .rules = newest_rules});
    add_packed_room(stage, elastic(round ? Geometry{Circle{0.25_fx}} : Geometry{Box{0.4_fx, 0.4_fx}}),
                    {0, -speed});
    const double before = to_double(stage.kinetic_energy());
    double peak = 0;
    for (int tick = 0; tick < 40; ++tick) {
        stage.step();
        peak = std::max(peak, to_double(stage.kinetic_energy()));
    }
    CHECK(peak <= before * 1.001);
}

TEST_CASE("a busy row of balls rebounds from a floor at its restitution", "[rules2]") {
    const double restitution = GENERATE(0.3, 0.8, 1.0);
    CAPTURE(restitution);
    Stage stage = pool_table();
    stage.fix({}, elastic(Plane{}, 0));
    // They touch, and so are one island with 60 impacts.
    std::vector<BodyId> balls;
    balls.reserve(60);
    for (int i = 0; i < 60; ++i) {
        balls.push_back(
            stage.add(at(i * 0.5, 0.5), elastic(Circle{0.25_fx}, restitution), {.velocity = {0, -6}}));
    }
    stage.run(8);
    for (const BodyId ball : balls) {
        CHECK(stage.read(ball).vy == about(6 * restitution, 0.01));
    }
    // An exact impact would have left them part of a tick to rise in.
    CHECK(stage.read(balls.front()).y == about(0.25 + 5 * 6 * restitution / 60, 0.002));
}

TEST_CASE("a busy row of crates that land flat rebounds straight", "[rules2]") {
    const double restitution = GENERATE(0.3, 0.8);
    const double height = GENERATE(1.0, 1.4, 2.3, 4.9);
    CAPTURE(restitution, height);
    Stage stage({.gravity = {0, -10}, .rules = newest_rules});
    stage.fix({0, -0.5_fx}, elastic(Box{90, 1}, 0));
    std::vector<BodyId> crates;
    crates.reserve(20);
    for (int i = 0; i < 20; ++i) {
        crates.push_back(stage.add(at(i * 0.51, height + 0.25), elastic(Box{0.5_fx, 0.5_fx}, restitution)));
    }
    first_hit(stage);
    for (const BodyId crate : crates) {
        CHECK(stage.read(crate).vy == Approx(restitution * std::sqrt(20 * height)).epsilon(0.06));
        CHECK(stage.read(crate).spin == about(0, 0.3));
    }
}

TEST_CASE("a locked axis does not give way to a busy crowd", "[rules2]") {
    Stage stage = pool_table();
    const BodyId paddle =
        stage.add({0, -0.1_fx}, elastic(Box{40, 0.2_fx}, 0, 0.5), {.fixed_rotation = true, .lock_y = true});
    std::vector<BodyId> balls;
    balls.reserve(30);
    for (int i = 0; i < 30; ++i) {
        balls.push_back(stage.add(at(i - 15, 1.3), elastic(Circle{0.25_fx}), {.velocity = {0, -10}}));
    }
    for (int tick = 0; tick < 12; ++tick) {
        stage.step();
        CHECK(stage.read(paddle).vy == 0);
    }
    for (const BodyId ball : balls) {
        CHECK(stage.read(ball).vy == about(10, 0.05));
    }
}

}  // namespace
}  // namespace instep::test
