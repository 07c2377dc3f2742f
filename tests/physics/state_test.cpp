#include "physics/allocations.hpp"
#include "physics/stage.hpp"

#include <instep/core/queries.hpp>
#include <instep/replay/hash.hpp>

namespace instep::test {
namespace {

/// A walled pile of boxes and balls that are still falling.
Stage falling_pile(int count, const WorldDef& def = {}) {
    Stage stage(def);
    stage.ground();
    stage.fix({-16, 0}, {.geometry = Plane{{1, 0}}});
    stage.fix({16, 0}, {.geometry = Plane{{-1, 0}}});
    for (int i = 0; i < count; ++i) {
        const int row = i / 25;
        stage.add(at(1.2 * (i % 25 - 12) + 0.1 * (row % 3), 1 + 1.2 * row),
                  i % 2 == 0 ? unit_box : unit_ball);
    }
    return stage;
}

}  // namespace

TEST_CASE("a pile of 500 restored from bytes on every tick steps as if it never were") {
    Stage plain = falling_pile(500);
    Stage restored = plain;
    for (int tick = 0; tick < 100; ++tick) {
        restored.reload();
        plain.step();
        restored.step();
        REQUIRE(hash_of<World>(restored) == hash_of<World>(plain));
        REQUIRE(restored.events() == plain.events());
    }
    CHECK(plain.contacts().size() > 500);
}

TEST_CASE("handles repeat after a restore, and a stale one is refused") {
    Stage stage;
    const BodyId old = stage.add({}, unit_box);
    const ShapeId old_shape = stage.shapes(old).at(0);
    const JointId old_joint = must(stage.create_joint({.body_b = old}));
    const Stage saved = stage;
    const auto replace = [&] {
        must(stage.destroy_body(old));
        stage.step();
        const BodyId body = stage.add({}, unit_ball);
        return std::tuple(body, stage.shapes(body).at(0), must(stage.create_joint({.body_b = body})));
    };
    const auto first = replace();
    stage = saved;
    CHECK(stage.contains(old));
    CHECK_FALSE(stage.contains(std::get<0>(first)));
    stage.reload();
    CHECK(replace() == first);

    CHECK(std::get<0>(first) == BodyId{old.index, old.generation + 1});
    CHECK(stage.body(old).error().message.find("stale") != std::string::npos);
    CHECK_FALSE(stage.apply_force(old, {1, 0}).ok());
    CHECK_FALSE(stage.destroy_body(old).ok());
    CHECK_FALSE(stage.destroy_body({}).ok());
    CHECK_FALSE(stage.remove_shape(old_shape).ok());
    CHECK_FALSE(stage.set_motor(old_joint, Motor{}).ok());
    CHECK_FALSE(stage.contains(BodyId{999, 1}));
    CHECK(stage.body_count() == 1);
}

TEST_CASE("a copy is untouched by edits to the original, and every edit shows in the hash") {
    Stage stage;
    const BodyId floor = stage.ground();
    const BodyId box = stage.add(at(0, 0.5), unit_box);
    stage.run(60);
    const std::uint64_t before = hash_of<World>(stage);
    const Stage copy = stage;
    SECTION("a static body's tag") {
        must(stage.set_tag(floor, 5));
        CHECK(stage.body(floor)->tag == 5);
    }
    SECTION("one raw unit of a sleeper's position") {
        must(stage.set_position(box, stage.body(box)->position + Vec2{Fixed::epsilon(), 0}));
        CHECK((stage.body(box)->position.x - copy.body(box)->position.x).raw() == 1);
    }
    SECTION("a flag") {
        must(stage.set_bullet(box, true));
    }
    CHECK(hash_of<World>(stage) != before);
    CHECK(hash_of<World>(stage) == hash_of(must(from_bytes<World>(to_bytes<World>(stage)))));
    CHECK(hash_of<World>(copy) == before);
}

TEST_CASE("moving a world allocates nothing, and leaves an empty one") {
    World first = falling_pile(3, {.tick_rate = 30});
    const std::size_t before = heap_allocations();
    World second = std::move(first);
    World third = std::move(second);
    second = std::move(third);
    CHECK(heap_allocations() == before);
    CHECK(second.body_count() == 6);

    // NOLINTBEGIN(bugprone-use-after-move)
    SECTION("which can be read") {
        const World& left = first;
        CHECK(to_bytes(left) == to_bytes(World{}));
        CHECK(left.kernel() == best_kernel());
        CHECK_FALSE(cast_ray(left, {0, 5}, {0, -5}));
        CHECK(World(left).settings().tick_rate == 60);
    }
    SECTION("which can be edited and stepped, apart from any other") {
        const BodyId body = must(first.create_body({}));
        first.step();
        CHECK(first.body(body)->velocity.y < 0);
        CHECK(third.body_count() == 0);
        third.step();
        CHECK(third.tick() == 1);
    }
    SECTION("which can be assigned to") {
        first = second;
        CHECK(hash_of(first) == hash_of(second));
    }
    // NOLINTEND(bugprone-use-after-move)
}

TEST_CASE("a steady step, hash, save and ray cast allocate nothing") {
    Stage stage = falling_pile(100, {.sleep = false});
    stage.add({0, 3}, {.geometry = Box{8, 0.5_fx}},
              {.type = BodyType::kinematic_body, .angular_velocity = 1});
    stage.fix({5, 3}, {.geometry = Circle{3}, .sensor = true});
    must(stage.create_joint({.body_b = stage.add({0, 30}, unit_box), .anchor = {2, 30}}));
    // Arrays grow to what the scene needs, so the same stretch is played twice.
    stage.run(60);
    const World start = stage;
    World saved;
    std::size_t allocations = 0;
    std::uint64_t hashes = 0;
    for (int pass = 0; pass < 2; ++pass) {
        static_cast<World&>(stage) = start;
        const std::size_t before = heap_allocations();
        for (int tick = 0; tick < 200; ++tick) {
            stage.step();
            hashes ^= hash_of<World>(stage);
            saved = stage;
            hashes ^= cast_ray(stage, {0, 20}, {1, -20}).value_or(CastHit{}).shape.index;
        }
        allocations = heap_allocations() - before;
        CHECK((allocations > 0) == (pass == 0));
    }
    CHECK(hashes == 0);
}

TEST_CASE("a snapshot from newer rules is refused by name") {
    Bytes bytes = to_bytes(World{});
    bytes[0] = newest_rules + 1;
    CHECK(from_bytes<World>(bytes).error().message.find("newer release") != std::string::npos);
}

}  // namespace instep::test
