#include "physics/stage.hpp"

#include <instep/replay/hash.hpp>

#include <algorithm>

namespace instep::test {
namespace {

struct Spot {
    double x;
    double y;
};

/// How far a point is outside a convex outline, or 0.
double outside(const std::vector<Spot>& corners, Spot point) {
    double nearest = 1e9;
    bool inside = corners.size() > 2;
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const Spot a = corners[i];
        const Spot edge{corners[(i + 1) % corners.size()].x - a.x, corners[(i + 1) % corners.size()].y - a.y};
        const Spot to{point.x - a.x, point.y - a.y};
        const double t =
            std::clamp((to.x * edge.x + to.y * edge.y) / (edge.x * edge.x + edge.y * edge.y), 0.0, 1.0);
        nearest = std::min(nearest, std::hypot(to.x - t * edge.x, to.y - t * edge.y));
        inside = inside && edge.x * to.y - edge.y * to.x >= 0;
    }
    return inside ? 0 : nearest;
}

/// Holds a shape's mass against a sum over evenly scattered points.
void check_against_grid(const Geometry& geometry, const std::vector<Spot>& corners, double skin) {
    double area = 0;
    Spot first{};
    double second = 0;
    constexpr int cells = 400;
    constexpr double cell = 6.0 / cells;
    for (int i = 0; i < cells * cells; ++i) {
        const Spot point{6 * std::fmod(i * std::numbers::phi, 1.0) - 3, 6.0 * i / (cells * cells) - 3};
        if (outside(corners, point) <= skin) {
            area += cell * cell;
            first = {first.x + point.x * cell * cell, first.y + point.y * cell * cell};
            second += (point.x * point.x + point.y * point.y) * cell * cell;
        }
    }
    Stage stage;
    const Mass mass = must(stage.mass(stage.add({}, {.geometry = geometry})));
    CHECK(to_double(mass.mass) == Approx(area).epsilon(0.002));
    CHECK(to_double(mass.center.x) == about(first.x / area, 0.002));
    CHECK(to_double(mass.center.y) == about(first.y / area, 0.002));
    CHECK(to_double(mass.inertia) ==
          Approx(second - (first.x * first.x + first.y * first.y) / area).epsilon(0.004));
}

template <class Outcome>
void check_refusal(const Outcome& outcome, std::initializer_list<std::string_view> words) {
    REQUIRE_FALSE(outcome.ok());
    for (const std::string_view word : words) {
        INFO(outcome.error().message << " should have " << word);
        CHECK(outcome.error().message.find(word) != std::string::npos);
    }
}

}  // namespace

TEST_CASE("mass, centre and inertia match a sum over a grid") {
    const std::vector<Vec2> corners{at(-1, -0.5), at(2, -0.25), at(0.5, 1.75)};
    const std::vector<Spot> spots{{-1, -0.5}, {2, -0.25}, {0.5, 1.75}};
    check_against_grid(Polygon{corners}, spots, 0);
    check_against_grid(Polygon{{corners.rbegin(), corners.rend()}, 0.75_fx}, spots, 0.75);
    check_against_grid(Capsule{corners[0], corners[2], 0.5_fx}, {spots[0], spots[2]}, 0.5);
}

TEST_CASE("mass follows the formulas from the smallest shape to the largest") {
    const double size = GENERATE(0.0078125, 0.125, 3.0, 300.0);
    Stage stage;
    const Mass disc = must(stage.mass(stage.add({}, {.geometry = Circle{fx(size)}, .density = 1000})));
    CHECK(to_double(disc.mass) == Approx(1000 * half_turn * size * size).epsilon(1e-5));
    const BodyId box = stage.add({}, {.geometry = Box{fx(2 * size), fx(2 * size)}, .density = 0.0625_fx});
    CHECK(to_double(stage.mass(box)->inertia) ==
          Approx(std::pow(2 * size, 4) / 96).epsilon(1e-4).margin(1e-9));
}

TEST_CASE("a body's mass follows its shapes, or is set") {
    Stage stage = Stage::weightless();
    const BodyId body =
        stage.add({5, 5}, {.geometry = Box{1, 1}, .offset = {-2, 0}}, {.angular_velocity = 1});
    const ShapeId head = must(stage.add_shape(body, {.geometry = Box{1, 1}, .offset = {2, 0}, .density = 3}));
    must(stage.add_shape(body, {.geometry = Circle{9}, .sensor = true}));
    CHECK(stage.mass(body)->mass == 4);
    CHECK(stage.mass(body)->center == Vec2{1, 0});
    CHECK(to_double(stage.mass(body)->inertia) == about(4.0 / 6 + 9 + 3, 1e-5));
    CHECK(stage.body(body)->position == Vec2{5, 5});
    CHECK(stage.body(body)->velocity == Vec2{0, 3});

    must(stage.set_mass(body, Mass{10, 20, {0, 1}}));
    must(stage.remove_shape(head));
    must(stage.apply_angular_impulse(body, 100));
    CHECK(stage.read(body).spin == about(1 + 100.0 / 20, 0.001));
    must(stage.set_mass(body, std::nullopt));
    CHECK(stage.mass(body)->mass == 1);
    CHECK(stage.mass(must(stage.create_body({})))->mass == 1);
}

TEST_CASE("every shape comes to rest on every floor") {
    const auto floor = GENERATE(
        ShapeDef{.geometry = Plane{}}, ShapeDef{.geometry = Box{3900, 2}, .offset = {1900, -1}},
        ShapeDef{.geometry = Segment{{-20, 0}, {20, 0}}}, ShapeDef{.geometry = ChainLink{{-20, 0}, {20, 0}}},
        ShapeDef{.geometry = Capsule{{-20, -1}, {20, -1}, 1}});
    const auto thing =
        GENERATE(Geometry{Circle{0.5_fx}}, Geometry{Capsule{{-1, 0}, {1, 0}, 0.5_fx}},
                 Geometry{Polygon{{at(-1, -0.5), at(1, -0.5), at(0, 1)}}}, Geometry{Box{1, 0.5_fx, 0.25_fx}});
    Stage stage;
    stage.fix({}, floor);
    const BodyId body = stage.add({0, 2}, {.geometry = thing}, {.angle = 0.2_fx});
    stage.run(240);
    CHECK(stage.read(body).y == about(0.5, 0.002));
    CHECK_FALSE(stage.read(body).awake);
}

TEST_CASE("a box balances on the tip of an upright segment, and a capsule on its end") {
    Stage stage;
    stage.ground();
    stage.fix({}, {.geometry = Segment{{0, 0}, {0, 2}}});
    const BodyId box = stage.add({0, 3}, unit_box, {.fixed_rotation = true});
    const BodyId capsule =
        stage.add({5, 2}, {.geometry = Capsule{{0, -1}, {0, 1}, 0.25_fx}}, {.fixed_rotation = true});
    stage.run(120);
    CHECK(stage.read(box).y == about(2.5, 0.002));
    CHECK(stage.read(capsule).y == about(1.25, 0.002));
}

TEST_CASE("a tilted plane holds a body 40 km along it") {
    Stage stage({.gravity = {-6, -8}});
    stage.fix({-16000, 12000}, {.geometry = Plane{{3, 4}}});
    const BodyId ball = stage.add({16003, -11996}, unit_ball);
    stage.run(200);
    CHECK(0.6 * (stage.read(ball).x - 16000) + 0.8 * (stage.read(ball).y + 12000) == about(0.5, 0.002));
}

TEST_CASE("a shape's definition makes the same shape again") {
    const auto geometry =
        GENERATE(Geometry{Circle{1}}, Geometry{Box{1.1_fx, 2, 0.1_fx}}, Geometry{Capsule{{1, 2}, {3, 5}, 1}},
                 Geometry{Segment{{1, 2}, {4, 4}}}, Geometry{ChainLink{{1, 2}, {4, 4}, Vec2{0, 0}}},
                 Geometry{Plane{{1, 2}}}, Geometry{Plane{}});
    Stage stage;
    const BodyId body = stage.fix(
        {7, 8}, {.geometry = geometry, .offset = {3, 1}, .angle = GENERATE(0_fx, 0.7_fx), .tag = 9});
    const ShapeId id = stage.shapes(body).at(0);
    stage.step();
    Stage changed = stage;
    must(changed.set_shape(id, stage.shape(id)->def));
    stage.step();
    changed.step();
    CHECK(hash_of<World>(changed) == hash_of<World>(stage));
    CHECK(stage.shape(id)->def.tag == 9);
}

TEST_CASE("a bad definition is refused with its value and its limit, and changes nothing") {
    Stage stage;
    const BodyId body = stage.add({}, unit_box);
    const BodyId floor = stage.fix({29000, 0}, {.geometry = Plane{}});
    const std::uint64_t before = hash_of<World>(stage);
    const auto add = [&](const ShapeDef& def) { return stage.add_shape(body, def); };

    check_refusal(World::create({.tick_rate = 0}), {"tick_rate", "0", "10"});
    check_refusal(World::create({.substeps = 17}), {"substeps", "17", "16"});
    check_refusal(World::create({.rules = 3}), {"rules", "3", "2"});
    check_refusal(stage.set_gravity({0, -2000}), {"gravity", "-2000", "1000"});
    check_refusal(stage.create_body({.position = {0, 30001}}), {"position", "30001", "30000"});
    check_refusal(stage.create_body({.velocity = {401, 0}}), {"velocity", "401", "400"});
    check_refusal(stage.create_body({.type = BodyType::static_body, .velocity = {1, 0}}),
                  {"velocity", "static"});
    check_refusal(stage.create_body({.angular_velocity = 1, .fixed_rotation = true}), {"fixed_rotation"});
    check_refusal(stage.create_body({.velocity = {1, 0}, .awake = false}), {"awake"});
    check_refusal(stage.create_body({.shapes = std::vector<ShapeDef>(1025, unit_box)}), {"1025", "1024"});
    check_refusal(stage.set_damping(body, -1, 0), {"linear_damping", "-1"});
    check_refusal(stage.set_gravity_scale(body, 101), {"gravity_scale", "101", "100"});
    check_refusal(stage.set_position(body, {-30001, 0}), {"position", "-30001"});
    check_refusal(stage.set_mass(body, Mass{}), {"mass", "0.000001"});
    check_refusal(stage.set_type(floor, BodyType::kinematic_body), {"plane", "static"});
    check_refusal(stage.add_shape(floor, {.geometry = Circle{1}, .offset = {2000, 0}}), {"31000", "30000"});
    check_refusal(stage.add_shape(floor, {.geometry = Segment{{-3000, 0}, {3000, 0}}}), {"3000", "2000"});
    check_refusal(stage.add_shape(floor, {.geometry = Plane{{0, 0}}}), {"normal"});
    check_refusal(stage.add_chain(floor, std::vector<Vec2>{{0, 0}, {1, 0}, {1, 0}}), {"length", "(1, 0)"});
    check_refusal(stage.add_chain(floor, std::vector<Vec2>{{0, 0}, {1, 0}}, true), {"2", "3"});
    check_refusal(add({.geometry = Circle{0.001_fx}}), {"radius", "0.001", "0.004"});
    check_refusal(add({.geometry = Box{1, -1}}), {"height", "-1"});
    check_refusal(add({.geometry = Box{100, 0.005_fx}}), {"thickness", "0.004"});
    check_refusal(add({.geometry = Capsule{{}, {}, 1}}), {"length", "0.004"});
    check_refusal(add({.geometry = Segment{{}, {1, 0}}}), {"segment", "dynamic"});
    check_refusal(add({.geometry = Polygon{{{0, 0}, {1, 0}}}}), {"2 corners"});
    check_refusal(add({.geometry = Polygon{{{0, 0}, {1, 0}, {2, 0}}}}), {"convex"});
    check_refusal(add({.geometry = Polygon{{{0, 0}, {4, 0}, {2, 1}, {4, 4}, {0, 4}}}}), {"convex"});
    check_refusal(add({.geometry = Polygon{{{0, 0}, {4, 0}, {0, 4}, {0, 0}, {4, 0}, {0, 4}}}}),
                  {"convex", "twice"});
    check_refusal(add({.geometry = Circle{1}, .offset = {600, 0}}), {"601", "500"});
    check_refusal(add({.geometry = Circle{400}, .density = 30000}), {"mass", "1000000000"});
    check_refusal(add({.geometry = Circle{1}, .density = -1}), {"density", "-1"});
    check_refusal(add({.geometry = Circle{1}, .friction = 17}), {"friction", "17", "16"});
    check_refusal(add({.geometry = Circle{1}, .restitution = 1.5_fx}), {"restitution", "1.5", "1"});

    check_refusal(stage.create_joint({.body_a = body, .body_b = body}), {"same"});
    check_refusal(stage.create_joint({.body_b = floor}), {"dynamic"});
    check_refusal(stage.create_joint({.body_b = body, .anchor = {600, 0}}), {"anchor", "600", "500"});
    check_refusal(stage.create_joint({.body_b = body, .limits = JointLimits{-1001, 0}}),
                  {"limits.lower", "-1001", stage.settings().rules == 1 ? "-3.12" : "-1000"});
    check_refusal(stage.create_joint({.body_b = body, .limits = JointLimits{1, 0}}), {"limits.upper"});
    check_refusal(stage.create_joint({.body_b = body, .axis = Vec2{1, 0}}), {"axis"});
    check_refusal(stage.create_joint({.body_b = body, .spring = Spring{0, 1}}), {"spring.hertz"});
    check_refusal(stage.create_joint({.type = JointType::distance, .body_b = body}), {"anchor_b"});
    check_refusal(stage.create_joint({.type = JointType::weld, .body_b = body, .motor = Motor{}}),
                  {"motor", "weld"});
    CHECK(hash_of<World>(stage) == before);
}

}  // namespace instep::test
