#include "physics/impacts.hpp"

#include <instep/core/random.hpp>

namespace instep::test {

TEST_CASE("editing a static shape changes no bit of what is far from it", "[rules2]") {
    Stage plain({.sleep = false, .rules = 2});
    const BodyId ground = plain.ground();
    const ShapeId post = must(plain.add_shape(ground, {.geometry = Box{1, 1}, .offset = {-50, 1.5_fx}}));
    const BodyId block = plain.fix({-80, 0.5_fx}, unit_box);
    const std::vector<BodyId> boxes = plain.pyramid(4);
    Stage edited = plain;
    for (int tick = 0; tick < 40; ++tick) {
        must(edited.set_position(block, {-80 - tick, 0.5_fx}));
        must(edited.set_type(block, tick % 10 == 5 ? BodyType::dynamic_body : BodyType::static_body));
        must(edited.set_shape(post, {.geometry = Box{1, 1 + tick}, .offset = {-50, 1}}));
        if (tick % 3 == 0) {
            edited.reload();
        }
        plain.step();
        edited.step();
    }
    for (const BodyId box : boxes) {
        CHECK(edited.body(box)->position == plain.body(box)->position);
        CHECK(edited.body(box)->velocity == plain.body(box)->velocity);
    }
}

TEST_CASE("what rests on an edited static shape notices at once", "[rules2]") {
    Stage stage({.sleep = GENERATE(true, false), .rules = 2});
    const BodyId ledge = stage.ground();
    const BodyId box = stage.add(at(0, 0.5), unit_box);
    stage.run(60);
    switch (GENERATE(0, 1, 2)) {
        case 0:
            must(stage.destroy_body(ledge));
            break;
        case 1:
            must(stage.set_position(ledge, {0, -50}));
            break;
        default:
            must(stage.set_shape(stage.shapes(ledge).front(), {.geometry = Box{400, 2}, .sensor = true}));
    }
    if (GENERATE(true, false)) {
        stage.reload();
    }
    stage.step();
    CHECK(stage.read(box).vy == about(-g / 60, 0.001));
    CHECK(stage.events().contact_end.size() == 1);
}

TEST_CASE("a speculative contact ends with its static shape, however far off that is", "[rules2]") {
    Stage stage({.gravity = {}, .rules = 2});
    const BodyId far = stage.fix({1.5_fx, 0}, unit_box);
    stage.fix({0.5_fx, 0}, {.geometry = Box{0.2_fx, 1}});
    const BodyId ball = stage.add({}, {.geometry = Circle{0.1_fx}}, {.velocity = {80, 0}});
    stage.step();
    REQUIRE(stage.contacts(ball).size() == 2);
    must(stage.destroy_body(far));
    stage.step();
    CHECK(stage.contacts().size() == 1);
    stage.reload();
}

TEST_CASE("a static shape that is put where a ball was before its bounce is met as in a reloaded world") {
    Random random(GENERATE(range<std::uint64_t>(0, seed_count(40))));
    Stage stage({.gravity = {}});
    for (const Vec2 inward : {Vec2{0, 1}, Vec2{0, -1}, Vec2{1, 0}, Vec2{-1, 0}}) {
        stage.fix(inward * -2, elastic(Box{inward.x == 0 ? 5 : 1, inward.x == 0 ? 1 : 5}));
    }
    BodyId ball;
    for (int i = 0; i < 6; ++i) {
        ball = stage.add(at(i * 0.4 - 1, 0), elastic(Circle{0.1_fx}),
                         {.velocity = {random.between(-25_fx, 25_fx), random.between(-25_fx, 25_fx)}});
    }
    for (int tick = 0; tick < 150; ++tick) {
        const Vec2 offset = Rotation::from(random.angle()).direction() * random.between(0.25_fx, 0.6_fx);
        const BodyId post = stage.fix(stage.body(ball)->position + offset, elastic(Circle{0.1_fx}));
        Stage reloaded = stage;
        reloaded.reload();
        reloaded.step();
        stage.step();
        REQUIRE(to_bytes<World>(reloaded) == to_bytes<World>(stage));
        must(stage.destroy_body(post));
    }
}

}  // namespace instep::test
