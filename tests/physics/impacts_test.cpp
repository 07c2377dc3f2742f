#include "physics/impacts.hpp"

#include <instep/core/limits.hpp>
#include <instep/core/random.hpp>

#include <algorithm>

namespace instep::test {
namespace {

Stage upright_world(std::uint32_t tick_rate = 60, std::uint32_t substeps = 4) {
    return Stage(
        {.tick_rate = tick_rate, .substeps = substeps, .bounce_speed = 0.01_fx, .rules = newest_rules});
}

double kinetic(const Stage& stage) {
    return to_double(stage.kinetic_energy());
}

/// Kinetic and potential energy. Each substep moves a body by the velocity that it ends with, so what a
/// falling body keeps is E - m g h v / 2.
double mechanical_energy(const Stage& stage, const std::vector<BodyId>& bodies) {
    const double gravity = -to_double(stage.settings().gravity.y);
    const double substep = 1.0 / stage.settings().tick_rate / stage.settings().substeps;
    double energy = kinetic(stage);
    for (const BodyId body : bodies) {
        const Reading now = stage.read(body);
        energy += to_double(must(stage.mass(body)).mass) * gravity * (now.y - substep * now.vy / 2);
    }
    return energy;
}

/// Four walls around the square from (-5, 0) to (5, 10).
void add_elastic_room(Stage& stage) {
    stage.fix({}, elastic(Plane{}));
    stage.fix({0, 10}, elastic(Plane{{0, -1}}));
    stage.fix({-5, 0}, elastic(Segment{{0, -1}, {0, 11}}));
    stage.fix({6, 5}, elastic(Box{2, 12}));
}

void check_cradle(int count, int thrown, double gap, double speed, bool awake) {
    CAPTURE(count, thrown, gap, speed, awake);
    Stage stage = pool_table(/*sleep=*/true);
    std::vector<BodyId> balls;
    for (int i = 0; i < count; ++i) {
        const bool moves = i < thrown;
        balls.push_back(stage.add(at(i * (0.5 + gap) - (moves ? 0.13 : 0), 0), elastic(Circle{0.25_fx}),
                                  {.velocity = at(moves ? speed : 0, 0), .awake = moves || awake}));
    }
    stage.run(90);
    for (int i = 0; i < count; ++i) {
        CHECK(stage.read(balls[i]).vx == about(i < count - thrown ? 0 : speed, 0.002));
    }
}

}  // namespace

TEST_CASE("as many balls leave a row as were thrown at it", "[rules2]") {
    for (const double gap : {-0.0005, 0.0, 0.001, 0.01, 0.1}) {
        for (const double speed : {3.0, 40.0, 300.0}) {
            check_cradle(5, 1, gap, speed, /*awake=*/true);
            check_cradle(6, 2, gap, speed, /*awake=*/false);
        }
    }
    check_cradle(150, 1, 0, 5, /*awake=*/true);
}

TEST_CASE("a hanging cradle keeps clicking", "[rules2]") {
    for (const JointType type : {JointType::distance, JointType::revolute}) {
        Stage stage = upright_world();
        std::vector<BodyId> balls;
        for (int i = 0; i < 5; ++i) {
            const Vec2 pivot = at(i * 0.5, 2);
            const Vec2 place = i == 0 ? at(-1.2, 0.4) : at(i * 0.5, 0);
            balls.push_back(stage.add(place, elastic(Circle{0.25_fx})));
            must(stage.create_joint({.type = type,
                                     .body_b = balls.back(),
                                     .anchor = pivot,
                                     .anchor_b = type == JointType::distance ? place : pivot}));
        }
        std::array<double, 5> highest{};
        for (int tick = 0; tick < 400; ++tick) {
            stage.step();
            for (std::size_t i = 0; i < 5 && tick > 200; ++i) {
                highest.at(i) = std::max(highest.at(i), stage.read(balls[i]).y);
            }
        }
        CHECK(highest[0] == about(0.39, 0.015));
        CHECK(highest[4] == about(0.39, 0.015));
        CHECK(std::max({highest[1], highest[2], highest[3]}) == about(0, 0.003));
    }
}

TEST_CASE("a break shot keeps its energy, its momentum and its symmetry", "[rules2]") {
    for (const double gap : {0.0, 0.0004, 0.003}) {
        for (const double speed : {2.0, 11.0}) {
            CAPTURE(gap, speed);
            Stage stage = pool_table();
            const ShapeDef ball = elastic(Circle{0.03_fx}, 1, 60);
            const double pitch = 2 * to_double(0.03_fx) + gap;
            std::vector<std::vector<BodyId>> rows{{stage.add(at(-0.5, 0), ball, {.velocity = at(speed, 0)})}};
            for (int row = 0; row < 5; ++row) {
                rows.emplace_back();
                for (int i = 0; i <= row; ++i) {
                    rows.back().push_back(
                        stage.add(at(row * pitch * std::sqrt(0.75), (i - row / 2.0) * pitch), ball));
                }
            }
            const double before = kinetic(stage);
            stage.run(60);
            CHECK(kinetic(stage) / before == about(1, 0.001));
            double momentum = 0;
            for (const std::vector<BodyId>& row : rows) {
                for (std::size_t i = 0; i < row.size(); ++i) {
                    const Reading one = stage.read(row[i]);
                    const Reading mirrored = stage.read(row[row.size() - 1 - i]);
                    CHECK(std::hypot(one.vx - mirrored.vx, one.vy + mirrored.vy) == about(0, speed / 500));
                    momentum += one.vx;
                }
            }
            CHECK(momentum == about(speed, 0.001));
        }
    }
}

TEST_CASE("a ball that strikes two at once rebounds at a fifth of its speed", "[rules2]") {
    Stage stage = pool_table();
    const BodyId cue = stage.add(at(-3, 0), elastic(Circle{0.5_fx}), {.velocity = {5, 0}});
    const BodyId upper = stage.add(at(0, 0.5), elastic(Circle{0.5_fx}));
    stage.add(at(0, -0.5), elastic(Circle{0.5_fx}));
    stage.run(60);
    CHECK(stage.read(cue).vx == about(-1, 0.005));
    CHECK(stage.read(cue).vy == about(0, 0.001));
    CHECK(stage.read(upper).speed() == about(2 * std::sqrt(3), 0.005));
}

TEST_CASE("two blows in one instant on the ends of a row stay symmetric", "[rules2]") {
    Stage stage = pool_table();
    const BodyId left = stage.add(at(-2.52, 0), elastic(Circle{0.5_fx}, 0.6, 3), {.velocity = {4, 0}});
    const BodyId right = stage.add(at(2.52, 0), elastic(Circle{0.5_fx}, 0.6, 3), {.velocity = {-4, 0}});
    const BodyId middle = stage.add({}, elastic(Circle{0.5_fx}, 0.6));
    stage.add({-1, 0}, elastic(Circle{0.5_fx}, 0.6));
    stage.add({1, 0}, elastic(Circle{0.5_fx}, 0.6));
    stage.run(30);
    CHECK(stage.read(left).vx < 0);
    CHECK(stage.read(left).vx == about(-stage.read(right).vx, 0.001));
    CHECK(stage.read(middle).vx == about(0, 0.001));
}

TEST_CASE("a ball leaves a corner at the speed that it came with", "[rules2]") {
    for (const double opening : {10.0, 40.0, 90.0, 150.0}) {
        for (const double speed : {4.0, 15.0, 200.0}) {
            for (const double offset : {0.0, 0.0003, 0.04}) {
                CAPTURE(opening, speed, offset);
                Stage stage = pool_table();
                const double half = opening * half_turn / 360;
                for (const int side : {-1, 1}) {
                    stage.fix({}, elastic(Segment{{}, at(side * 9 * std::sin(half), 9 * std::cos(half))}, 0));
                }
                const BodyId ball =
                    stage.add(at(offset, 3), elastic(Circle{0.2_fx}), {.velocity = at(0, -speed)});
                stage.run(90);
                CHECK(stage.read(ball).speed() / speed == about(1, 0.001));
                CHECK((offset > 0 || stage.read(ball).vy / speed == about(1, 0.001)));
            }
        }
    }
}

TEST_CASE("a ball bounces off crates on the floor as off the floor", "[rules2]") {
    for (const double density : {0.01, 1.0, 300.0}) {
        for (const int crates : {1, 3}) {
            for (const double crate_restitution : {0.0, 0.2, 0.7}) {
                CAPTURE(density, crates, crate_restitution);
                Stage stage({.rules = newest_rules});
                stage.ground();
                for (int i = 0; i < crates; ++i) {
                    stage.add(at(0, 0.25 + i * 0.5),
                              {.geometry = Box{1, 0.5_fx}, .restitution = fx(crate_restitution)});
                }
                const BodyId ball =
                    stage.add(at(0, crates * 0.5 + 5.4),
                              {.geometry = Circle{0.4_fx}, .density = fx(density), .restitution = 0.9_fx});
                const double landing = to_double(first_hit(stage).position_a.y);
                double highest = 0;
                for (int tick = 0; tick < 80; ++tick) {
                    stage.step();
                    highest = std::max(highest, stage.read(ball).y);
                }
                CHECK(landing > 0);
                CHECK(highest - crates * 0.5 - 0.4 == about(5 * 0.81, 0.03));
            }
        }
    }
}

TEST_CASE("a ball bounces off a body that a joint holds", "[rules2]") {
    // Along the rod, across the slider or the hinge, or against the limit: nothing gives way.
    const std::vector<JointDef> joints{
        {.type = JointType::weld, .anchor = {3, 2}},
        {.type = JointType::revolute, .anchor = {1, 0}},
        {.type = JointType::distance, .anchor = {4, 0}, .anchor_b = Vec2{}},
        {.type = JointType::distance, .anchor = {-4, 0}, .anchor_b = Vec2{}, .limits = JointLimits{0, 4}},
        {.type = JointType::prismatic, .axis = Vec2{0, 1}},
        {.type = JointType::prismatic, .axis = Vec2{1, 0}, .limits = JointLimits{-1, 0}},
        {.type = JointType::wheel, .axis = Vec2{0, 1}},
        {.type = JointType::revolute, .anchor = {0, 2}, .limits = JointLimits{-1, 0}}};
    for (std::size_t kind = 0; kind < joints.size(); ++kind) {
        for (const double density : {0.1, 100.0}) {
            CAPTURE(kind, density);
            Stage stage = pool_table();
            JointDef joint = joints[kind];
            joint.body_b = stage.add({}, elastic(Box{1, 1}, 0));
            must(stage.create_joint(joint));
            const BodyId ball =
                stage.add({-2, 0}, elastic(Circle{0.3_fx}, 0.8, density), {.velocity = {5, 0}});
            stage.run(40);
            CHECK(stage.read(ball).vx == about(-4, 0.02));
            CHECK(stage.read(joint.body_b).speed() == about(0, 0.02));
        }
    }
}

TEST_CASE("a ball sets a hinged door turning as the formula says, unless it breaks the hinge", "[rules2]") {
    for (const bool weak : {false, true}) {
        Stage stage = pool_table();
        const BodyId door = stage.add({0, 1}, elastic(Box{0.1_fx, 2}, 0, 10));
        must(stage.create_joint({.body_b = door, .break_force = weak ? 20 : 2000}));
        const BodyId ball = stage.add(at(-1, 1.9), elastic(Circle{0.1_fx}, 1, 30), {.velocity = {3, 0}});
        const double mass = to_double(must(stage.mass(ball)).mass);
        const double inertia = to_double(must(stage.mass(door)).inertia + must(stage.mass(door)).mass);
        const double impulse = 2 * 3 / (1 / mass + 1.9 * 1.9 / inertia);
        first_hit(stage);
        CHECK(stage.read(ball).vx == about(3 - impulse / mass, 0.005));
        CHECK(stage.read(door).spin == about(-impulse * 1.9 / inertia, 0.005));
        CHECK(stage.events().joints_broken.size() == (weak ? 1U : 0U));
    }
}

TEST_CASE("a ball bounces off the end of a hinged strut as off the wall behind it", "[rules2]") {
    Stage stage = pool_table();
    BodyId previous;
    for (int i = -15; i < 0; ++i) {
        const BodyId link = stage.add(at(i + 0.5, 0), elastic(Box{1, 0.2_fx}, 0));
        must(stage.create_joint({.body_a = previous, .body_b = link, .anchor = {i, 0}}));
        previous = link;
    }
    const BodyId ball = stage.add({2, 0}, elastic(Circle{0.25_fx}, 1, 50), {.velocity = {-5, 0}});
    stage.run(30);
    CHECK(stage.read(ball).vx == about(5, 0.01));
}

TEST_CASE("a light ball dropped on top of a heavy one leaves at three times the speed", "[rules2]") {
    Stage stage = pool_table();
    stage.ground();
    stage.add(at(0, 1.5), elastic(Circle{0.5_fx}, 1, 1000), {.velocity = {0, -5}});
    const BodyId light = stage.add(at(0, 2.1), elastic(Circle{0.1_fx}), {.velocity = {0, -5}});
    stage.run(20);
    CHECK(stage.read(light).vy == about(15, 0.005));
}

TEST_CASE("a pile that spends all of a step's work stays in its pit, and steps alike when reloaded",
          "[rules2]") {
    // Any but bullets make a busy island instead.
    const bool bullets = GENERATE(true, false);
    CAPTURE(bullets);
    Stage stage({.rules = newest_rules});
    add_elastic_room(stage);
    stage.fix({0, 1}, {.geometry = Box{3, 1}, .sensor = true});
    std::vector<BodyId> balls;
    for (int row = 0; row < 12; ++row) {
        for (int i = 0; i < 19; ++i) {
            balls.push_back(stage.add(at(i * 0.51 - 4.7 + row % 2 * 0.25, 0.5 + row * 0.46),
                                      elastic(Circle{0.25_fx}, 0.9),
                                      {.velocity = {0, -40}, .bullet = bullets}));
        }
    }
    const double before = mechanical_energy(stage, balls);
    for (int tick = 0; tick < 8; ++tick) {
        Stage reloaded = stage;
        reloaded.reload();
        reloaded.step();
        stage.step();
        REQUIRE(to_bytes<World>(reloaded) == to_bytes<World>(stage));
        CHECK(mechanical_energy(stage, balls) <= before * 1.001);
    }
    for (const BodyId ball : balls) {
        CHECK((stage.read(ball).y > 0 && std::abs(stage.read(ball).x) < 5));
    }
}

TEST_CASE("a box that lands flat on a post bounces straight", "[rules2]") {
    for (const double width : {0.04, 0.2, 1.0}) {
        for (const BodyType type : {BodyType::static_body, BodyType::dynamic_body}) {
            CAPTURE(width, type);
            Stage stage({.rules = newest_rules});
            stage.ground();
            stage.add(at(0, 0.5), {.geometry = Box{fx(width), 1}}, {.type = type});
            const BodyId box = stage.add(at(0, 3.25), {.geometry = Box{3, 0.5_fx}, .restitution = 0.8_fx});
            first_hit(stage);
            double highest = 0;
            for (int tick = 0; tick < 45; ++tick) {
                stage.step();
                highest = std::max(highest, stage.read(box).y - 1.25);
            }
            CHECK(highest == about(2 * 0.64, 0.01));
            CHECK(stage.read(box).spin == about(0, 0.005));
            CHECK(stage.read(box).vx == about(0, 0.005));
        }
    }
}

TEST_CASE("a ball of restitution 1 keeps its height", "[rules2]") {
    for (const std::uint32_t tick_rate : {10U, 60U, 240U}) {
        for (const std::uint32_t substeps : {1U, 4U}) {
            for (const double height : {0.3, 20.0}) {
                CAPTURE(tick_rate, substeps, height);
                Stage stage = upright_world(tick_rate, substeps);
                stage.ground();
                const BodyId ball =
                    stage.add(at(0, height + 0.5), {.geometry = Circle{0.5_fx}, .restitution = 1});
                const double weight = to_double(must(stage.mass(ball)).mass) * g;
                stage.run(static_cast<int>(30 * tick_rate));
                CHECK(mechanical_energy(stage, {ball}) / weight - 0.5 == about(height, 0.005));
            }
        }
    }
}

TEST_CASE("bouncing dies out and sleeps, however low the bounce speed", "[rules2]") {
    for (const Geometry& geometry : {Geometry{Circle{0.2_fx}}, Geometry{Box{0.5_fx, 0.3_fx}}}) {
        for (const std::uint32_t tick_rate : {20U, 60U}) {
            CAPTURE(geometry.index(), tick_rate);
            Stage stage = upright_world(tick_rate);
            stage.ground();
            const BodyId body = stage.add({0, 2}, {.geometry = geometry, .restitution = 0.7_fx},
                                          {.angle = 0.3_fx, .angular_damping = 0.5_fx});
            stage.run(static_cast<int>(8 * tick_rate));
            CHECK(!stage.read(body).awake);
            CHECK(stage.read(body).y > 0.14);
        }
    }
}

TEST_CASE("a body that bounces goes on for the rest of its tick", "[rules2]") {
    for (const double speed : {7.0, 90.0, 390.0}) {
        CAPTURE(speed);
        Stage stage = pool_table();
        stage.fix(at(1.1, 0), elastic(Segment{{0, -1}, {0, 1}}));
        stage.fix(at(-1.1, 0), elastic(Plane{{1, 0}}));
        const BodyId ball = stage.add({}, elastic(Circle{0.1_fx}), {.velocity = at(speed, 0)});
        for (int tick = 1; tick <= 20; ++tick) {
            stage.step();
            // Between mirrors 2 m apart, the way is a triangle wave.
            const double way = speed * tick / 60;
            CHECK(stage.read(ball).x == about(std::abs(std::fmod(way + 3, 4) - 2) - 1, 0.001 + way / 2000));
        }
    }
}

TEST_CASE("a swept body goes on for the rest of its tick", "[rules2]") {
    for (const double speed : {5.0, 10.0, 15.0, 20.0, 30.0, 60.0, 250.0}) {
        CAPTURE(speed);
        Stage stage = pool_table();
        std::vector<Vec2> ring;
        ring.reserve(200);
        for (int i = 0; i < 200; ++i) {
            ring.push_back(at(5 * std::cos(i * half_turn / 100), 5 * std::sin(i * half_turn / 100)));
        }
        must(stage.add_chain(must(stage.create_body({.type = BodyType::static_body})), ring, /*loop=*/true,
                             {.friction = 0}));
        const BodyId ball = stage.add(at(0, -4.74), elastic(Circle{0.25_fx}, 0), {.velocity = at(speed, 0)});
        for (int tick = 0; tick < 1800 / speed; ++tick) {
            const Reading from = stage.read(ball);
            stage.step();
            const Reading to = stage.read(ball);
            CHECK(std::hypot(to.x - from.x, to.y - from.y) * 60 / to.speed() == about(1, 0.07));
        }
        // Each of the 200 corners leaves the cosine of its angle.
        CHECK(stage.read(ball).speed() / speed == about(std::pow(std::cos(half_turn / 100), 200), 0.05));
    }
}

TEST_CASE("friction in a bounce turns slip into spin", "[rules2]") {
    Stage stage = pool_table();
    stage.fix({}, {.geometry = Plane{}, .friction = 0.1_fx});
    const ShapeDef rubber{.geometry = Circle{0.5_fx}, .friction = 0.1_fx, .restitution = 0.5_fx};
    const BodyId steep = stage.add({0, 1}, rubber, {.velocity = {1, -4}});
    const BodyId flat = stage.add({5, 1}, rubber, {.velocity = {9, -4}});
    stage.run(20);
    // A disc that grips keeps two thirds of its speed. One that slips loses μ (1 + e) v.
    CHECK(stage.read(steep).vx == about(2.0 / 3, 0.002));
    CHECK(stage.read(flat).vx == about(9 - 0.1 * 1.5 * 4, 0.002));
    CHECK(stage.read(flat).spin == about(-0.6 * 4, 0.005));
    CHECK(stage.read(flat).vy == about(2, 0.002));
}

TEST_CASE("a bouncy pad works though the floor is just beneath it", "[rules2]") {
    Stage stage = pool_table();
    stage.ground();
    stage.fix(at(0, 0.01), elastic(Box{4, 0.02_fx}));
    const BodyId crate = stage.add({0, 2}, unit_box, {.velocity = {0, -20}});
    stage.run(10);
    CHECK(stage.read(crate).vy == about(20, 0.002));
}

TEST_CASE("a bounce into a sensor and out again is seen, and none on the way not taken", "[rules2]") {
    Stage stage = pool_table();
    stage.fix({2, 0}, elastic(Segment{{0, -9}, {0, 9}}));
    const BodyId before = stage.fix({1, 3}, {.geometry = Circle{0.1_fx}, .sensor = true});
    stage.fix({3, 3}, {.geometry = Circle{0.1_fx}, .sensor = true});
    stage.add({}, elastic(Circle{0.1_fx}), {.velocity = {300, 300}});
    stage.step();
    REQUIRE(stage.events().sensor_enter.size() == 1);
    CHECK(stage.events().sensor_enter.at(0).sensor_body == before);
}

TEST_CASE("elastic scenes keep their energy", "[rules2]") {
    for (std::uint64_t seed = 0; seed < 24; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        // Where there are more than balls, the tick rate is high enough that no spin reaches its limit.
        Stage stage({.gravity = {0, seed % 2 == 0 ? 0 : -2},
                     .tick_rate = seed % 4 < 2 ? 60U : 180U,
                     .substeps = seed % 5 == 0 ? 1U : 4U,
                     .bounce_speed = 0.01_fx,
                     .rules = newest_rules});
        add_elastic_room(stage);
        std::vector<BodyId> bodies;
        for (int i = 0; i < 16; ++i) {
            const Fixed size = random.between(0.3_fx, 0.7_fx);
            const std::array<Geometry, 3> kinds{Circle{size}, Box{size * 2, 0.8_fx},
                                                Capsule{{-size, 0}, {size, 0}, 0.25_fx}};
            const double density = to_double(random.between(1_fx, 10_fx));
            const Fixed x = random.between(-6_fx, 6_fx);
            const Vec2 velocity{x, random.between(-6_fx, 6_fx)};
            bodies.push_back(stage.add({2 * (i % 4) - 3, 2 * (i / 4) + 2},
                                       elastic(kinds.at(seed % 4 < 2 ? 0 : i % 3), 1, density),
                                       {.velocity = velocity}));
        }
        const double before = mechanical_energy(stage, bodies);
        double most = 0;
        std::size_t hits = 0;
        for (int tick = 0; tick < 4 * static_cast<int>(stage.settings().tick_rate); ++tick) {
            stage.step();
            most = std::max(most, mechanical_energy(stage, bodies));
            hits += stage.events().hits.size();
        }
        CHECK(hits > 30);
        CHECK(most / before == about(1, 0.0005));
        CHECK(mechanical_energy(stage, bodies) / before == about(1, 0.005));
    }
}

TEST_CASE("no blow on a cluster adds energy, whatever its materials, masses and joints", "[rules2]") {
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        Stage stage = pool_table();
        stage.fix(at(0, -0.5), {.geometry = Plane{}});
        BodyId previous;
        for (int i = 0; i < 12; ++i) {
            const Vec2 place{i % 4, i / 4};
            const BodyId body =
                stage.add(place, {.geometry = random.chance(0.5_fx) ? unit_box.geometry : unit_ball.geometry,
                                  .density = random.chance(0.2_fx) ? 50 : 1,
                                  .friction = random.unit(),
                                  .restitution = Fixed{static_cast<int>(random.below(5))} / 4});
            if (i % 4 > 0 && random.chance(0.2_fx)) {
                must(stage.create_joint({.body_a = previous, .body_b = body, .anchor = place}));
            }
            previous = body;
        }
        stage.add({random.between(0_fx, 3_fx), 4}, elastic(Circle{0.4_fx}, 1, 20), {.velocity = {1, -12}});
        const double before = kinetic(stage);
        double most = 0;
        for (int tick = 0; tick < 30; ++tick) {
            stage.step();
            most = std::max(most, kinetic(stage));
        }
        CHECK(most / before == about(1, 0.001));
    }
}

TEST_CASE("a body with more impacts than a tick allows stops there and keeps its speed", "[rules2]") {
    Stage stage = pool_table();
    stage.fix(at(0, 0.11), elastic(Plane{{0, -1}}));
    stage.fix(at(0, -0.11), elastic(Plane{}));
    const BodyId ball = stage.add({}, elastic(Circle{0.1_fx}), {.velocity = {300, 300}});
    stage.step();
    CHECK(stage.read(ball).x == about(0.01 + 0.02 * limits::max_bends, 0.04));
    CHECK(stage.read(ball).speed() == about(300 * std::sqrt(2), 0.01));
}

}  // namespace instep::test
