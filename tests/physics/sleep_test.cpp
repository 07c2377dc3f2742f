#include "physics/stage.hpp"

namespace instep::test {

TEST_CASE("a pyramid stands, and sleeps as one") {
    Stage stage;
    stage.ground();
    const BodyId top = stage.pyramid(20).back();
    for (int i = 0; i < 600; ++i) {
        stage.step();
        REQUIRE((stage.awake_count() == 0 || stage.awake_count() == 210));
    }
    CHECK(stage.awake_count() == 0);
    CHECK(stage.read(top).y == about(19.5, 0.04));
    CHECK(stage.read(top).x == about(0, 0.005));
}

TEST_CASE("a still body sleeps after half a second, unless the world forbids it") {
    const bool sleep = GENERATE(true, false);
    Stage stage({.gravity = {}, .sleep = sleep});
    const BodyId box = stage.add({}, unit_box);
    stage.run(29);
    CHECK(stage.read(box).awake);
    stage.step();
    CHECK(stage.read(box).awake == !sleep);
}

TEST_CASE("a sleeping stack wakes on the next tick when it loses its floor") {
    Stage stage;
    const BodyId floor = stage.ground();
    const std::vector<BodyId> boxes = stage.pyramid(4);
    stage.ground(0.6_fx, {0, 50});
    const BodyId bystander = stage.add(at(0, 50.5), unit_box);
    stage.run(120);
    REQUIRE(stage.awake_count() == 0);
    const int restore = GENERATE(0, 1, 2);
    if (restore == 1) {
        stage.reload();
    }
    const ShapeId slab = stage.shapes(floor).at(0);
    SECTION("destroyed") {
        must(stage.destroy_body(floor));
    }
    SECTION("moved") {
        must(stage.set_position(floor, {0, -100}));
    }
    SECTION("its shape removed") {
        must(stage.remove_shape(slab));
    }
    SECTION("its shape filtered out") {
        must(stage.set_shape(slab, {.geometry = Box{400, 2}, .filter = {.mask = 0}}));
    }
    SECTION("made dynamic") {
        must(stage.set_type(floor, BodyType::dynamic_body));
    }
    if (restore == 2) {
        stage.reload();
    }
    stage.step();
    CHECK(stage.read(boxes.back()).awake);
    stage.run(29);
    // The contacts are springs, which give a little back once the load is off.
    CHECK(stage.read(boxes.back()).vy == about(-g / 2, 0.05));
    CHECK_FALSE(stage.read(bystander).awake);
}

TEST_CASE("a sleeper that is hit moves as if it had been awake") {
    const auto struck = [](bool sleep) {
        Stage stage({.sleep = sleep});
        stage.ground(0);
        const BodyId box = stage.add(at(0, 0.5), unit_box);
        stage.add(at(-15.03, 0.5), unit_box, {.velocity = {5, 0}});
        stage.run(120);
        CHECK(stage.read(box).awake == !sleep);
        stage.run(120);
        return stage.read(box);
    };
    CHECK(struck(true).vx == about(2.5, 0.05));
    CHECK(struck(true).x == about(struck(false).x, 0.01));
}

TEST_CASE("pushes wake a body, and pushes of nothing do not") {
    Stage stage({.gravity = {}});
    const BodyId box = stage.add({}, unit_box, {.awake = false});
    const BodyId partner = stage.add({3, 0}, unit_box, {.awake = false});
    CHECK(stage.awake_count() == 0);
    const JointId joint = must(stage.create_joint({.body_a = box, .body_b = partner, .motor = Motor{0, 5}}));
    stage.run(40);
    must(stage.apply_force(box, {}));
    must(stage.set_velocity(box, {}));
    must(stage.set_position(box, {}));
    must(stage.set_motor(joint, Motor{0, 5}));
    REQUIRE(stage.awake_count() == 0);
    SECTION("a force") {
        must(stage.apply_force(box, {1, 0}));
    }
    SECTION("a velocity") {
        must(stage.set_angular_velocity(box, 1));
    }
    SECTION("a motor") {
        must(stage.set_motor(joint, Motor{1, 5}));
    }
    SECTION("gravity") {
        must(stage.set_gravity({0, 1}));
    }
    SECTION("the call") {
        must(stage.wake(box));
    }
    CHECK(stage.read(partner).awake);
}

TEST_CASE("a platform's load sleeps while it stands, and not while it creeps") {
    Stage stage;
    const BodyId platform =
        stage.add(at(0, -0.5), {.geometry = Box{4, 1}}, {.type = BodyType::kinematic_body});
    const BodyId box = stage.add(at(0, 0.5), unit_box);
    stage.run(60);
    CHECK_FALSE(stage.read(box).awake);
    must(stage.set_velocity(platform, at(0.01, 0)));
    stage.run(600);
    CHECK(stage.read(box).x == about(0.1, 0.001));
}

TEST_CASE("a body changes its type in play") {
    Stage stage;
    stage.ground();
    const BodyId lower = stage.add({0, 5}, unit_box);
    const BodyId upper = stage.add({0, 7}, unit_box);
    stage.run(10);
    must(stage.set_type(lower, BodyType::static_body));
    const double frozen = stage.read(lower).y;
    stage.run(120);
    CHECK(stage.read(upper).y == about(frozen + 1, 0.002));
    must(stage.set_type(lower, BodyType::kinematic_body));
    must(stage.set_velocity(lower, {0, 1}));
    stage.run(60);
    CHECK(stage.read(upper).y == about(frozen + 2, 0.005));
    must(stage.set_type(lower, BodyType::dynamic_body));
    stage.run(240);
    CHECK(stage.read(upper).y == about(1.5, 0.005));
}

TEST_CASE("a stack that was made asleep falls when its foot is taken away") {
    Stage stage;
    std::vector<BodyId> boxes(4);
    for (int i = 0; i < 4; ++i) {
        boxes[i] = stage.add({0, i}, unit_box, {.awake = false});
    }
    must(stage.destroy_body(boxes[0]));
    stage.run(30);
    CHECK(stage.read(boxes[3]).vy == about(-g / 2, 0.001));
}

TEST_CASE("a body that may not sleep keeps its neighbours awake") {
    Stage stage;
    stage.ground();
    const BodyId lower = stage.add(at(0, 0.5), unit_box);
    const BodyId upper = stage.add(at(0, 1.5), unit_box, {.can_sleep = false});
    stage.run(90);
    CHECK(stage.read(lower).awake);
    must(stage.set_can_sleep(upper, true));
    stage.run(30);
    CHECK_FALSE(stage.read(lower).awake);
}

TEST_CASE("a sleeper keeps no contact with a floor that it only hangs over") {
    Stage stage({.gravity = {0, -30}, .tick_rate = 10});
    stage.ground();
    must(stage.create_joint(
        {.type = JointType::weld, .body_b = stage.add(at(0, 0.75), unit_box), .anchor = at(0, 0.75)}));
    stage.step();
    CHECK(stage.contacts().size() == 1);
    stage.run(20);
    CHECK(stage.awake_count() == 0);
    CHECK(stage.contacts().empty());
}

}  // namespace instep::test
