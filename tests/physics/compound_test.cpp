#include "physics/stage.hpp"

namespace instep::test {
namespace {

/// A body of `count` flush planks from x = 0 to 20, whose middle is at height `y`.
BodyDef planks(int count, Fixed y, Fixed density) {
    BodyDef def{.position = {0, y}};
    const Fixed width = Fixed{20} / count;
    for (int i = 0; i < count; ++i) {
        def.shapes.push_back({.geometry = Box{width, 1},
                              .offset = {width * i + width / 2, 0},
                              .density = density,
                              .friction = 0});
    }
    return def;
}

}  // namespace

TEST_CASE("a body slides over the flush shapes of a dynamic body", "[rules2]") {
    const auto geometry = GENERATE(Geometry{Box{0.8_fx, 1}}, Geometry{Circle{0.5_fx}});
    const double speed = GENERATE(1.3, 7.0);
    const int count = GENERATE(10, 40);
    const bool raft_first = GENERATE(true, false);
    CAPTURE(geometry.index(), speed, count, raft_first);
    Stage stage({.gravity = {0, -30}, .sleep = false, .rules = 2});
    stage.ground();
    const auto add_raft = [&] { must(stage.create_body(planks(count, 0.5_fx, 1))); };
    if (raft_first) {
        add_raft();
    }
    const BodyId crate = stage.add(at(1, 1.5), {.geometry = geometry, .density = 10, .friction = 0},
                                   {.velocity = at(speed, 0)});
    if (!raft_first) {
        add_raft();
    }
    stage.run(120);
    // A box tilts by some 0.0003 rad on soft contacts, and the normal may tilt with it.
    CHECK(stage.read(crate).vx == about(speed, 0.02));
    CHECK(stage.read(crate).y == about(1.5, 0.005));
}

TEST_CASE("a sled of flush shapes slides over the corners of what bears it", "[rules2]") {
    const int count = GENERATE(10, 40);
    const int bearer = GENERATE(0, 1, 2);
    CAPTURE(count, bearer);
    Stage stage({.gravity = {0, -30}, .sleep = false, .rules = 2});
    for (const Fixed x : {8_fx, 15.3_fx}) {
        if (bearer == 2) {
            const BodyId ridge = must(stage.create_body({.type = BodyType::static_body, .position = {x, 0}}));
            must(stage.add_chain(ridge, std::vector<Vec2>{{-1, -1}, {0, 0}, {1, -1}}));
        } else {
            stage.fix({x, -0.5_fx}, bearer == 0 ? unit_box : unit_ball);
        }
    }
    BodyDef def = planks(count, 0.5_fx, 1);
    def.velocity = {2, 0};
    const BodyId sled = must(stage.create_body(def));
    stage.run(120);
    CHECK(stage.read(sled).vx == about(2, 0.01));
}

TEST_CASE("the outer corners of a compound body are solid", "[rules2]") {
    const auto stop_of = [](int count) {
        Stage stage({.gravity = {}, .rules = 2});
        stage.fix({23, 0.9_fx}, unit_box);
        stage.fix({23, -0.9_fx}, unit_box);
        BodyDef def = planks(count, 0, 1);
        def.velocity = {5, 0};
        const BodyId sled = must(stage.create_body(def));
        stage.run(60);
        return stage.read(sled).x;
    };
    CHECK(stop_of(1) == about(2.5, 0.02));
    CHECK(stop_of(10) == about(stop_of(1), 0.001));
}

}  // namespace instep::test
