// Driving a kinematic body to a pose, and following the bodies that moved.
#include "physics/chaos.hpp"
#include "physics/stage.hpp"

#include <algorithm>

namespace instep::test {

TEST_CASE("a driven body is at its pose after every step, and sleeps once that stays") {
    const std::uint32_t tick_rate = GENERATE(10U, 60U, 1000U);
    const Fixed size = GENERATE(0.02_fx, 8_fx);
    CAPTURE(tick_rate, size);
    Stage stage({.tick_rate = tick_rate});
    const BodyId arm =
        stage.add({}, {.geometry = Box{size, size}, .offset = {size, 0}}, {.type = BodyType::kinematic_body});
    const auto drive = [&](std::uint32_t tick) {
        const double time = static_cast<double>(tick) / tick_rate;
        must(stage.drive_to(arm, at(3 * std::sin(time), time * time), fx(4 * time)));
        stage.step();
        const Reading now = stage.read(arm);
        REQUIRE(std::hypot(now.x - 3 * std::sin(time), now.y - time * time) < 0.00004);
        REQUIRE(std::abs(std::remainder(now.angle - 4 * time, 2 * half_turn)) < 0.00004);
    };
    for (std::uint32_t tick = 0; tick < 3 * tick_rate; ++tick) {
        drive(std::min(tick, 2 * tick_rate));
    }
    CHECK_FALSE(stage.read(arm).awake);
}

TEST_CASE("a driven platform carries its load") {
    Stage stage;
    const BodyId lift = stage.add({}, {.geometry = Box{3, 1}}, {.type = BodyType::kinematic_body});
    const BodyId crate = stage.add({0, 1}, unit_box);
    for (int tick = 0; tick <= 120; ++tick) {
        const double travel = 1 - std::cos(half_turn * tick / 120);
        must(stage.drive_to(lift, at(travel, travel), 0));
        stage.step();
    }
    CHECK(stage.read(crate).x == about(2, 0.005));
    CHECK(stage.read(crate).y == about(3, 0.005));
}

TEST_CASE("a body is driven straight toward a pose that is out of reach, and only a kinematic one") {
    Stage stage;
    const BodyId lift =
        stage.add({-20000, 0}, unit_box, {.type = BodyType::kinematic_body, .fixed_rotation = true});
    must(stage.drive_to(lift, {20000, 10000}, 3));
    CHECK(stage.read(lift).vx == about(400, 0.001));
    CHECK(stage.read(lift).vy == about(100, 0.001));
    CHECK(stage.read(lift).spin == 0);
    CHECK_FALSE(stage.drive_to(lift, {31000, 0}, 0).ok());
    CHECK(stage.drive_to(stage.add({}, unit_box), {}, 0).error().message ==
          "body is dynamic, but only a kinematic one can be driven to a pose");
}

TEST_CASE("every body that a step moves is listed, and no sleeper of an earlier step", "[rules2]") {
    std::size_t fell_asleep = 0;
    for (std::uint64_t seed = 0; seed < 8; seed += 2) {
        Chaos chaos(seed, /*wild=*/false);
        World world = chaos.begin();
        for (int tick = 0; tick < 300; ++tick) {
            chaos.meddle(world);
            const World before = world;
            world.step();
            const std::vector<BodyId> moved = world.moved_bodies();
            REQUIRE(std::ranges::is_sorted(moved));
            REQUIRE(moved.size() == world.awake_count() + world.events().fell_asleep.size());
            for (const BodyId id : world.bodies()) {
                const BodyState then = *before.body(id);
                const BodyState now = *world.body(id);
                if ((then.center != now.center || then.rotation != now.rotation) &&
                    !std::ranges::binary_search(moved, id)) {
                    FAIL("seed " << seed << " moves body " << id.index << " unlisted at tick " << tick);
                }
            }
            fell_asleep += world.events().fell_asleep.size();
        }
    }
    CHECK(fell_asleep > 10);
}

}  // namespace instep::test
