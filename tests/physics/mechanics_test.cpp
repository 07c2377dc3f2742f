#include "physics/stage.hpp"

#include <algorithm>

namespace instep::test {
namespace {

/// The heights at which a falling and rising body turned back, over some ticks.
std::vector<double> rebounds(Stage& stage, BodyId ball, int ticks) {
    std::vector<double> peaks;
    for (int i = 0; i < ticks; ++i) {
        const Reading before = stage.read(ball);
        stage.step();
        if (before.vy > 0 && stage.read(ball).vy <= 0) {
            peaks.push_back(std::max(before.y, stage.read(ball).y));
        }
    }
    return peaks;
}

/// Flat ground under tilted gravity, which is a slope seen along its surface.
Reading on_slope(double degrees, const Geometry& geometry, double friction, int ticks) {
    const double tilt = degrees * half_turn / 180;
    Stage stage({.gravity = at(g * std::sin(tilt), -g * std::cos(tilt)), .sleep = false});
    stage.ground(fx(friction));
    const BodyId body = stage.add(at(0, 0.5), {.geometry = geometry, .friction = fx(friction)});
    stage.run(ticks);
    return stage.read(body);
}

}  // namespace

TEST_CASE("a body falls by the formula at every tick rate") {
    const std::uint32_t rate = GENERATE(10U, 30U, 60U, 128U, 1000U);
    const std::uint32_t substeps = GENERATE(1U, 4U, 7U, 16U);
    Stage stage({.tick_rate = rate, .substeps = substeps});
    const BodyId ball = stage.add({}, unit_ball);
    stage.run(2 * static_cast<int>(rate));
    // Each tick's velocity is rounded to half a unit; each substep moves with the velocity at its end.
    CHECK(stage.read(ball).vy == about(-2 * g, rate / 65536.0 + 0.0001));
    CHECK(stage.read(ball).y == about(-2 * g - g / (rate * substeps), rate / 65536.0 + 0.001));
}

TEST_CASE("slow motion is kept, and mirrored motion stays mirrored") {
    Stage stage = Stage::weightless();
    const BodyId east =
        stage.add({}, unit_ball, {.velocity = {Fixed::from_raw(3), 0}, .angular_velocity = 1});
    const BodyId west =
        stage.add({0, 5}, unit_ball, {.velocity = {Fixed::from_raw(-3), 0}, .angular_velocity = -1});
    stage.run(3600);
    CHECK(stage.body(east)->position.x.raw() == 180);
    CHECK(stage.body(west)->position.x.raw() == -180);
    CHECK(std::remainder(stage.read(east).angle - 60, 2 * half_turn) == about(0, 0.0001));
    CHECK(stage.body(west)->angle == -stage.body(east)->angle);
}

TEST_CASE("a ball rebounds to e² of its height and never gains") {
    Stage stage;
    stage.fix({}, {.geometry = Plane{}});
    const double restitution = GENERATE(0.4, 0.8, 1.0);
    const BodyId ball = stage.add(at(0, 5.5), {.geometry = Circle{0.5_fx}, .restitution = fx(restitution)});
    const std::vector<double> peaks = rebounds(stage, ball, 1800);
    REQUIRE(peaks.size() >= 2);
    CHECK(peaks[0] - 0.5 == about(5 * restitution * restitution, 0.06));
    // Substeps of h follow a parabola whose top is g h² / 8 above the start; heights are rounded to a
    // `Fixed`.
    CHECK(*std::ranges::max_element(peaks) <= 5.5 + g / (8 * 240 * 240) + to_double(Fixed::epsilon()));
    CHECK((restitution < 1 || peaks.back() > 4.8));
    CHECK(stage.read(ball).awake == (restitution == 1.0));
}

TEST_CASE("a box that lands flat bounces straight") {
    Stage stage;
    stage.ground();
    const BodyId box = stage.add({0, 3}, {.geometry = Box{1, 1}, .restitution = 0.8_fx});
    CHECK(rebounds(stage, box, 90).at(0) - 0.5 == about(2.5 * 0.64, 0.1));
    CHECK(stage.read(box).spin == about(0, 0.01));
}

TEST_CASE("collisions keep momentum and follow Newton's law at any speed") {
    const double speed = GENERATE(4.0, 40.0, 95.0, 150.0, 390.0);
    Stage stage = Stage::weightless();
    const BodyId light =
        stage.add({-9, 0}, {.geometry = Circle{0.5_fx}, .restitution = 0.5_fx}, {.velocity = at(speed, 0)});
    const BodyId heavy = stage.add({}, {.geometry = Circle{0.5_fx}, .density = 3});
    stage.run(150);
    CHECK(stage.read(light).vx == about(-speed / 8, 0.001));
    CHECK(stage.read(heavy).vx == about(speed * 3 / 8, 0.001));
}

TEST_CASE("a glancing blow sends equal balls off at a right angle") {
    const double speed = GENERATE(0.6, 3.0, 30.0, 300.0);
    Stage stage = Stage::weightless();
    const ShapeDef ball{.geometry = Circle{0.5_fx}, .friction = 0, .restitution = 1};
    stage.add({-2, 0}, ball, {.velocity = at(speed, 0)});
    const BodyId target = stage.add(at(0, 0.5), ball);
    stage.run(240);
    CHECK(std::atan2(stage.read(target).vy, stage.read(target).vx) == about(half_turn / 6, 0.02));
}

TEST_CASE("friction holds, slides and rolls by the formulas") {
    const auto sine = [](double degrees) { return std::sin(degrees * half_turn / 180); };
    CHECK(on_slope(20, Box{1, 1}, 0.5, 600).x == about(0, 0.001));
    CHECK(on_slope(35, Box{1, 1}, 0.5, 120).vx == about(2 * g * (sine(35) - 0.5 * sine(55)), 0.02));
    const Reading disc = on_slope(20, Circle{0.5_fx}, 0.9, 120);
    CHECK(disc.vx == about(2 * g * sine(20) * 2 / 3, 0.02));
    CHECK(disc.spin == about(-disc.vx / 0.5, 0.02));
}

TEST_CASE("a pair of shapes mixes friction by the geometric mean") {
    Stage stage;
    stage.ground(0.9_fx);
    const BodyId box =
        stage.add(at(0, 0.5), {.geometry = Box{1, 1}, .friction = 0.1_fx}, {.velocity = {10, 0}});
    stage.run(60);
    CHECK(stage.read(box).vx == about(10 - 0.3 * g, 0.02));
}

TEST_CASE("stacks of any size and density stand alike") {
    const double size = GENERATE(0.1, 1.0, 10.0);
    const double density = GENERATE(0.1, 1000.0);
    Stage stage({.sleep = false});
    stage.ground();
    const BodyId top = stage.pyramid(8, fx(size), fx(density)).back();
    stage.run(600);
    CHECK(stage.read(top).y == about(7.5 * size, 0.015));
    CHECK(stage.read(top).x == about(0, 0.005));
    CHECK(stage.read(top).speed() == about(0, 0.002));
}

TEST_CASE("a heavy box rests on a light one") {
    Stage stage({.sleep = false});
    stage.ground();
    stage.add(at(0, 0.5), unit_box);
    const BodyId heavy = stage.add(at(0, 1.5), {.geometry = Box{1, 1}, .density = 100});
    stage.run(600);
    CHECK(stage.read(heavy).y == about(1.5, 0.05));
    CHECK(stage.read(heavy).x == about(0, 0.01));
}

TEST_CASE("a body with more contacts than there are colours carries them all") {
    Stage stage({.sleep = false});
    for (int i = 0; i < 40; ++i) {
        stage.fix(at(i - 19.5, -0.5), unit_box);
    }
    const BodyId plank = stage.add(at(0, 0.5), {.geometry = Box{40, 1}});
    std::vector<BodyId> riders;
    riders.reserve(39);
    for (int i = 0; i < 39; ++i) {
        riders.push_back(stage.add(at(i - 19, 1.5), {.geometry = Box{0.8_fx, 1}}));
    }
    stage.run(240);
    CHECK(stage.contacts(plank).size() == 79);
    for (const BodyId rider : riders) {
        CHECK(stage.read(rider).y == about(1.5, 0.003));
    }
}

TEST_CASE("forces, impulses and torques follow the mass and the inertia") {
    Stage stage = Stage::weightless();
    const BodyId crate = stage.add({}, {.geometry = Box{2, 3}, .density = 5000});
    const double inertia = 30000.0 * (4 + 9) / 12;
    SECTION("30,000 kg given 30,000 N s") {
        must(stage.apply_impulse(crate, {30000, 0}));
        CHECK(stage.read(crate).vx == about(1, 0.001));
        CHECK(to_double(stage.kinetic_energy()) == about(15000, 15));
    }
    SECTION("an impulse off centre") {
        must(stage.apply_impulse(crate, {0, 60000}, {1, 7}));
        CHECK(stage.read(crate).spin == about(60000 / inertia, 0.0001));
        must(stage.apply_angular_impulse(crate, -60000));
        CHECK(stage.read(crate).spin == about(0, 0.0001));
    }
    SECTION("a force and a torque last one step") {
        for (int i = 0; i < 60; ++i) {
            must(stage.apply_force(crate, {0, 90000}));
            must(stage.apply_torque(crate, 65000));
            stage.step();
        }
        stage.run(10);
        CHECK(stage.read(crate).vy == about(3, 0.001));
        CHECK(stage.read(crate).spin == about(65000 / inertia, 0.001));
        CHECK(to_double(stage.kinetic_energy()) == about((30000 * 9 + inertia * 4) / 2, 100));
    }
    SECTION("a force off centre") {
        must(stage.apply_force(crate, {0, 600000}, {1, 0}));
        stage.step();
        CHECK(stage.read(crate).spin == about(10000 / inertia, 0.0001));
    }
    SECTION("no push exceeds the speed limit") {
        must(stage.apply_impulse(crate, {Wide::max(), Wide::min()}, {Fixed::max(), 0}));
        must(stage.apply_force(crate, {Wide::max(), Wide::min()}));
        stage.step();
        CHECK(stage.body(crate)->velocity == Vec2{limits::max_speed, -limits::max_speed});
    }
}

TEST_CASE("damping, gravity scale and fixed rotation") {
    Stage stage({.sleep = false});
    const BodyId puck = stage.add({}, unit_ball,
                                  {.velocity = {10, 0},
                                   .angular_velocity = 4,
                                   .linear_damping = 0.5_fx,
                                   .angular_damping = 1,
                                   .gravity_scale = 0});
    const BodyId feather = stage.add({0, -9}, unit_ball, {.linear_damping = 8});
    const BodyId balloon = stage.add({0, 9}, unit_box, {.gravity_scale = -0.5_fx, .fixed_rotation = true});
    must(stage.apply_impulse(balloon, {1, 0}, {0, 20}));
    stage.run(120);
    CHECK(stage.read(puck).vx == about(10 / std::numbers::e, 0.03));
    CHECK(stage.read(puck).spin == about(4 * std::exp(-2), 0.02));
    CHECK(stage.read(feather).vy == about(-g / 8, 0.001));
    CHECK(stage.read(balloon).vy == about(g, 0.002));
    CHECK(stage.read(balloon).angle == 0);
}

TEST_CASE("a kinematic lift carries a heavy box and is not moved by it") {
    Stage stage;
    const BodyId lift = stage.add(at(0, -0.25), {.geometry = Box{4, 0.5_fx}},
                                  {.type = BodyType::kinematic_body, .velocity = at(0.5, 1)});
    const BodyId box = stage.add(at(0, 0.5), {.geometry = Box{1, 1}, .density = 500});
    stage.run(300);
    CHECK(stage.read(lift).y == about(4.75, 0.0001));
    CHECK(stage.read(box).y == about(5.5, 0.005));
    CHECK(stage.read(box).vx == about(0.5, 0.001));
}

TEST_CASE("a pile's energy never grows unprovoked") {
    Stage stage({.sleep = false});
    stage.ground();
    const std::vector<BodyId> boxes = stage.pyramid(6);
    const BodyId ball =
        stage.add({-8, 2}, {.geometry = Circle{0.5_fx}, .density = 10}, {.velocity = {20, 0}});
    const auto energy = [&] {
        double sum =
            to_double(stage.kinetic_energy()) + to_double(stage.mass(ball)->mass) * g * stage.read(ball).y;
        for (const BodyId box : boxes) {
            sum += g * stage.read(box).y;
        }
        return sum;
    };
    // Pushing an overlap out lifts bodies, by no more than its depth.
    const double weight = (to_double(stage.mass(ball)->mass) + static_cast<double>(boxes.size())) * g;
    const double start = energy();
    for (int i = 0; i < 400; ++i) {
        Fixed deepest = 0.0001_fx;
        for (const Contact& contact : stage.contacts()) {
            deepest = max(deepest, max(contact.points[0].penetration, contact.points[1].penetration));
        }
        const double before = energy();
        stage.step();
        REQUIRE(energy() <= std::min(start, before + weight * to_double(deepest)));
    }
}

TEST_CASE("a pull that depends on position keeps an orbit as an impulse, and widens it as a force") {
    const auto radius_after_a_minute = [](bool as_impulse) {
        Stage stage = Stage::weightless();
        const BodyId moon = stage.add({10, 0}, unit_box, {.velocity = {0, 10}});
        for (int tick = 0; tick < 3600; ++tick) {
            const Vec2 place = stage.body(moon)->center;
            const WideVec2 pull = WideVec2(normalize(place)) * (-1000 / length_squared(place));
            must(as_impulse ? stage.apply_impulse(moon, pull / 60) : stage.apply_force(moon, pull));
            stage.step();
        }
        return to_double(length(stage.body(moon)->center));
    };
    CHECK(radius_after_a_minute(true) == about(10, 0.1));
    CHECK(radius_after_a_minute(false) > 14);
}

TEST_CASE("a body stops at the edge of the range, and is reported once") {
    Stage stage;
    const BodyId ball =
        stage.add({29990, -29000}, {.geometry = Circle{1}, .offset = {0, -3}}, {.velocity = {0, -300}});
    int reports = 0;
    for (int i = 0; i < 400; ++i) {
        const double before = stage.read(ball).y;
        stage.step();
        REQUIRE(stage.read(ball).y <= before);
        reports += static_cast<int>(std::ranges::count(stage.events().out_of_range, ball));
    }
    CHECK(reports == 1);
    CHECK(stage.body(ball)->position == Vec2{29990, -limits::max_coordinate});
    CHECK(stage.body(ball)->velocity == Vec2{});
    CHECK_FALSE(stage.read(ball).awake);
}

TEST_CASE("a ball rolls faster than other bodies may turn, whatever sensor it carries") {
    Stage stage;
    stage.ground();
    const BodyId ball = stage.add(at(-150, 0.11), {.geometry = Circle{0.11_fx}}, {.velocity = {20, 0}});
    must(stage.add_shape(ball, {.geometry = Circle{10}, .sensor = true}));
    const BodyId box = stage.add({0, 900}, unit_box, {.angular_velocity = 100});
    stage.run(180);
    CHECK(stage.read(ball).vx == about(20.0 * 2 / 3, 0.02));
    CHECK(stage.read(box).spin == about(60 * half_turn / 4, 0.001));
}

TEST_CASE("impacts below the bounce speed do not bounce") {
    const Fixed speed = GENERATE(0.2_fx, 0.3_fx);
    Stage stage({.gravity = {}, .bounce_speed = 0.25_fx});
    stage.fix({}, {.geometry = Plane{}, .restitution = 1});
    const BodyId ball = stage.add(at(0, 0.6), unit_ball, {.velocity = {0, -speed}});
    stage.run(45);
    CHECK(stage.read(ball).vy == about(speed > 0.25_fx ? 0.3 : 0, 0.001));
}

}  // namespace instep::test
