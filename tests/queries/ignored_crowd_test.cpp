// Searches that pass over a crowd by its filters.
#include "query/search.hpp"
#include "scenes.hpp"
#include "step/engine.hpp"

namespace instep {
namespace {

const Circle pellet{0.25_fx};

/// The documented meaning of a filter.
bool sees(const World& world, const QueryFilter& filter, ShapeId id) {
    const ShapeState shape = *world.shape(id);
    const Filter& own = shape.def.filter;
    const bool is_dynamic = world.body(shape.body)->type == BodyType::dynamic_body;
    return (shape.def.sensor ? filter.sensors : filter.solids) &&
           (is_dynamic ? filter.dynamic_bodies : filter.kinematic_bodies) &&
           (own.category & filter.mask) != 0 && (!filter.category || (own.mask & *filter.category) != 0) &&
           (filter.group == 0 || own.group != filter.group);
}

/// Counts the nodes that a search looks into.
struct CountingMetric : physics::GapMetric {
    [[nodiscard]] unsigned candidates(const physics::Tree::Node& node) const {
        ++*nodes;
        return GapMetric::candidates(node);
    }

    int* nodes;
};

TEST_CASE("a query in a crowd finds just what its filter sees, also after edits") {
    Random random(GENERATE(range<std::uint64_t>(0, 4)));
    const auto any_shape = [&]() -> ShapeDef {
        return {.geometry = pellet,
                .sensor = random.below(4) == 0,
                .filter = {.category = random.below(8), .mask = random.below(8), .group = random.below(3)}};
    };
    const auto any_type = [&] {
        return random.below(2) == 0 ? BodyType::dynamic_body : BodyType::kinematic_body;
    };
    World world = test::make_world();
    // Bodies that are made together are alike, so that whole subtrees are.
    for (int run = 0; run < 16; ++run) {
        const BodyDef def{.type = any_type(), .awake = run % 2 == 0, .shapes = {any_shape()}};
        for (int i = 0; i < 24; ++i) {
            REQUIRE(world.create_body(def).ok());
        }
    }
    const std::vector<BodyId> bodies = world.bodies();
    std::size_t found = 0;
    for (int question = 0; question < 100; ++question) {
        // An edit wakes the crowd.
        if (question >= 50) {
            const BodyId body = bodies[random.below(static_cast<std::uint32_t>(bodies.size()))];
            REQUIRE(world.set_shape(scenes::shape_of(world, body), any_shape()).ok());
            REQUIRE(world.set_type(body, any_type()).ok());
        }
        const QueryFilter filter{
            .mask = 1 + random.below(7),
            .category = random.below(2) == 0 ? std::optional<std::uint64_t>{random.below(8)} : std::nullopt,
            .group = random.below(3),
            .solids = random.below(4) != 0,
            .sensors = random.below(2) == 0,
            .static_bodies = random.below(2) == 0,
            .kinematic_bodies = random.below(4) != 0,
            .dynamic_bodies = random.below(4) != 0};
        std::vector<ShapeId> expected = scenes::all_shapes(world);
        std::erase_if(expected, [&](ShapeId shape) { return !sees(world, filter, shape); });
        REQUIRE(overlap_point(world, {}, filter) == expected);
        found += expected.size();
    }
    CHECK(found > 1000);
}

TEST_CASE("a query passes over a crowd that it ignores") {
    const bool awake = GENERATE(true, false);
    const auto [ignored, filter] = GENERATE(table<ShapeDef, QueryFilter>({
        {{.geometry = pellet, .filter = {.group = 1}}, {.group = 1}},
        {{.geometry = pellet, .filter = {.category = 2}}, {.mask = 1}},
        {{.geometry = pellet, .filter = {.mask = 2}}, {.category = 1}},
        {{.geometry = pellet, .sensor = true}, {}},
    }));
    World world = test::make_world();
    BodyId wanted;
    for (int i = 0; i < 2000; ++i) {
        const BodyId body = *world.create_body(
            {.awake = awake, .shapes = {i == 1234 ? ShapeDef{.geometry = pellet} : ignored}});
        wanted = i == 1234 ? body : wanted;
    }
    int nodes = 0;
    std::vector<ShapeId> found;
    physics::search(physics::model_of(world), filter, CountingMetric{{{0, 0, 1, 1}, {}}, &nodes},
                    [&](const physics::FoundShape& shape) { found.push_back(shape.id); });
    CHECK(found == world.shapes(wanted));
    // The whole tree has over 600.
    CHECK(nodes < 60);
}

}  // namespace
}  // namespace instep
