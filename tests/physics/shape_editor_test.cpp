#include "physics/allocations.hpp"
#include "physics/stage.hpp"
#include "step/engine.hpp"
#include "world/body_edit.hpp"
#include "world/validation.hpp"

#include <instep/core/queries.hpp>
#include <instep/core/random.hpp>

#include <thread>

namespace instep::test {
namespace {

ShapeDef any_part(Random& random) {
    return {.geometry = Box{random.between(0.2_fx, 1_fx), random.between(0.2_fx, 1_fx)},
            .offset = {random.between(-4_fx, 4_fx), random.between(-1_fx, 1_fx)},
            .angle = random.between(-3_fx, 3_fx),
            .density = random.between(0.1_fx, 20_fx),
            .sensor = random.chance(0.1_fx)};
}

/// Makes one edit twice: by a public call, and by a `ShapeEdit`, which brings the body up to date at once.
void edit_both(Random& random, World& world, World& reference, BodyId body) {
    const std::vector<ShapeId> shapes = reference.shapes(body);
    const ShapeId shape = shapes[random.below(static_cast<std::uint32_t>(shapes.size()))];
    const ShapeDef def = any_part(random);
    physics::ShapeEdit edit(physics::model_of(reference), body.index);
    const std::uint32_t kind = shapes.size() < 4 ? 0 : random.below(3);
    if (kind == 0) {
        const ShapeId added = edit.add(must(physics::make_shape(def)));
        REQUIRE(must(world.add_shape(body, def)) == added);
    } else if (kind == 1) {
        edit.replace(shape.index, must(physics::make_shape(def)));
        must(world.set_shape(shape, def));
    } else {
        edit.remove(shape.index);
        must(world.remove_shape(shape));
    }
}

/// Adds unit boxes in a row along x, one by one, and returns the last.
ShapeId add_boxes(World& world, BodyId body, int count) {
    ShapeId last;
    for (int i = 0; i < count; ++i) {
        last = must(world.add_shape(body, {.geometry = Box{1, 1}, .offset = {i, 0}}));
    }
    return last;
}

}  // namespace

TEST_CASE("shapes edited in a row give the bits of edits that are finished one by one") {
    Random random(GENERATE(1U, 2U, 3U));
    Stage stage;
    stage.ground();
    std::vector<BodyId> bodies;
    for (BodyDef def : std::vector<BodyDef>{{},
                                            {.angle = 1, .angular_velocity = 3},
                                            {.velocity = {1, 0}, .fixed_rotation = true},
                                            {.awake = false},
                                            {.type = BodyType::kinematic_body, .angular_velocity = 1},
                                            {.angular_velocity = 2, .enabled = rules_under_test() == 1}}) {
        def.position = {8 * static_cast<int>(bodies.size()), 2};
        std::generate_n(std::back_inserter(def.shapes), 12, [&] { return any_part(random); });
        bodies.push_back(must(stage.create_body(def)));
    }
    must(stage.create_joint({.body_a = bodies[0], .body_b = bodies[1], .anchor = {4, 2}}));
    World reference = stage;
    int left_open = 0;
    for (int tick = 0; tick < 120; ++tick) {
        for (std::uint32_t runs = random.below(3); runs > 0; --runs) {
            const BodyId body = bodies[random.below(static_cast<std::uint32_t>(bodies.size()))];
            for (std::uint32_t edits = 1 + random.below(6); edits > 0; --edits) {
                edit_both(random, stage, reference, body);
            }
        }
        left_open += physics::Access::engine_for_shape_edit(stage).shape_editor.is_open() ? 1 : 0;
        REQUIRE(
            (cast_ray_all(stage, {-10, 1.5_fx}, {60, 2}) == cast_ray_all(reference, {-10, 1.5_fx}, {60, 2})));
        REQUIRE((to_bytes<World>(stage) == to_bytes(reference)));
        stage.step();
        reference.step();
    }
    CHECK((to_bytes<World>(stage) == to_bytes(reference)));
    CHECK(left_open > 20);
}

TEST_CASE("the limit on a body's mass holds amid a row of edits") {
    Stage stage;
    const BodyId body = must(stage.create_body({}));
    const ShapeDef heavy{.geometry = Box{200, 100}, .density = 30000};
    const ShapeId light = add_boxes(stage, body, 20);
    const ShapeId first = must(stage.add_shape(body, heavy));
    CHECK_FALSE(stage.add_shape(body, heavy));
    CHECK_FALSE(stage.set_shape(light, heavy));
    CHECK(stage.set_shape(first, heavy));
    must(stage.remove_shape(first));
    CHECK(stage.set_shape(light, heavy));
    CHECK(stage.mass(body)->mass == 600'000'019);
}

TEST_CASE("a ray that follows a row of edits allocates nothing") {
    Stage stage;
    const BodyId body = must(stage.create_body({}));
    const ShapeId last = add_boxes(stage, body, 200);
    const std::size_t before = heap_allocations();
    const std::optional<CastHit> hit = cast_ray(stage, {199, 5}, {199, -5});
    const std::size_t after = heap_allocations();
    CHECK(after == before);
    CHECK((hit && hit->shape == last));
}

TEST_CASE("threads may read a world at once after a row of edits") {
    for (int round = 0; round < 10; ++round) {
        Stage stage;
        const BodyId body = must(stage.create_body({}));
        add_boxes(stage, body, 400);
        const World& world = stage;
        Wide seen;
        std::thread other([&] { seen = World(world).mass(body)->mass; });
        const Wide seen_here = world.mass(body)->mass;
        other.join();
        CHECK((seen == 400 && seen_here == 400));
    }
}

}  // namespace instep::test
