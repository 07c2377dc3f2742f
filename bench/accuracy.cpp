#include "accuracy.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

// In each scene, body 0 is static.
namespace bench {
namespace {
using namespace instep::literals;

constexpr double whole_turn = 2 * std::numbers::pi;

Shape ball(Fixed radius) {
    return {Form::circle, {}, radius};
}

Scene around_a_pin(Fixed gravity) {
    return {.bodies = {{.motion = Motion::still, .collides = false, .shapes = {ball(0.1_fx)}}},
            .gravity = gravity};
}

Scene on_a_floor() {
    return {.bodies = {{.motion = Motion::still, .position = {0, -1}, .shapes = {box(40, 2)}}}};
}

Scene tethered(Fixed gravity, const Body& body, const Joint& joint) {
    Scene scene = around_a_pin(gravity);
    scene.bodies.push_back(body);
    scene.joints.push_back(joint);
    return scene;
}

Scene heavy_chain() {
    Scene scene = around_a_pin(-10);
    for (int link = 0; link <= 10; ++link) {
        scene.bodies.push_back({.position = {0, -link - 0.5_fx},
                                .collides = false,
                                .shapes = {box(0.25_fx, 1)},
                                .density = link < 10 ? 1 : 1000});
        scene.joints.push_back({scene.bodies.size() - 2, scene.bodies.size() - 1, {0, -link}});
    }
    return scene;
}

// It turns as one, at 1 rad/s.
Scene welded_hub() {
    Scene scene = around_a_pin(0);
    scene.bodies.push_back({.spin = 1, .collides = false, .shapes = {ball(0.3_fx)}});
    for (int leg = 0; leg < 6; ++leg) {
        const Vec2 out = instep::Rotation::from(instep::Angle::from_degrees(60 * leg)).direction();
        scene.bodies.push_back({.position = out,
                                .spin = 1,
                                .collides = false,
                                .shapes = {{Form::capsule, {out * -0.7_fx, out * 0.7_fx}, 0.1_fx}},
                                .velocity = {-out.y, out.x}});
        scene.joints.push_back(
            {.a = 1, .b = scene.bodies.size() - 1, .anchor = out * 0.3_fx, .link = Link::weld});
    }
    return scene;
}

Scene bouncing_ball() {
    Scene scene = on_a_floor();
    scene.bodies.push_back({.position = {0, 5.5_fx}, .shapes = {ball(0.5_fx)}, .restitution = 1});
    return scene;
}

Scene cradle() {
    Scene scene = around_a_pin(0);
    for (const int x : {-2, 0, 1, 2, 3}) {
        scene.bodies.push_back(
            {.position = {x, 0}, .shapes = {ball(0.5_fx)}, .velocity = {x < 0 ? 7 : 0, 0}, .restitution = 1});
    }
    return scene;
}

Scene tower(int height, Fixed top_density) {
    Scene scene = on_a_floor();
    for (int level = 0; level < height; ++level) {
        scene.bodies.push_back({.position = {0, level + 0.5_fx}, .shapes = {box(1, 1)}});
    }
    scene.bodies.back().density = top_density;
    return scene;
}

void run(Engine& engine, int seconds) {
    for (int tick = 0; tick < seconds * tick_rate; ++tick) {
        engine.step();
    }
}

// The most that a function of a body's last two poses comes to, between two times.
double peak(Engine& engine, std::size_t body, int from, int until, const auto& of) {
    run(engine, from);
    double most = -HUGE_VAL;
    for (int tick = from * tick_rate; tick < until * tick_rate; ++tick) {
        const Pose before = engine.pose(body);
        engine.step();
        most = std::max(most, of(before, engine.pose(body)));
    }
    return most;
}

double height(const Pose&, const Pose& pose) {
    return pose.y;
}

// In rad/s: about the origin, and about its own centre.
double whirl(const Pose& before, const Pose& pose) {
    return std::remainder(std::atan2(pose.y, pose.x) - std::atan2(before.y, before.x), whole_turn) *
           tick_rate;
}

double spin(const Pose& before, const Pose& pose) {
    return std::abs(std::remainder(pose.angle - before.angle, whole_turn)) * tick_rate;
}

double percent_off(double measured, double right) {
    return 100 * (measured / right - 1);
}

// In mm, after 10 s.
double sinking(Engine& engine, std::size_t body) {
    const double start = engine.pose(body).y;
    run(engine, 10);
    return 1000 * (start - engine.pose(body).y);
}

// A sine that is sampled at steps of φ has the amplitude √(x² + x'² - 2 x x' cos φ) / sin φ.
double spring_amplitude(const Pose& before, const Pose& pose) {
    const double phase = whole_turn * 5 / tick_rate;
    const double first = before.x - 2;
    const double second = pose.x - 2;
    return std::sqrt(first * first + second * second - 2 * first * second * std::cos(phase)) /
           std::sin(phase);
}

}  // namespace

std::vector<Trial> all_trials() {
    const Joint hinge{0, 1};
    return {
        {"A pendulum of 1 m, let go level: its height after 30 s, %",
         tethered(-10, {.position = {1, 0}, .shapes = {ball(0.1_fx)}}, hinge),
         [](Engine& engine) { return percent_off(1 + peak(engine, 1, 30, 32, height), 1); }},
        {"A ball that whirls 1 m from a hinge at 20 rad/s: its speed after 5 s, %",
         tethered(0, {.position = {1, 0}, .spin = 20, .shapes = {ball(0.5_fx)}, .velocity = {0, 20}}, hinge),
         [](Engine& engine) { return percent_off(peak(engine, 1, 5, 6, whirl), 20); }},
        {"The same on a rod of 3 m, at 5 rad/s, %",
         tethered(0, {.position = {3, 0}, .shapes = {ball(0.5_fx)}, .velocity = {0, 15}},
                  {.a = 0, .b = 1, .link = Link::rod}),
         [](Engine& engine) { return percent_off(peak(engine, 1, 5, 6, whirl), 5); }},
        {"An undamped spring of 5 Hz: its amplitude after 1 s, %",
         tethered(0, {.position = {2, 0}, .shapes = {ball(0.5_fx)}, .velocity = {10, 0}},
                  {.a = 0, .b = 1, .link = Link::rod, .hertz = 5}),
         [](Engine& engine) {
             return percent_off(peak(engine, 1, 1, 2, spring_amplitude), 10 / (5 * whole_turn));
         }},
        {"Ten hinged links of 1 m under 1,000 times a link's mass: the stretch, mm", heavy_chain(),
         [](Engine& engine) { return sinking(engine, 11); }},
        {"Six legs welded to a disc that turns at 1 rad/s: its fastest spin in 10 s, %", welded_hub(),
         [](Engine& engine) { return percent_off(peak(engine, 1, 0, 10, spin), 1); }},
        {"A ball of restitution 1, from 5 m: its height after 60 s, %", bouncing_ball(),
         [](Engine& engine) { return percent_off(peak(engine, 1, 60, 63, height) - 0.5, 5); }},
        {"Newton's cradle of five balls: the last one's speed, %", cradle(),
         [](Engine& engine) {
             const auto speed = [](const Pose& before, const Pose& pose) {
                 return (pose.x - before.x) * tick_rate;
             };
             return percent_off(peak(engine, 5, 1, 2, speed), 7);
         }},
        {"A 1 m box on one of a thousandth of its mass: how far it sinks, mm", tower(2, 1000),
         [](Engine& engine) { return sinking(engine, 2); }},
        {"A tower of 40 boxes of 1 m: how far its top sinks, mm", tower(40, 1),
         [](Engine& engine) { return sinking(engine, 40); }},
    };
}

}  // namespace bench
