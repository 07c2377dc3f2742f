#include "physics/stage.hpp"
#include "step/engine.hpp"

#include <instep/core/queries.hpp>
#include <instep/core/random.hpp>
#include <instep/replay/hash.hpp>

namespace instep::test {
namespace {

/// Balls that float apart from each other, in and around sensors. Every edge keeps clear of every other, so
/// that a query tells what each sensor holds.
struct Pond : Stage {
    static constexpr int side = 20;

    Pond() : Stage({.gravity = {}}) {
        for (const BodyType type : {BodyType::static_body, BodyType::static_body, BodyType::kinematic_body}) {
            zones.push_back(add({9.5_fx, 9.5_fx}, {.geometry = Box{16, 16}, .sensor = true}, {.type = type}));
        }
        for (int i = 0; i < side * side; ++i) {
            balls.push_back(add({i % side, i / side}, {.geometry = Circle{0.2_fx}}));
        }
    }

    [[nodiscard]] const physics::OverlapSet& overlaps() const { return physics::state_of(*this).overlaps; }

    void meddle(Random& random) {
        const BodyId zone = zones[random.below(3)];
        const int index = random.between(0, side * side - 1);
        BodyId& swimmer = balls[static_cast<std::size_t>(index)];
        const Vec2 home{index % side, index / side};
        ShapeDef def = must(shape(shapes(swimmer).front())).def;
        switch (random.below(60)) {
            case 0:
                must(set_position(zone, {random.between(0, 40) + 0.5_fx, 9.5_fx}));
                break;
            case 1:
                must(remove_shape(shapes(zone).front()));
                must(add_shape(zone, {.geometry = Box{8, 16}, .sensor = true}));
                break;
            case 2:
                must(wake(zone));
                break;
            case 3:
            case 4:
                must(destroy_body(swimmer));
                swimmer = add(home, {.geometry = Circle{0.2_fx}});
                break;
            case 5:
            case 6:
                must(set_position(swimmer, home + Vec2{side * random.between(0, 1), 0}));
                break;
            case 7:
            case 8:
                def.sensor = !def.sensor;
                must(set_shape(shapes(swimmer).front(), def));
                break;
            case 9:
            case 10:
                must(set_type(swimmer, BodyType::static_body));
                break;
            case 11:
                must(wake(swimmer));
                break;
            default:
                break;
        }
    }

    std::vector<BodyId> zones;
    std::vector<BodyId> balls;
};

}  // namespace

TEST_CASE("a step does not look at the overlaps of sleepers") {
    Pond pond;
    // A ball that woke would wake the kinematic sensor, and that all the others.
    must(pond.destroy_body(pond.zones.back()));
    pond.run(40);
    REQUIRE(pond.awake_count() == 0);
    CHECK(pond.overlaps().size() == 2 * 16 * 16);
    CHECK(pond.overlaps().active.empty());

    const BodyId inside = pond.balls[10 * Pond::side + 10];
    must(pond.wake(inside));
    pond.fix({100, 100}, unit_box);
    pond.step();
    CHECK(pond.overlaps().active.size() == 2);
    CHECK((pond.events().sensor_enter.empty() && pond.events().sensor_leave.empty()));

    must(pond.set_position(inside, {-5, -5}));
    pond.step();
    CHECK(pond.events().sensor_leave.size() == 2);
    CHECK(pond.overlaps().size() == 2 * 16 * 16 - 2);
}

TEST_CASE("resting overlaps end when they should, and a loaded world agrees") {
    Random random(GENERATE(1U, 2U));
    Pond pond;
    std::size_t resting = 0;
    for (int tick = 0; tick < 400; ++tick) {
        pond.meddle(random);
        World loaded = must(from_bytes<World>(to_bytes<World>(pond)));
        REQUIRE(hash_of(loaded) == hash_of<World>(pond));
        pond.step();
        loaded.step();
        REQUIRE((to_bytes(loaded) == to_bytes<World>(pond)));
        for (const BodyId zone : pond.zones) {
            const ShapeId sensor = pond.shapes(zone).front();
            const QueryFilter filter{.static_bodies = pond.body(zone)->type != BodyType::static_body};
            REQUIRE((pond.visitors(sensor) == overlap_box(pond, pond.shape(sensor)->bounds, filter)));
        }
        resting += pond.overlaps().size() - pond.overlaps().active.size();
    }
    CHECK(resting > 10'000);
}

}  // namespace instep::test
