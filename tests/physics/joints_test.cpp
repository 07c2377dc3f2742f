#include "physics/stage.hpp"

#include <algorithm>

namespace instep::test {
namespace {

/// The mean time between upward crossings of zero, s.
template <class Value>
double period_of(Stage& stage, int ticks, const Value& value) {
    std::vector<double> crossings;
    for (int tick = 0; tick < ticks; ++tick) {
        const double before = value();
        stage.step();
        if (before < 0 && value() >= 0) {
            crossings.push_back(tick + before / (before - value()));
        }
    }
    REQUIRE(crossings.size() >= 2);
    return (crossings.back() - crossings.front()) / static_cast<double>(crossings.size() - 1) / 60;
}

double coordinate(const Stage& stage, JointId joint) {
    return to_double(must(stage.joint(joint)).coordinate);
}

}  // namespace

TEST_CASE("a pendulum keeps time from grams to tonnes, on a hinge or a rod") {
    const double density = GENERATE(0.1, 30000.0);
    const double length = GENERATE(0.5, 2.0, 20.0);
    const JointType type = GENERATE(JointType::revolute, JointType::distance);
    Stage stage({.sleep = false});
    const Vec2 start = at(length * std::sin(0.1), -length * std::cos(0.1));
    const BodyId bob = stage.add(start, {.geometry = Circle{0.125_fx}, .density = fx(density)});
    must(stage.create_joint(
        {.type = type, .body_b = bob, .anchor_b = type == JointType::distance ? start : Vec2{}}));
    const double gyration = type == JointType::revolute ? 0.125 * 0.125 / 2 : 0;
    const double period = 2 * half_turn * std::sqrt((length + gyration / length) / g) * (1 + 0.01 / 16);
    CHECK(period_of(stage, 1500, [&] { return stage.read(bob).x; }) == Approx(period).epsilon(0.002));
    CHECK(std::hypot(stage.read(bob).x, stage.read(bob).y) == about(length, 0.001));
}

TEST_CASE("springs swing at their frequency") {
    const JointType type = GENERATE(JointType::distance, JointType::revolute, JointType::prismatic,
                                    JointType::wheel, JointType::weld);
    const bool turns = type == JointType::revolute || type == JointType::weld;
    Stage stage = Stage::weightless();
    const BodyId body = stage.add(
        {2, 0}, unit_box, {.velocity = turns ? Vec2{} : Vec2{1, 0}, .angular_velocity = turns ? 1 : 0});
    JointDef def{.type = type,
                 .body_b = body,
                 .anchor = {type == JointType::distance ? 0 : 2, 0},
                 .anchor_b = Vec2{2, 0},
                 .spring = Spring{1.5_fx, 0}};
    def.axis = type == JointType::wheel ? std::optional{Vec2{1, 0}} : std::nullopt;
    must(stage.create_joint(def));
    CHECK(period_of(stage, 300, [&] { return turns ? stage.read(body).angle : stage.read(body).x - 2; }) ==
          about(1 / 1.5, 0.003));
}

TEST_CASE("a damped spring sags by g / ω², about its rest length") {
    Stage stage({.sleep = false});
    const BodyId bob = stage.add({0, -2}, {.geometry = Circle{0.5_fx}, .density = 700});
    const JointId spring = must(stage.create_joint(
        {.type = JointType::distance, .body_b = bob, .anchor_b = Vec2{0, -2}, .spring = Spring{1, 1}}));
    must(stage.set_rest(spring, 3));
    stage.run(300);
    CHECK(coordinate(stage, spring) == about(3 + g / (4 * half_turn * half_turn), 0.001));
    CHECK(to_double(stage.joint(spring)->force.y) ==
          Approx(to_double(stage.mass(bob)->mass) * g).epsilon(0.002));
}

TEST_CASE("a rope hangs slack, then holds") {
    Stage stage;
    const BodyId bob = stage.add({0, -1}, unit_ball);
    const JointId rope = must(stage.create_joint(
        {.type = JointType::distance, .body_b = bob, .anchor_b = Vec2{0, -1}, .limits = JointLimits{0, 3}}));
    stage.run(30);
    CHECK(stage.read(bob).vy == about(-g / 2, 0.001));
    for (int i = 0; i < 60; ++i) {
        stage.step();
        REQUIRE(coordinate(stage, rope) < 3.002);
    }
    CHECK(coordinate(stage, rope) == about(3, 0.001));
    must(stage.set_motor(rope, Motor{-1, 100}));
    stage.run(60);
    CHECK(coordinate(stage, rope) == about(2, 0.005));
}

TEST_CASE("a chain of hinges holds a heavy end") {
    Stage stage({.sleep = false});
    BodyId above;
    for (int i = 0; i < 20; ++i) {
        const BodyId link =
            stage.add(at(i + 0.5, 0), {.geometry = Box{1, 0.2_fx}, .density = i == 19 ? 20 : 1});
        must(stage.create_joint({.body_a = above, .body_b = link, .anchor = {i, 0}}));
        above = link;
    }
    for (int i = 0; i < 600; ++i) {
        stage.step();
        REQUIRE(std::hypot(stage.read(above).x, stage.read(above).y) < 19.5 * 1.03);
    }
}

TEST_CASE("a motor speeds up by torque over inertia, then holds its speed") {
    Stage stage = Stage::weightless();
    const BodyId wheel = stage.add({}, {.geometry = Circle{2}, .density = 100});
    const JointType type = GENERATE(JointType::revolute, JointType::wheel);
    const JointId motor = must(stage.create_joint({.type = type, .body_b = wheel, .motor = Motor{3, 5000}}));
    stage.run(30);
    CHECK(stage.read(wheel).spin == about(2500 / to_double(stage.mass(wheel)->inertia), 0.002));
    CHECK(to_double(stage.joint(motor)->torque) == about(5000, 5));
    stage.run(120);
    CHECK(stage.read(wheel).spin == about(3, 0.001));
}

TEST_CASE("a motor between free bodies keeps their angular momentum") {
    Stage stage = Stage::weightless();
    const BodyId small = stage.add({}, {.geometry = Circle{0.25_fx}, .density = 50});
    const BodyId large = stage.add({}, {.geometry = Circle{3}, .density = 0.01_fx});
    must(stage.create_joint({.body_a = small, .body_b = large, .motor = Motor{5, 100}}));
    stage.run(60);
    CHECK(stage.read(large).spin - stage.read(small).spin == about(5, 0.001));
    CHECK(stage.read(small).spin * to_double(stage.mass(small)->inertia) ==
          about(-stage.read(large).spin * to_double(stage.mass(large)->inertia), 0.002));
}

TEST_CASE("limits stop a hinge and a slider on either side") {
    const int side = GENERATE(-1, 1);
    Stage stage({.gravity = {0, 10 * side}});
    const BodyId post = stage.add({}, unit_box, {.type = BodyType::static_body, .angle = 1});
    const BodyId flap = stage.add({6, 0}, {.geometry = Box{2, 0.2_fx}});
    const BodyId slider = stage.add({10, 0}, unit_box, {.angle = 0.3_fx});
    const JointId hinge = must(stage.create_joint(
        {.body_a = post, .body_b = flap, .anchor = {5, 0}, .limits = JointLimits{-0.5_fx, 0.5_fx}}));
    const JointId rail = must(stage.create_joint({.type = JointType::prismatic,
                                                  .body_a = slider,
                                                  .body_b = post,
                                                  .anchor = {10, 0},
                                                  .axis = Vec2{3, 4},
                                                  .limits = JointLimits{-2, 2}}));
    stage.run(240);
    CHECK(coordinate(stage, hinge) == about(0.5 * side, 0.005));
    CHECK(coordinate(stage, rail) == about(-2 * side, 0.002));
    CHECK(stage.read(slider).x == about(10 + 1.2 * side, 0.005));
    CHECK(stage.read(slider).angle == about(0.3, 0.005));
    must(stage.set_limits(hinge, std::nullopt));
    stage.run(20);
    CHECK(std::abs(coordinate(stage, hinge)) > 0.7);
}

TEST_CASE("a slider's motor lifts only what its force allows") {
    const double force = GENERATE(8.0, 12.0);
    Stage stage;
    const BodyId load = stage.add({}, unit_box);
    must(stage.create_joint(
        {.type = JointType::prismatic, .body_b = load, .axis = Vec2{0, 1}, .motor = Motor{50, fx(force)}}));
    stage.run(60);
    CHECK(stage.read(load).vy == about(force - g, 0.002));
}

TEST_CASE("a weld bears the force and torque of statics, and breaks beyond its threshold") {
    Stage stage;
    const BodyId beam = stage.add({1, 0}, {.geometry = Box{2, 0.5_fx}, .density = 1000});
    const JointId weld = must(stage.create_joint({.type = JointType::weld, .body_b = beam, .tag = 7}));
    stage.run(120);
    CHECK(stage.read(beam).y == about(0, 0.003));
    CHECK(to_double(stage.joint(weld)->force.y) == Approx(1000 * g).epsilon(0.01));
    CHECK(to_double(stage.joint(weld)->torque) == Approx(1000 * g).epsilon(0.01));

    must(stage.set_breaking(weld, 10000, 10000));
    stage.run(60);
    REQUIRE(stage.contains(weld));
    const bool by_force = GENERATE(true, false);
    must(stage.set_breaking(weld, by_force ? 9500 : 10000, by_force ? 10000 : 9500));
    stage.step();
    CHECK(stage.events().joints_broken == std::vector<BreakEvent>{{weld, {}, beam, 7}});
    CHECK_FALSE(stage.contains(weld));
    stage.run(30);
    CHECK(stage.read(beam).vy == about(-g / 2, 0.01));
}

TEST_CASE("a car drives at its wheels' speed") {
    Stage stage;
    stage.ground(1);
    const BodyId car = stage.add({0, 1}, {.geometry = Box{4, 0.5_fx}, .density = 500});
    for (const double x : {-1.5, 1.5}) {
        const BodyId wheel =
            stage.add(at(x, 0.4), {.geometry = Circle{0.4_fx}, .density = 100, .friction = 1});
        must(stage.create_joint({.type = JointType::wheel,
                                 .body_a = car,
                                 .body_b = wheel,
                                 .anchor = at(x, 0.4),
                                 .motor = Motor{-20, 800},
                                 .spring = Spring{8, 0.7_fx}}));
    }
    stage.run(360);
    CHECK(stage.read(car).vx == about(8, 0.02));
    CHECK(stage.read(car).angle == about(0, 0.01));
}

TEST_CASE("a target joint drags a body, as hard as it may") {
    Stage stage = Stage::weightless();
    const BodyId box = stage.add({}, unit_box);
    const JointId hand =
        must(stage.create_joint({.type = JointType::target, .body_b = box, .max_force = 10}));
    CHECK_FALSE(stage.set_target(hand, {3000, 0}).ok());
    must(stage.set_target(hand, {30, 40}));
    stage.run(30);
    CHECK(stage.read(box).vx == about(3, 0.01));
    CHECK(stage.read(box).vy == about(4, 0.01));
    must(stage.set_damping(box, 5, 0));
    must(stage.set_target(hand, {1, 1}));
    stage.run(300);
    CHECK(coordinate(stage, hand) == about(0, 0.001));
}

TEST_CASE("jointed bodies collide only if asked to, or once parted") {
    Stage stage = Stage::weightless();
    const bool collide = GENERATE(true, false);
    const BodyId a = stage.add({}, unit_box);
    const BodyId b = stage.add(at(0.5, 0), unit_box);
    const JointId joint = must(
        stage.create_joint({.type = JointType::prismatic, .body_a = a, .body_b = b, .collide = collide}));
    stage.run(60);
    CHECK((collide ? stage.read(b).x - stage.read(a).x > 0.99 : stage.body(b)->position == at(0.5, 0)));
    must(stage.destroy_joint(joint));
    stage.run(60);
    CHECK(stage.read(b).x - stage.read(a).x > 0.99);
}

TEST_CASE("a joint follows its static body, and goes with either body") {
    Stage stage;
    const BodyId post = stage.fix({}, unit_ball);
    const BodyId bob = stage.add({0, -2}, unit_ball);
    const JointId joint = must(stage.create_joint({.body_a = post, .body_b = bob}));
    stage.run(60);
    must(stage.set_position(post, {0, 1}));
    stage.run(60);
    CHECK(stage.read(bob).y == about(-1, 0.002));
    CHECK(stage.joints(post) == std::vector{joint});
    must(stage.destroy_body(post));
    CHECK(stage.joints().empty());
    CHECK(stage.read(bob).awake);
}

TEST_CASE("a blow breaks a joint by its mean force over the tick") {
    const int impulse = GENERATE(8, 9);
    Stage stage = Stage::weightless();
    const BodyId box = stage.add({}, unit_box);
    const JointId weld =
        must(stage.create_joint({.type = JointType::weld, .body_b = box, .break_force = 510}));
    must(stage.apply_impulse(box, {impulse, 0}));
    stage.run(5);
    CHECK(stage.contains(weld) == (impulse * 60 < 510));
}

TEST_CASE("a hub holds more joints than there are colours") {
    Stage stage({.sleep = false});
    const BodyId hub = stage.add({}, {.geometry = Box{50, 1}, .density = 20});
    const JointId mount = must(stage.create_joint({.type = JointType::weld, .body_b = hub}));
    std::vector<BodyId> bobs(41);
    for (int i = 0; i < 41; ++i) {
        bobs[i] = stage.add({i - 20, -3}, {.geometry = Box{0.5_fx, 2}});
        must(stage.create_joint({.type = i % 2 == 0 ? JointType::revolute : JointType::distance,
                                 .body_a = hub,
                                 .body_b = bobs[i],
                                 .anchor = {i - 20, 0},
                                 .anchor_b = Vec2{i - 20, i % 2 == 0 ? 0 : -3}}));
    }
    stage.run(120);
    for (const BodyId bob : bobs) {
        CHECK(stage.read(bob).y == about(-3, 0.001));
    }
    CHECK(to_double(stage.joint(mount)->force.y) == Approx(1041 * g).epsilon(0.001));
}

}  // namespace instep::test
