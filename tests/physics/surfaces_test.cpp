#include "physics/stage.hpp"

namespace instep::test {
namespace {

enum class Floor : std::uint8_t { slab, tiles, uneven_tiles, segments, chain, moving_tiles };

/// A floor from x = -10 to 110 whose top is y = 0, in a body turned by `tilt`.
void lay(Stage& stage, Floor floor, Fixed friction, Fixed tilt) {
    const BodyId body = must(stage.create_body(
        {.type = floor == Floor::moving_tiles ? BodyType::kinematic_body : BodyType::static_body,
         .angle = tilt}));
    std::vector<Vec2> points{{-10, 0}};
    for (int i = 0; points.back().x < 110; ++i) {
        const Vec2 from = points.back();
        const Fixed width =
            floor == Floor::slab ? 120 : 1 + (floor == Floor::uneven_tiles ? 0.37_fx * (i % 3 - 1) : 0);
        const Fixed depth = floor == Floor::uneven_tiles ? 0.25_fx + i % 4 : 1;
        points.push_back(from + Vec2{width, 0});
        if (floor == Floor::segments) {
            must(stage.add_shape(body, {.geometry = Segment{from, points.back()}, .friction = friction}));
        } else if (floor != Floor::chain) {
            must(stage.add_shape(body, {.geometry = Box{width, depth},
                                        .offset = from + Vec2{width, -depth} / 2,
                                        .friction = friction}));
        }
    }
    if (floor == Floor::chain) {
        must(stage.add_chain(body, points, false, {.friction = friction}));
    }
}

}  // namespace

TEST_CASE("a body slides over pieces as it does over one slab") {
    const auto geometry =
        GENERATE(Geometry{Box{1, 1}}, Geometry{Circle{0.5_fx}}, Geometry{Capsule{{-1, 0}, {1, 0}, 0.5_fx}},
                 Geometry{Box{2.6_fx, 0.8_fx, 0.1_fx}});
    const double speed = GENERATE(0.7, 8.0, 45.0);
    const Fixed friction = GENERATE(0_fx, 0.02_fx);
    const Fixed tilt = GENERATE(0_fx, 2_fx);
    const Rotation turn = Rotation::from(Angle::from_radians(tilt));
    const auto slide = [&](Floor floor) {
        // Strong gravity presses the body a millimetre into the floor, where seams would catch it.
        Stage stage({.gravity = rotate(turn, {0, -30}), .sleep = false});
        lay(stage, floor, friction, tilt);
        const BodyId body = stage.add(rotate(turn, at(0, 0.5)), {.geometry = geometry, .friction = friction},
                                      {.angle = tilt, .velocity = rotate(turn, at(speed, 0))});
        for (int i = 0; i < 120; ++i) {
            stage.step();
            REQUIRE(to_double(unrotate(turn, stage.body(body)->position).y) == about(0.5, 0.004));
        }
        return stage.read(body);
    };
    const Reading slab = slide(Floor::slab);
    for (const Floor floor :
         {Floor::tiles, Floor::uneven_tiles, Floor::segments, Floor::chain, Floor::moving_tiles}) {
        CAPTURE(geometry.index(), speed, friction, tilt, floor);
        const Reading pieces = slide(floor);
        CHECK(pieces.speed() == about(slab.speed(), 0.02));
        CHECK(std::hypot(pieces.x - slab.x, pieces.y - slab.y) == about(0, 0.03));
    }
}

TEST_CASE("a box pressed against a wall of tiles falls freely") {
    Stage stage({.gravity = {20, -10}});
    for (int i = 0; i < 30; ++i) {
        stage.fix({1, 3 - i}, {.geometry = Box{1, 1}, .friction = 0});
    }
    const BodyId box = stage.add({}, unit_box, {.fixed_rotation = true});
    stage.run(120);
    CHECK(stage.read(box).vy == about(-20, 0.002));
}

TEST_CASE("real steps and corners of tiles still stop a body") {
    Stage stage;
    for (int i = -3; i < 9; ++i) {
        stage.fix(at(i, -0.5), {.geometry = Box{1, 1}, .friction = 0});
    }
    stage.fix(at(5, GENERATE(-0.48, 0.5)), {.geometry = Box{1, 1}, .friction = 0});
    const BodyId box = stage.add(at(0, 0.5), unit_box, {.velocity = {5, 0}, .fixed_rotation = true});
    stage.run(120);
    CHECK(stage.read(box).x == about(4, 0.003));
    CHECK(stage.read(box).y == about(0.5, 0.003));
}

TEST_CASE("a ball runs up a ramp of tiles and over its top without a bump") {
    Stage stage({.sleep = false});
    const BodyId level = must(stage.create_body({.type = BodyType::static_body}));
    for (int i = 0; i < 6; ++i) {
        must(stage.add_shape(
            level,
            {.geometry = Polygon{{{0, -1}, {4, -1}, {4, 1}, {0, 0}}}, .offset = {4 * i, i}, .friction = 0}));
        must(stage.add_shape(level, {.geometry = Box{4, 2}, .offset = {26 + 4 * i, 5}, .friction = 0}));
    }
    const BodyId ball = stage.add(rotate(Rotation::from(Angle::of({4, 1})), at(1, 0.5)), unit_ball,
                                  {.velocity = at(10.8, 2.7)});
    const double energy = stage.read(ball).speed() * stage.read(ball).speed() / 2 + g * stage.read(ball).y;
    stage.run(360);
    CHECK(stage.read(ball).x > 25);
    CHECK(stage.read(ball).vx == about(std::sqrt(2 * (energy - g * 6.5)) * 4 / std::sqrt(17), 0.15));
}

TEST_CASE("a chain is solid from its left only, and keeps a body in a hollow") {
    Stage stage;
    const BodyId floor = must(stage.create_body({.type = BodyType::static_body}));
    CHECK(must(stage.add_chain(floor, std::vector<Vec2>{{-3, 4}, {0, 0}, {3, 4}})).size() == 2);
    const BodyId ball = stage.add({0, -2}, unit_ball, {.velocity = {0, 10}});
    stage.run(300);
    CHECK(stage.read(ball).y == about(0.5 / 0.6, 0.003));
}

TEST_CASE("a one-way platform is jumped through and landed on") {
    const double speed = GENERATE(10.0, 150.0);
    const auto geometry = GENERATE(Geometry{Box{1, 1}}, Geometry{Circle{0.5_fx}});
    Stage stage({.gravity = at(0, -speed)});
    const BodyType type = GENERATE(BodyType::static_body, BodyType::kinematic_body);
    stage.add({0, 2}, {.geometry = Box{8, 0.5_fx}, .one_way = {0, 1}}, {.type = type});
    const BodyId jumper = stage.add({}, {.geometry = geometry}, {.velocity = at(0, speed)});
    const BodyId runner = stage.add({-6, 2}, {.geometry = geometry, .filter = {1, 1}},
                                    {.velocity = {1, 0}, .gravity_scale = 0});
    stage.run(59);
    CHECK(stage.read(jumper).vy == about(speed / 60, 0.002));
    stage.run(120);
    CHECK(stage.read(jumper).y == about(2.75, 0.005));
    CHECK(stage.body(runner)->velocity == Vec2{1, 0});
}

TEST_CASE("a conveyor brings a box to its speed by friction") {
    Stage stage;
    stage.fix({0, -1}, {.geometry = Box{100, 2}, .surface_speed = 4});
    const BodyId box = stage.add(at(0, 0.5), unit_box);
    stage.run(20);
    CHECK(stage.read(box).vx == about(0.6 * g / 3, 0.03));
    stage.run(60);
    CHECK(stage.read(box).vx == about(4, 0.001));
}

TEST_CASE("shapes meet only if both filters agree") {
    Stage stage;
    stage.ground();
    constexpr std::uint64_t net = std::uint64_t{1} << 40;
    stage.fix({0, 3}, {.geometry = Box{20, 1}, .filter = {net, 1}});
    const BodyId solid = stage.add({-2, 9}, unit_ball);
    const BodyId blind = stage.add({0, 9}, {.geometry = Circle{0.5_fx}, .filter = {1, ~net}});
    const BodyId unseen = stage.add({2, 9}, {.geometry = Circle{0.5_fx}, .filter = {.category = 2}});
    stage.fix({20, 3}, {.geometry = Box{8, 1}, .filter = {.group = 7}});
    const BodyId kin = stage.add({19, 9}, {.geometry = Circle{0.5_fx}, .filter = {.group = 7}});
    const BodyId stranger = stage.add({21, 9}, {.geometry = Circle{0.5_fx}, .filter = {.group = 8}});
    stage.run(180);
    CHECK(stage.read(kin).y == about(0.5, 0.002));
    CHECK(stage.read(stranger).y == about(4, 0.002));
    CHECK(stage.read(solid).y == about(4, 0.002));
    CHECK(stage.read(blind).y == about(0.5, 0.002));
    CHECK(stage.read(unseen).y == about(0.5, 0.002));
}

}  // namespace instep::test
