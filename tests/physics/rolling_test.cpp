#include "physics/stage.hpp"

namespace instep::test {

// With a torque c r N against it, a rolling disc slows by c g / (1 + I / (m r²)), which is 2 c g / 3.
TEST_CASE("rolling resistance slows a disc as the formula says", "[rules2]") {
    const double radius = GENERATE(0.03, 0.5, 20.0);
    const double resistance = GENERATE(0.01, 0.1);
    const WorldDef def = GENERATE(WorldDef{.rules = 2}, WorldDef{.tick_rate = 30, .substeps = 7, .rules = 2});
    const bool on_ball = GENERATE(true, false);
    CAPTURE(radius, resistance, def.tick_rate, on_ball);
    Stage stage(def);
    stage.fix({}, {.geometry = Plane{}, .rolling_resistance = on_ball ? 0 : fx(resistance)});
    const BodyId ball = stage.add(
        at(0, radius), {.geometry = Circle{fx(radius)}, .rolling_resistance = on_ball ? fx(resistance) : 0},
        {.velocity = {3, 0}, .angular_velocity = -3 / fx(radius)});
    stage.run(2 * static_cast<int>(def.tick_rate));
    CHECK(3 - stage.read(ball).vx == Approx(2 * resistance * g * 2 / 3).epsilon(0.02));
}

TEST_CASE("rolling resistance holds a ball on a slope whose tangent is below it", "[rules2]") {
    const double slope = GENERATE(0.18, 0.22);
    Stage stage({.gravity = at(10 * slope, -10), .sleep = false, .rules = 2});
    stage.ground();
    const BodyId ball = stage.add(at(0, 0.5), {.geometry = Circle{0.5_fx}, .rolling_resistance = 0.2_fx});
    stage.run(60);
    const Reading before = stage.read(ball);
    stage.run(300);
    CHECK(stage.read(ball).vx - before.vx == about(std::max(slope - 0.2, 0.0) * 10 * 5 * 2 / 3, 0.01));
    CHECK((slope > 0.2 || stage.read(ball).x == about(before.x, 0.0005)));
}

TEST_CASE("rolling resistance between two bodies keeps their angular momentum", "[rules2]") {
    Stage stage({.gravity = {}, .sleep = false, .rules = 2});
    const ShapeDef small{
        .geometry = Circle{0.3_fx}, .density = 5, .friction = 0, .rolling_resistance = 0.05_fx};
    const BodyId one = stage.add({-2, 0}, small, {.velocity = {3, 0}, .angular_velocity = 20});
    const BodyId other = stage.add({}, {.geometry = Circle{1}});
    stage.run(60);
    const auto momentum = [&](BodyId id, double spin) { return to_double(stage.mass(id)->inertia) * spin; };
    const double passed = momentum(other, stage.read(other).spin);
    CHECK(momentum(one, 20 - stage.read(one).spin) == Approx(passed).epsilon(0.001));
    CHECK(passed == Approx(0.05 * to_double(stage.mass(other)->mass) * stage.read(other).vx).epsilon(0.1));
}

TEST_CASE("rolling resistance is read back, checked, and needs rules 2", "[rules2]") {
    Stage stage({.rules = 2});
    ShapeDef def{.geometry = Circle{1}, .rolling_resistance = 0.25_fx};
    const ShapeId shape = stage.shapes(stage.add({}, def)).front();
    stage.reload();
    CHECK(stage.shape(shape)->def.rolling_resistance == 0.25_fx);
    CHECK(World().create_body({.shapes = {def}}).error().message.find("needs rules 2") != std::string::npos);
    def.rolling_resistance = -1;
    CHECK(stage.set_shape(shape, def).error().message.find("rolling_resistance is -1") != std::string::npos);
}

}  // namespace instep::test
