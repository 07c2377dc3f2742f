#include "physics/stage.hpp"

#include <algorithm>

namespace instep::test {

TEST_CASE("a landing is one begin and one hit, with its point, normal and speed") {
    Stage stage;
    const BodyId floor = stage.ground();
    const BodyId ball = stage.add(at(3, 5.5), unit_ball);
    const ShapePair pair{stage.shapes(ball).at(0), stage.shapes(floor).at(0), ball, floor};
    while (stage.events().hits.empty() && stage.tick() < 100) {
        REQUIRE(stage.events().contact_begin.empty());
        stage.step();
    }
    REQUIRE(stage.events().hits.size() == 1);
    const HitEvent hit = stage.events().hits[0];
    CHECK(stage.events().contact_begin == std::vector{pair});
    CHECK(hit.pair == pair);
    CHECK(hit.normal == Vec2{0, 1});
    CHECK(to_double(distance(hit.point, {3, 0})) == about(0, 0.002));
    CHECK(to_double(hit.speed) == about(std::sqrt(2 * g * 5), 0.03));
    CHECK(to_double(stage.contacts().at(0).normal_impulse) ==
          Approx((to_double(hit.speed) + g / 60) * half_turn / 4).epsilon(0.02));

    for (int i = 0; i < 90; ++i) {
        stage.step();
        REQUIRE(stage.events() == Events{.fell_asleep = stage.events().fell_asleep});
    }
    REQUIRE_FALSE(stage.read(ball).awake);
    SECTION("it ends when they part") {
        must(stage.set_velocity(ball, {0, 5}));
    }
    SECTION("it ends when one is destroyed, even if its slot is filled at once") {
        must(stage.destroy_body(ball));
        CHECK(stage.contacts().empty());
        stage.add({0, 50}, unit_ball);
    }
    stage.step();
    CHECK(stage.events().contact_end == std::vector{pair});
}

TEST_CASE("impacts below the hit speed are not hits") {
    Stage stage({.gravity = {}, .hit_speed = 3});
    const Fixed speed = GENERATE(2.9_fx, 3.1_fx);
    stage.fix({}, {.geometry = Plane{}});
    stage.add({0, 1}, unit_ball, {.velocity = {0, -speed}});
    std::size_t hits = 0;
    for (int i = 0; i < 30; ++i) {
        stage.step();
        hits += stage.events().hits.size();
    }
    CHECK(hits == (speed > 3 ? 1 : 0));
}

TEST_CASE("a resting contact shows its points and bears the weight, awake or asleep") {
    Stage stage({.gravity = {2, -10}, .sleep = GENERATE(true, false)});
    const BodyId floor = stage.ground();
    const BodyId box = stage.add(at(0, 0.5), {.geometry = Box{1, 1}, .density = 600, .restitution = 0.25_fx});
    stage.run(90);
    REQUIRE(stage.contacts().size() == 1);
    CHECK(stage.contacts(floor).size() == 1);
    const Contact contact = stage.contacts(box).at(0);
    CHECK(contact.touching);
    CHECK(contact.friction == 0.6_fx);
    CHECK(contact.restitution == 0.25_fx);
    CHECK(to_double(contact.normal_impulse) == about(100, 0.2));
    CHECK(to_double(contact.friction_impulse) == about(20, 0.2));
    REQUIRE(contact.point_count == 2);
    CHECK(to_double(contact.points[0].position.x) == about(0.5, 0.002));
    CHECK(to_double(contact.points[1].position.x) == about(-0.5, 0.002));
    CHECK(to_double(contact.points[0].penetration + contact.points[1].penetration) / 2 ==
          about(0.5 - stage.read(box).y, 0.0001));
}

TEST_CASE("a sensor reports a visitor on the ticks that geometry says, at any speed") {
    const double speed = GENERATE(3.0, 390.0);
    const BodyType type =
        speed < 100 ? GENERATE(BodyType::dynamic_body, BodyType::kinematic_body) : BodyType::dynamic_body;
    Stage stage = Stage::weightless();
    const BodyId gate = stage.fix(at(10.02, 0), {.geometry = Box{1, 4}, .sensor = true});
    const BodyId ball = stage.add({}, unit_ball, {.type = type, .velocity = at(speed, 0)});
    const SensorEvent visit{stage.shapes(gate).at(0), stage.shapes(ball).at(0), gate, ball};
    std::vector<double> ticks;
    for (int i = 1; i <= 300; ++i) {
        stage.step();
        for (const auto* events : {&stage.events().sensor_enter, &stage.events().sensor_leave}) {
            for (const SensorEvent& event : *events) {
                CHECK(event == visit);
                ticks.push_back(i);
            }
        }
        REQUIRE(stage.visitors(visit.sensor).size() == ticks.size() % 2);
    }
    const double enter = std::ceil(9.02 * 60 / speed);
    CHECK(ticks == std::vector{enter, std::max(enter + 1, std::ceil(11.02 * 60 / speed))});
    CHECK(stage.body(ball)->velocity == at(speed, 0));
}

TEST_CASE("a sleeper stays in a sensor until either is taken away") {
    Stage stage;
    stage.ground();
    const BodyId box = stage.add(at(0, 0.5), unit_box);
    const ShapeId foot =
        must(stage.add_shape(box, {.geometry = Circle{0.1_fx}, .offset = at(0, -0.5), .sensor = true}));
    stage.run(60);
    REQUIRE_FALSE(stage.read(box).awake);
    CHECK(stage.visitors(foot).size() == 1);
    const BodyId zone = stage.fix({}, {.geometry = Circle{3}, .sensor = true});
    stage.step();
    CHECK(stage.events().sensor_enter.size() == 1);
    for (int i = 0; i < 60; ++i) {
        stage.step();
        REQUIRE(stage.events() == Events{.fell_asleep = stage.events().fell_asleep});
    }
    const bool destroy = GENERATE(true, false);
    must(destroy ? stage.destroy_body(zone) : stage.set_position(zone, {50, 50}));
    stage.step();
    REQUIRE(stage.events().sensor_leave.size() == 1);
    CHECK(stage.events().sensor_leave[0].sensor_body == zone);
}

TEST_CASE("a step sweeps only so many pairs of a sensor and a kinematic shape", "[rules2]") {
    // Each rake crosses the gates of its own lane, so that no shape is crowded.
    constexpr std::uint32_t side = 32;
    Stage stage;
    for (std::uint32_t lane = 0; lane <= limits::max_sensor_sweeps / (side * side); ++lane) {
        BodyDef gates{.type = BodyType::static_body, .position = {1, 2 * lane}};
        BodyDef rake{.type = BodyType::kinematic_body, .position = {0, 2 * lane}, .velocity = {180, 0}};
        gates.shapes.assign(side, {.geometry = Circle{0.1_fx}, .sensor = true});
        rake.shapes.assign(side, {.geometry = Circle{0.1_fx}});
        must(stage.create_body(gates));
        must(stage.create_body(rake));
    }
    stage.step();
    CHECK(stage.events().sensor_enter.size() == limits::max_sensor_sweeps);
}

}  // namespace instep::test
