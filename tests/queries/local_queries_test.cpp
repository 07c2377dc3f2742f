// The queries of a character's move, against the public ones.
#include "query/local_queries.hpp"
#include "step/engine.hpp"
#include "support/catch.hpp"

#include <instep/core/random.hpp>

namespace instep {
namespace {

/// A chain, and shapes of every kind and type around it. Some sleep, and some are in group 1.
World cluttered_world(Random& random) {
    World world = *World::create({.gravity = {}, .rules = newest_rules});
    std::vector<Vec2> hills;
    for (int x = -8; x <= 8; ++x) {
        hills.push_back({x, random.between(-3.5_fx, -3_fx)});
    }
    const BodyId level = *world.create_body(
        {.type = BodyType::static_body, .shapes = {{.geometry = Plane{}, .offset = {0, -4}}}});
    REQUIRE(world.add_chain(level, hills, false, {}).ok());
    const std::array<Geometry, 4> geometries{Circle{0.3_fx}, Box{1, 0.4_fx}, Box{0.5_fx, 0.5_fx, 0.1_fx},
                                             Capsule{{0, -0.3_fx}, {0, 0.3_fx}, 0.1_fx}};
    constexpr std::array types{BodyType::static_body, BodyType::kinematic_body, BodyType::dynamic_body};
    for (int i = 0; i < 40; ++i) {
        REQUIRE(world
                    .create_body({.type = types[random.below(3)],
                                  .position = {random.between(-6_fx, 6_fx), random.between(-3_fx, 3_fx)},
                                  .angle = random.between(-3_fx, 3_fx),
                                  .awake = random.below(2) == 0,
                                  .shapes = {{.geometry = geometries[random.below(4)],
                                              .filter = {.group = random.below(2)}}}})
                    .ok());
    }
    return world;
}

TEST_CASE("local queries answer as the public ones do", "[rules2]") {
    Random random(GENERATE(range<std::uint64_t>(0, 8)));
    const World world = cluttered_world(random);
    const Vec2 end{0, random.below(4) == 0 ? 0 : 0.5_fx};
    std::vector<Probe> probes{{Capsule{end, -end, 0.25_fx}}, {Circle{0.25_fx}}};
    Probe& probe = probes[end == Vec2{} ? 1 : 0];
    const QueryFilter filter{.group = random.below(2)};
    QueryFilter narrower = filter;
    narrower.dynamic_bodies = false;
    physics::LocalQueries local(physics::model_of(world), physics::centred_capsule(end, 0.25_fx), filter,
                                physics::to<20>(0.3_fx));
    int hits = 0;
    Vec2& from = probe.position;
    for (int question = 0; question < 500; ++question) {
        const Fixed stride = std::array{0.01_fx, 0.3_fx, 5_fx}[random.below(3)];
        const Vec2 to = from + Vec2{random.between(-stride, stride), random.between(-stride, stride)};
        const std::optional<CastHit> hit = *cast_shape(world, probe, to, filter);
        REQUIRE(local.cast(from, to) == hit);
        const Wide reach = random.between(-0.01_fx, 0.1_fx);
        REQUIRE(local.nearby(from, reach, narrower) == *nearby(world, probe, reach, narrower));
        hits += hit ? 1 : 0;
        // It goes on from just before or behind the surface, where a shape is most easily missed.
        from = hit && random.below(4) != 0
                   ? hit->position + hit->normal * Fixed::from_raw(random.between(-4, 12))
                   : Vec2{random.between(-6_fx, 6_fx), random.between(-3_fx, 3_fx)};
    }
    CHECK(hits > 100);
}

}  // namespace
}  // namespace instep
