#include "scenes.hpp"
#include "support/rules.hpp"

#include <instep/core/draw.hpp>

using namespace instep;
using namespace reference;
using namespace scenes;

namespace {

struct Drawn {
    std::vector<Vec2> points;
    Fixed radius;
    DrawStyle style;
};

struct LineSheet : Drawer {
    void line(Vec2 from, Vec2 to, const DrawStyle& style) override {
        figures.push_back({{from, to}, 0, style});
    }

    [[nodiscard]] std::vector<Drawn> of(DrawRole role) const {
        std::vector<Drawn> some = figures;
        std::erase_if(some, [&](const Drawn& figure) { return figure.style.role != role; });
        return some;
    }

    std::vector<Drawn> figures;
};

struct Sheet : LineSheet {
    Sheet(const World& world, const DrawOptions& options) { draw(world, *this, options); }

    void solid(std::span<const Vec2> corners, Fixed radius, const DrawStyle& style) override {
        figures.push_back({{corners.begin(), corners.end()}, radius, style});
    }
    void point(Vec2 position, const DrawStyle& style) override { figures.push_back({{position}, 0, style}); }
};

/// Three boxes of 1 kg, at rest on a plane.
World resting_stack(bool sleep) {
    World world = test::make_world({.sleep = sleep});
    add_static(world, {}, {.geometry = Plane{}});
    for (int i = 0; i < 3; ++i) {
        REQUIRE(world.create_body({.position = {0, i + 0.5_fx}, .shapes = {{.geometry = Box{1, 1}}}}));
    }
    for (int tick = 0; tick < 120; ++tick) {
        world.step();
    }
    return world;
}

}  // namespace

TEST_CASE("every shape is drawn once, in order, where it is, and within its bounds") {
    for (std::uint64_t seed = 0; seed < scales.size(); ++seed) {
        const Trial trial(seed, scales[seed]);
        const Sheet sheet(trial.world, {.shape_marks = false, .bounds = true});
        const std::vector<Drawn> bounds = sheet.of(DrawRole::bounds);
        REQUIRE(sheet.figures.size() == trial.figures.size() + bounds.size());
        for (std::size_t i = 0; i < trial.figures.size(); ++i) {
            const auto& [id, figure] = trial.figures[i];
            const Drawn& drawn = sheet.figures[i];
            CHECK(drawn.style.shape == id);
            CHECK(to_double(drawn.radius) == figure.radius);
            REQUIRE((figure.plane || drawn.points.size() == figure.corners.size()));
            for (std::size_t corner = 0; corner < drawn.points.size(); ++corner) {
                const Point point = point_of(drawn.points[corner]);
                CHECK((figure.plane ? gap(figure, point) : size_of(point - figure.corners[corner])) <
                      tolerance);
            }
        }
        for (std::size_t i = 0; i < bounds.size(); i += 4) {
            CHECK(Bounds{bounds[i].points[0], bounds[i + 2].points[0]} ==
                  trial.world.shape(bounds[i].style.shape)->bounds);
        }
    }
}

TEST_CASE("a drawer with lines alone gets closed outlines") {
    Random random(3);
    for (int i = 0; i < 40; ++i) {
        World world = test::make_world();
        const Figure figure = figure_of(
            world,
            shape_of(world, add_static(world, {5, 5}, {.geometry = any_geometry(random, 1, false)}, 1)));
        LineSheet sheet;
        draw(world, sheet, {.shape_marks = false});
        double drawn_length = 0;
        for (std::size_t k = 0; k < sheet.figures.size(); ++k) {
            const std::vector<Vec2>& ends = sheet.figures[k].points;
            CHECK(ends[1] == sheet.figures[(k + 1) % sheet.figures.size()].points[0]);
            CHECK(std::abs(gap(figure, point_of(ends[0]))) < tolerance);
            drawn_length += to_double(distance(ends[0], ends[1]));
        }
        double perimeter = 2 * std::numbers::pi * figure.radius;
        for (std::size_t k = 0; k < figure.corners.size(); ++k) {
            perimeter += size_of(figure.corners[k] - figure.corners[(k + 1) % figure.corners.size()]);
        }
        CHECK(drawn_length == Approx(perimeter).epsilon(0.003));
    }
}

TEST_CASE("a view leaves out what is outside it, and cuts planes just beyond it") {
    const Sheet sheet(resting_stack(true), {.view = Bounds{{-4, -1}, {4, 0.5_fx}}});
    REQUIRE(sheet.figures.size() == 2);
    REQUIRE(sheet.figures[0].points.size() == 4);
    for (const Vec2 corner : sheet.figures[0].points) {
        CHECK((abs(corner.x) > 4 && abs(corner.x) < 5));
        CHECK((corner.y == 0 || (corner.y < -1 && corner.y > -2)));
    }
    CHECK(Sheet(resting_stack(false), {.contact_points = true, .view = Bounds{{5, 1}, {6, 2}}})
              .figures.empty());
}

TEST_CASE("roles tell static, kinematic, awake, sleeping and sensing shapes apart") {
    World world = resting_stack(true);
    REQUIRE(world.create_body(
        {.position = {9, 9}, .shapes = {{.geometry = Box{1, 1}}, {.geometry = Box{2, 2}, .sensor = true}}}));
    REQUIRE(world.create_body(
        {.type = BodyType::kinematic_body, .position = {-9, 9}, .shapes = {{.geometry = Box{1, 1}}}}));
    const Sheet sheet(world, {});
    CHECK(sheet.of(DrawRole::sleeping_shape).size() == 3);
    for (const DrawRole role :
         {DrawRole::static_shape, DrawRole::kinematic_shape, DrawRole::awake_shape, DrawRole::sensor}) {
        REQUIRE(sheet.of(role).size() == 1);
        CHECK(sheet.of(role)[0].style.color != sheet.of(DrawRole::sleeping_shape)[0].style.color);
    }
    CHECK(Sheet(world, {.sleep = false}).of(DrawRole::awake_shape).size() == 4);
}

TEST_CASE("marks show a circle's angle and the solid side of links and one-way shapes") {
    World world = test::make_world();
    add_static(world, {}, {.geometry = Circle{2}}, pi / 2);
    add_static(world, {10, 0}, {.geometry = ChainLink{{-1, 0}, {1, 0}}});
    add_static(world, {20, 0}, {.geometry = Box{4, 1}, .one_way = {0, -3}});
    const std::vector<Drawn> marks = Sheet(world, {}).of(DrawRole::shape_mark);
    REQUIRE(marks.size() == 3);
    CHECK(distance(marks[0].points[1], {0, 2}) < 0.001_fx);
    CHECK(marks[1].points == std::vector<Vec2>{{10, 0}, {10, 0.2_fx}});
    CHECK(marks[2].points == std::vector<Vec2>{{20, -0.5_fx}, {20, -0.7_fx}});
}

TEST_CASE("contacts are drawn with their normals, and their heat follows the weight that they carry") {
    const World world = resting_stack(GENERATE(false, true));
    const double weight = 9.81 / 60;
    const Sheet sheet(world, {.contact_points = true, .contact_normals = true, .heat_map = true});
    const std::vector<Drawn> points = sheet.of(DrawRole::contact_point);
    REQUIRE(points.size() == 6);
    for (std::size_t i = 0; i < points.size(); ++i) {
        const std::size_t level = i / 2;
        const auto above = static_cast<double>(3 - level);
        CHECK(to_double(points[i].points[0].y) == Approx(3 - above).margin(0.01));
        CHECK(to_double(points[i].style.impulse) == Approx(above * weight).epsilon(0.02));
        CHECK(to_double(points[i].style.heat) == Approx(above / 3).epsilon(0.02));
        const std::vector<Vec2> normal = sheet.of(DrawRole::contact_normal).at(i).points;
        CHECK(to_double(abs(normal[1].y - normal[0].y)) == Approx(0.25).margin(0.001));
        const std::vector<Vec2> bar = sheet.of(DrawRole::contact_impulse).at(i).points;
        CHECK(to_double(distance(bar[0], bar[1])) == Approx(above / 6).epsilon(0.02));
    }
    // Each box feels the weight on it from above, and that with its own from below.
    CHECK(sheet.figures[1].style.heat == 1);
    CHECK(to_double(sheet.figures[2].style.heat) == Approx(0.6).epsilon(0.02));
    CHECK(to_double(sheet.figures[3].style.heat) == Approx(0.2).epsilon(0.02));
    CHECK(sheet.figures[1].style.color != sheet.figures[3].style.color);
    CHECK(to_double(Sheet(world, {.heat_map = true, .full_impulse = 1}).figures[3].style.heat) ==
          Approx(weight).epsilon(0.02));
}

TEST_CASE("joints and velocities are drawn, between two states if asked") {
    World world = test::make_world({.gravity = {}});
    const BodyId body = *world.create_body(
        {.position = {2, 0}, .velocity = {60, 0}, .shapes = {{.geometry = Circle{0.1_fx}}}});
    const JointId rope = *world.create_joint(
        {.type = JointType::distance, .body_b = body, .anchor_b = Vec2{2, 0}, .limits = JointLimits{0, 100}});
    const World before = world;
    world.step();
    for (const Fixed fraction : {0_fx, 0.25_fx, 1_fx}) {
        const Sheet sheet(world, {.velocities = true, .previous = &before, .fraction = fraction});
        const Vec2 center{2 + fraction, 0};
        CHECK(distance(sheet.figures[0].points[0], center) < 0.001_fx);
        const Drawn line = sheet.of(DrawRole::joint).at(0);
        CHECK(line.style.joint == rope);
        CHECK(line.points[0] == Vec2{});
        CHECK(distance(line.points[1], center) < 0.001_fx);
        CHECK(distance(sheet.of(DrawRole::velocity).at(0).points[1], center + Vec2{6, 0}) < 0.002_fx);
    }
    const Bounds left_behind{{1.5_fx, -1}, {2.5_fx, 1}};
    CHECK(Sheet(world, {.view = left_behind}).of(DrawRole::awake_shape).empty());
    CHECK(Sheet(world, {.view = left_behind, .previous = &before, .fraction = 0})
              .of(DrawRole::awake_shape)
              .size() == 1);
    CHECK(Sheet(world, {.shapes = false, .joints = false}).figures.empty());
}

TEST_CASE("a disabled body and its joints are not drawn", "[rules2]") {
    World world = test::make_world();
    const BodyId ball = *world.create_body({.shapes = {{.geometry = Circle{1}}}});
    REQUIRE(world.create_joint({.body_b = ball}));
    CHECK_FALSE(Sheet(world, {}).figures.empty());
    REQUIRE(world.set_enabled(ball, false));
    CHECK(Sheet(world, {}).figures.empty());
    CHECK(Sheet(world, {.view = Bounds{{-5, -5}, {5, 5}}}).figures.empty());
}
