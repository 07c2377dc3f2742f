#include "physics/assemblies.hpp"

namespace instep::test {
namespace {

enum class Link : std::uint8_t { hinge, rod, rope };

/// A chain from the origin in a direction, whose last link is `ratio` times as heavy as the others.
BodyId add_chain(Assembly& assembly, Link link, int count, Vec2 step, double density, double ratio) {
    BodyId last;
    for (int i = 0; i < count; ++i) {
        const Vec2 end = step * (i + 1);
        const BodyId next =
            assembly.part(link == Link::hinge ? end - step / 2 : end, Circle{length(step) / 4},
                          i == count - 1 ? density * ratio : density);
        assembly.join(
            {.type = link == Link::hinge ? JointType::revolute : JointType::distance,
             .body_a = last,
             .body_b = next,
             .anchor = step * i,
             .anchor_b = link == Link::hinge ? step * i : end,
             .limits = link == Link::rope ? std::optional{JointLimits{0, length(step)}} : std::nullopt});
        last = next;
    }
    return last;
}

}  // namespace

TEST_CASE("a chain swings a thousand times a link's mass", "[rules2]") {
    const Link link = GENERATE(Link::hinge, Link::rod, Link::rope);
    const double size = GENERATE(0.1, 10.0);
    const std::uint32_t substeps = GENERATE(1U, 4U);
    Assembly assembly(g, substeps);
    add_chain(assembly, link, 10, at(size, 0), size * 3, 1000);
    double stretch = 0;
    for (int tick = 0; tick < 360; ++tick) {
        assembly.step();
        stretch = std::max(stretch, assembly.stretch());
    }
    CHECK(stretch < 0.02 * 10 * size);
}

TEST_CASE("a chain of a thousand links hangs calm, and bears its weight", "[rules2]") {
    Assembly assembly(g, 1);
    const BodyId last = add_chain(assembly, Link::hinge, 1000, {0, -0.125_fx}, 100, 300);
    must(assembly.set_velocity(last, {0.1_fx, 0}));
    assembly.run(40);
    CHECK(assembly.read(last).speed() < 0.11);
    CHECK(assembly.stretch() < 0.05);
    CHECK(to_double(assembly.joint(assembly.joints().front())->force.y) ==
          Approx(assembly.total_mass() * g).epsilon(0.01));
    // That impulse takes an exponent, which the bytes must keep.
    const WideVec2 force = assembly.joint(assembly.joints().front())->force;
    assembly.reload();
    CHECK(assembly.joint(assembly.joints().front())->force == force);
}

TEST_CASE("a gram holds a hundred tonnes", "[rules2]") {
    Assembly assembly(g);
    const BodyId link = assembly.part({0, -1}, Circle{0.02_fx}, 0.8);
    const BodyId load = assembly.part({0, -4}, Box{4, 4}, 6250);
    assembly.join({.body_b = link, .anchor = {0, -0.98_fx}});
    assembly.join({.body_a = link, .body_b = load, .anchor = {0, -1.02_fx}});
    assembly.run(120);
    CHECK(assembly.read(load).y == about(-4, 0.001));
}

TEST_CASE("welds and sliders are rigid wherever their anchor is", "[rules2]") {
    const JointType type = GENERATE(JointType::weld, JointType::prismatic);
    const int reach = GENERATE(0, 5, 300);
    Assembly assembly(g);
    const BodyId body = assembly.part({}, Box{0.2_fx, 0.2_fx});
    assembly.join({.type = type, .body_b = body, .anchor = {-reach, reach}});
    assembly.run(60);
    CHECK(assembly.read(body).y == about(0, 0.001));
    CHECK(assembly.read(body).angle == about(0, 0.001));
}

TEST_CASE("limits stop a motor at any angle and speed, and let it go again", "[rules2]") {
    const double limit = GENERATE(0.3, 3.14, 20.0);
    const int speed = GENERATE(-45, 20, 700);
    Assembly assembly(0);
    const BodyId wheel = assembly.part({}, Circle{0.5_fx});
    const JointId hinge = assembly.join(
        {.body_b = wheel, .limits = JointLimits{fx(-limit), fx(limit)}, .motor = Motor{speed, 100000}});
    for (int tick = 0; tick < 70; ++tick) {
        assembly.step();
        REQUIRE(std::abs(to_double(assembly.joint(hinge)->coordinate)) < limit + 0.002);
    }
    CHECK(to_double(assembly.joint(hinge)->coordinate) == about(speed > 0 ? limit : -limit, 0.002));
    must(assembly.set_motor(hinge, Motor{speed > 0 ? -1 : 1, 100000}));
    assembly.step();
    CHECK(assembly.read(wheel).spin == about(speed > 0 ? -1 : 1, 0.001));
}

TEST_CASE("a hinge counts whole turns, and keeps the count in its bytes", "[rules2]") {
    const int spin = GENERATE(-700, 7);
    Assembly assembly(0);
    const BodyId wheel = assembly.part({}, Circle{0.25_fx}, 1, {.angular_velocity = spin});
    const JointId hinge = assembly.join({.body_b = wheel});
    assembly.run(60);
    assembly.reload();
    assembly.run(60);
    CHECK(to_double(assembly.joint(hinge)->coordinate) == about(2 * spin, 0.001));
}

TEST_CASE("a linkage with a joint too many turns freely and without stress", "[rules2]") {
    Assembly assembly(0);
    const BodyId bar = assembly.part({1, 1}, Box{3, 0.1_fx}, 1, {.velocity = {-5, 0}});
    for (int i = 0; i < 3; ++i) {
        const BodyId crank =
            assembly.part({i, 0.5_fx}, Box{0.1_fx, 1}, 1, {.velocity = {-2.5_fx, 0}, .angular_velocity = 5});
        assembly.join({.body_b = crank, .anchor = {i, 0}});
        assembly.join({.body_a = crank, .body_b = bar, .anchor = {i, 1}});
    }
    const double start = assembly.energy();
    assembly.run(300);
    CHECK(assembly.energy() == Approx(start).epsilon(0.002));
    CHECK(std::abs(to_double(assembly.joint(assembly.joints().front())->force.x)) <
          assembly.total_mass() * 25);
}

TEST_CASE("a taut bridge bears a crate, and comes to rest", "[rules2]") {
    Assembly assembly(g);
    BodyId last;
    for (int i = 0; i < 12; ++i) {
        const BodyId plank = assembly.part({i + 0.5_fx, 0}, Box{1, 0.2_fx});
        assembly.join({.body_a = last, .body_b = plank, .anchor = {i, 0}});
        last = plank;
    }
    assembly.join({.body_b = last, .anchor = {12, 0}});
    const BodyId crate = assembly.add({6.2_fx, 1.5_fx}, {.geometry = Box{2, 1}, .density = 3});
    assembly.run(240);
    CHECK(assembly.read(crate).y == about(0.6, 0.1));
    CHECK(assembly.read(crate).speed() < 0.01);
}

TEST_CASE("a heavy body comes to rest on a light foot", "[rules2]") {
    const double ratio = GENERATE(30.0, 100.0, 300.0, 1000.0);
    Assembly assembly(g);
    assembly.ground();
    const BodyId foot = assembly.part({0, 0.1_fx}, Box{2, 0.2_fx});
    const BodyId load = assembly.part({0, 1.2_fx}, Box{1, 0.4_fx}, ratio, {.velocity = {0, -2}});
    assembly.join({.type = JointType::weld, .body_a = foot, .body_b = load, .anchor = {0, 0.5_fx}});
    assembly.run(300);
    CHECK(assembly.read(load).y == about(1.2, 0.01));
    CHECK(std::sqrt(2 * to_double(assembly.kinetic_energy()) / assembly.total_mass()) < 0.01);
}

TEST_CASE("a light plank that joints hold bears a heavy crate", "[rules2]") {
    const JointType type = GENERATE(JointType::weld, JointType::prismatic, JointType::distance);
    const int ratio = GENERATE(30, 100, 1000);
    Assembly assembly(g);
    const BodyId plank = assembly.part({}, Box{2, 0.5_fx});
    if (type == JointType::distance) {
        for (const int x : {-1, 1}) {
            assembly.join({.type = type, .body_b = plank, .anchor = {x, 4}, .anchor_b = Vec2{x, 0}});
        }
    } else {
        assembly.join({.type = type, .body_b = plank});
    }
    const BodyId crate = assembly.add({0, 1}, {.geometry = Box{1, 1}, .density = ratio});
    assembly.run(60);
    Assembly reloaded = assembly;
    reloaded.reload();
    assembly.run(60);
    reloaded.run(60);
    CHECK(assembly.read(crate).y == about(0.75, 0.01));
    CHECK(assembly.read(crate).speed() < 0.01);
    CHECK(to_bytes<World>(reloaded) == to_bytes<World>(assembly));
}

TEST_CASE("a joint that cannot close drags nothing through a wall", "[rules2]") {
    Assembly assembly(0);
    assembly.fix({1, 0}, {.geometry = Box{0.2_fx, 10}});
    const BodyId box = assembly.part({1.6_fx, 0}, Box{1, 1});
    assembly.join({.type = JointType::distance, .body_b = box, .anchor_b = Vec2{1.6_fx, 0}, .rest = 0.5_fx});
    // A correction must leave the contact time to push back.
    assembly.run(2);
    CHECK(assembly.read(box).x > 1.55);
    // The joint is stronger than any contact, so in the end only the box's centroid is kept out.
    assembly.run(120);
    CHECK(assembly.read(box).x > 1.1);
}

}  // namespace instep::test
