#include "scenes.hpp"
#include "support/rules.hpp"

#include <algorithm>

using namespace instep;
using namespace reference;

TEST_CASE("a hull is made of given points, holds them all and turns left at every corner") {
    Random random(1);
    int made = 0;
    for (int trial = 0; trial < 400; ++trial) {
        const scenes::Scale& scale = scenes::scales[trial % scenes::scales.size()];
        std::vector<Vec2> points(3 + random.below(12));
        for (Vec2& point : points) {
            point = scale.middle + scenes::any_point(random, scale.size);
        }
        const Result<Polygon> hull = convex_hull(points);
        if (!hull) {
            continue;
        }
        ++made;
        const std::vector<Vec2>& corners = hull->corners;
        const Figure figure = figure_of(*hull, {}, 1);
        for (const Vec2 point : points) {
            CHECK(gap(figure, point_of(point)) < 0.004);
        }
        for (std::size_t i = 0; i < corners.size(); ++i) {
            const Vec2 next = corners[(i + 1) % corners.size()];
            CHECK(std::ranges::count(points, corners[i]) > 0);
            CHECK(cross(next - corners[i], corners[(i + 2) % corners.size()] - next) > 0);
            CHECK(corners[0].x <= corners[i].x);
        }
        random.shuffle(points);
        CHECK(convex_hull(points)->corners == corners);
        World world = test::make_world();
        CHECK(world.create_body({.type = BodyType::static_body, .shapes = {{.geometry = *hull}}}));
    }
    CHECK(made > 340);
}

TEST_CASE("a hull drops points inside, along its sides and close together") {
    const std::vector<Vec2> square{{1, 1}, {0, 1},      {0, 0},           {0, 0},
                                   {1, 0}, {0.5_fx, 0}, {0.5_fx, 0.5_fx}, {0.999_fx, 1.001_fx}};
    const std::vector<Vec2> corners = convex_hull(square)->corners;
    REQUIRE(corners.size() == 4);
    CHECK(corners[0] == Vec2{0, 0});
    CHECK(corners[1] == Vec2{1, 0});

    std::vector<Vec2> grid;
    grid.reserve(90000);
    for (int i = 0; i < 300 * 300; ++i) {
        grid.push_back(rotate(Rotation::from(Angle::from_degrees(17)), {i % 300, i / 300}));
    }
    CHECK(convex_hull(grid)->corners.size() == 4);
}

TEST_CASE("points that make no polygon are refused with the reason") {
    const auto refusal = [](const std::vector<Vec2>& points) { return convex_hull(points).error().message; };
    CHECK(refusal({}) == "hull is given 0 points; it needs at least 3");
    CHECK(refusal({{1, 1}, {1, 1}, {1, 1}}) == "points lie on a line; a hull needs an area");
    CHECK(refusal({{0, 0}, {1, 1}, {3, 3}, {2, 2}}) == "points lie on a line; a hull needs an area");
    CHECK(refusal({{0, 0}, {2, 0}, {1, 0.001_fx}}).starts_with("half the thickness is"));
    CHECK(refusal({{-30000, 0}, {30000, 0}, {0, 1}}) ==
          "width of the points is 60000; it must be at most 4000");
    std::vector<Vec2> ring(9);
    for (std::size_t i = 0; i < ring.size(); ++i) {
        ring[i] = Rotation::from(Angle::from_degrees(40 * i)).direction();
    }
    CHECK(refusal(ring) == "polygon has 9 corners; it must have 3 to 8");
}
