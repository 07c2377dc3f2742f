// Scenes that are large enough to be split as a game's would be, each around something that chunks share.
#include "threads/comparison.hpp"
#include "threads/shuffled_jobs.hpp"

namespace instep::test {
namespace {

/// Steps copies of a world alone, on the pool, and on shuffled jobs; the last also with every loop cut
/// finely. Returns the first.
World require_same_on_threads(const World& start, int ticks) {
    const std::unique_ptr<JobSystem> pool = must(create_thread_pool(2));
    ShuffledJobs eight(8, 7, 1);
    ShuffledJobs three(3, 2, 2);
    World plain = start;
    World pooled = start;
    World shuffled = start;
    World fine = start;
    // ThreadSanitizer does not see the widest loads and stores.
    must(fine.set_kernel(Kernel::portable));
    for (int tick = 0; tick < ticks; ++tick) {
        CAPTURE(tick);
        plain.step();
        pooled.parallel_step(*pool);
        shuffled.parallel_step(eight);
        step_finely(fine, three);
        REQUIRE(agree(plain, pooled));
        REQUIRE(agree(plain, shuffled));
        REQUIRE(agree(plain, fine));
    }
    CHECK(eight.most_jobs() > 1);
    CHECK((have_equal_bytes(plain, pooled) && have_equal_bytes(plain, shuffled) &&
           have_equal_bytes(plain, fine)));
    return plain;
}

BodyId add_mover(Stage& stage, Vec2 position, const Geometry& geometry, Vec2 velocity, Fixed spin = 0) {
    return stage.add(position, {.geometry = geometry},
                     {.type = BodyType::kinematic_body, .velocity = velocity, .angular_velocity = spin});
}

/// A trunk with three limbs of two parts. Some have springs or motors. Returns the trunk.
BodyId add_creature(Stage& stage, Vec2 position, Random& random) {
    const ShapeDef part{.geometry = Box{0.4_fx, 0.3_fx}, .filter = {.group = 1}};
    const BodyId trunk = stage.add(position, part, {.velocity = {random.between(-2_fx, 2_fx), -2}});
    for (const Vec2 step : {Vec2{-0.5_fx, 0}, Vec2{0.5_fx, 0}, Vec2{0, -0.5_fx}}) {
        BodyId parent = trunk;
        for (int link = 1; link <= 2; ++link) {
            const BodyId limb = stage.add(position + step * link, part);
            JointDef def{.body_a = parent, .body_b = limb, .anchor = position + step * link - step / 2};
            def.limits = JointLimits{-random.unit(), random.unit()};
            if (const std::uint32_t drive = random.below(4); drive == 0) {
                def.motor = Motor{1, 1};
            } else if (drive == 1) {
                def.spring = Spring{2, 0.5_fx};
            }
            must(stage.create_joint(def));
            parent = limb;
        }
    }
    return trunk;
}

}  // namespace

TEST_CASE("a wide pile on one kinematic body steps alike on any threads", "[step]") {
    constexpr int columns = 300;
    Stage stage;
    add_mover(stage, {0, -1}, Box{columns + 10, 2}, {0.5_fx, 0.25_fx});
    for (int row = 0; row < 3; ++row) {
        for (int column = row; column < columns; ++column) {
            const Vec2 position{Fixed{2 * column - row - columns} / 2, Fixed{2 * row + 1} / 4};
            stage.add(position, {.geometry = Box{0.9_fx, 0.5_fx}, .density = column % 50 == 7 ? 100 : 1});
        }
    }
    CHECK(require_same_on_threads(stage, 12).contacts().size() > 4 * columns);
}

TEST_CASE("a net of joints that hangs from one kinematic body steps alike on any threads", "[step]") {
    constexpr int columns = 150;
    constexpr int rows = 8;
    Stage stage;
    const BodyId bar = add_mover(stage, {columns / 2, 1}, Box{columns, 0.2_fx}, {1, 2});
    std::vector<BodyId> above(columns, bar);
    for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < columns; ++column) {
            const Vec2 position{column, -row};
            const BodyId knot = stage.add(position, {.geometry = Circle{0.3_fx}});
            JointDef def{.body_a = above[column], .body_b = knot, .anchor = position + Vec2{0, 0.5_fx}};
            if (column % 10 == 0) {
                def.break_force = 20;
            }
            must(stage.create_joint(def));
            if (column > 0) {
                must(stage.create_joint(
                    {.body_a = above[column - 1], .body_b = knot, .anchor = position - Vec2{0.5_fx, 0}}));
            }
            above[column] = knot;
        }
    }
    const std::size_t joints_left = require_same_on_threads(stage, 6).joints().size();
    CHECK((joints_left < stage.joints().size() && joints_left > columns * rows));
}

TEST_CASE("trees of hinges, free or tied to one kinematic body, step alike on any threads", "[step]") {
    constexpr int creatures = 64;
    Random random(3);
    Stage stage;
    stage.ground();
    const BodyId bar = add_mover(stage, {0, 3}, Box{3 * creatures, 0.2_fx}, {0, -1});
    for (int index = 0; index < creatures; ++index) {
        const Vec2 position{3 * (index - creatures / 2), 1.2_fx + random.unit() / 4};
        const BodyId trunk = add_creature(stage, position, random);
        if (index % 4 == 0) {
            must(stage.create_joint({.body_a = bar, .body_b = trunk, .anchor = position + Vec2{0, 1}}));
        }
    }
    CHECK(require_same_on_threads(stage, 20).contacts().size() > creatures / 2);
}

TEST_CASE("a vat of fast bodies, with bullets and a sensor, steps alike on any threads", "[step]") {
    constexpr int side = 24;
    Random random(4);
    Stage stage;
    const BodyId vat = stage.fix({0, 3}, {.geometry = Circle{2}, .sensor = true});
    for (const Vec2 inward : {Vec2{1, 0}, Vec2{-1, 0}, Vec2{0, 1}, Vec2{0, -1}}) {
        must(stage.add_shape(vat, {.geometry = Plane{inward}, .offset = inward * -6 - Vec2{0, 3}}));
    }
    add_mover(stage, {}, Box{11, 0.1_fx}, {}, 5);
    for (int index = 0; index < side * side; ++index) {
        const Vec2 position = Vec2{2 * (index % side) + 1 - side, 2 * (index / side) + 1 - side} / 5;
        ShapeDef shape{.geometry = Circle{0.12_fx}, .restitution = index % 2 == 0 ? 0.5_fx : 0};
        if (index % 3 == 0) {
            shape.geometry = Box{0.2_fx, 0.2_fx};
        }
        const Vec2 velocity = Rotation::from(random.angle()).direction() * 15;
        stage.add(position, shape, {.velocity = velocity, .bullet = index % 64 == 0});
    }
    const World end = require_same_on_threads(stage, 8);
    CHECK((!end.events().hits.empty() && !end.events().sensor_enter.empty()));
}

TEST_CASE("a heap with too many pairs is thinned alike on any threads", "[step][rules2]") {
    Stage stage = Stage::weightless();
    for (int index = 0; index < 560; ++index) {
        stage.add(Vec2{index % 24, index / 24} / 64, unit_ball);
    }
    World pooled = static_cast<const World&>(stage);
    stage.step();
    pooled.parallel_step(*must(create_thread_pool(3)));
    CHECK_FALSE(stage.events().crowded.empty());
    CHECK(agree(stage, pooled));
}

}  // namespace instep::test
