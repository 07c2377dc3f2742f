#include "scenes.hpp"
#include "support/rules.hpp"

#include <algorithm>

using namespace instep;
using namespace reference;
using namespace scenes;

namespace {

void check_proximity(const Proximity& near, const Figure& shape, const Figure& other) {
    const double expected = gap(shape, other);
    const Point normal = point_of(near.normal);
    CHECK(std::abs(to_double(near.distance) - expected) < tolerance);
    CHECK(size_of(normal) == Approx(1).margin(1e-4));
    if (max(abs(near.point.x), abs(near.point.y)) == Fixed::max()) {
        // Only a plane goes on beyond the range, where its nearest point saturates.
        CHECK(shape.plane);
        return;
    }
    CHECK(std::abs(gap(shape, point_of(near.point))) < tolerance);
    CHECK(std::abs(gap(other, point_of(near.other_point))) < 2 * tolerance);
    const Point across = point_of(near.other_point) - point_of(near.point);
    CHECK(size_of(across - normal * expected) < tolerance + 2e-5 * std::abs(expected));
    CHECK(std::abs(gap(shape, other.moved(normal * 0.1)) - expected - 0.1) < 2 * tolerance);
}

int check_overlaps(const Trial& trial, const std::vector<ShapeId>& found, const Figure& figure) {
    CHECK(std::ranges::adjacent_find(found, std::greater_equal{}) == found.end());
    std::size_t known = 0;
    for (const auto& [id, shape] : trial.figures) {
        const bool listed = std::ranges::binary_search(found, id);
        const double distance = gap(shape, figure);
        CAPTURE(id.index, distance);
        CHECK((listed ? distance < tolerance : distance > -tolerance));
        known += listed ? 1 : 0;
    }
    CHECK(known == found.size());
    return static_cast<int>(known);
}

void check_nearby(const Trial& trial, const std::vector<Proximity>& found, const Figure& figure, Wide reach) {
    CHECK(in_order(found));
    for (const auto& [id, shape] : trial.figures) {
        CAPTURE(id.index);
        if (const Proximity* near = find_shape(found, id)) {
            CHECK(near->distance <= reach);
            check_proximity(*near, shape, figure);
        } else {
            CHECK(gap(shape, figure) > to_double(reach) - tolerance);
        }
    }
}

}  // namespace

TEST_CASE("overlaps agree with the reference in random worlds, also after restoring") {
    for (std::uint64_t seed = 200; seed < 208; ++seed) {
        Trial trial(seed, scales[seed % scales.size()]);
        std::array<int, 3> counts{};
        for (int i = 0; i < 40; ++i) {
            CAPTURE(seed, i);
            const Figure& some =
                trial.figures[trial.random.below(static_cast<std::uint32_t>(trial.figures.size()))].second;
            const Vec2 point = vec2_of(some.corners[0]) + any_point(trial.random, trial.scale.size / 2);
            counts[0] += check_overlaps(trial, overlap_point(trial.world, point), Figure{{point_of(point)}});
            CHECK(overlap_point(trial.restored, point) == overlap_point(trial.world, point));

            const Vec2 size = Vec2{trial.random.unit(), trial.random.unit()} *
                              (i % 2 == 0 ? trial.scale.spread : trial.scale.size);
            const Bounds box{point, point + size};
            const Figure rectangle{{point_of(box.lower), point_of({box.upper.x, box.lower.y}),
                                    point_of(box.upper), point_of({box.lower.x, box.upper.y})}};
            counts[1] += check_overlaps(trial, overlap_box(trial.world, box), rectangle);
            CHECK(overlap_box(trial.restored, box) == overlap_box(trial.world, box));

            const Probe probe = any_probe(trial.random, trial.scale);
            counts[2] += check_overlaps(trial, *overlap_shape(trial.world, probe), figure_of(probe));
            CHECK(*overlap_shape(trial.restored, probe) == *overlap_shape(trial.world, probe));
        }
        CHECK(std::ranges::min(counts) > 3);
        const Bounds everything{{Fixed::min(), Fixed::min()}, {Fixed::max(), Fixed::max()}};
        CHECK(overlap_box(trial.world, everything) == all_shapes(trial.world));
    }
}

TEST_CASE("distances agree with the reference in random worlds, also after restoring") {
    for (std::uint64_t seed = 300; seed < 308; ++seed) {
        Trial trial(seed, scales[seed % scales.size()]);
        for (int i = 0; i < 20; ++i) {
            CAPTURE(seed, i);
            const Wide reach = i % 5 == 0 ? Wide::max() : Wide{trial.scale.size * (i % 5 * 2 - 3) / 2};
            const Vec2 point = i == 0 ? -trial.place() : trial.place();
            const std::vector<Proximity> near_point = nearby(trial.world, point, reach);
            check_nearby(trial, near_point, Figure{{point_of(point)}}, reach);
            CHECK(nearby(trial.restored, point, reach) == near_point);
            CHECK(nearest(trial.world, point, reach) == first_of(near_point));

            Probe probe = any_probe(trial.random, trial.scale);
            probe.position = i == 0 ? -probe.position : probe.position;
            const std::vector<Proximity> near_probe = *nearby(trial.world, probe, reach);
            check_nearby(trial, near_probe, figure_of(probe), reach);
            CHECK(*nearby(trial.restored, probe, reach) == near_probe);
            CHECK(*nearest(trial.world, probe, reach) == first_of(near_probe));
            if (i % 5 == 0) {
                CHECK(*proximity(trial.world, near_point.back().shape, point) == near_point.back());
                CHECK(*proximity(trial.world, near_probe.back().shape, probe) == near_probe.back());
            }
        }
        for (std::size_t i = 1; i < trial.figures.size(); ++i) {
            const auto& [one, one_figure] = trial.figures[i - 1];
            const auto& [other, other_figure] = trial.figures[i];
            if (!other_figure.plane) {
                check_proximity(*proximity(trial.world, one, other), one_figure, other_figure);
            }
        }
    }
}

TEST_CASE("distances between shapes in line, on top of each other, and to a plane") {
    World world = test::make_world();
    const auto add = [&](Vec2 position, const Geometry& geometry) {
        return shape_of(world, add_static(world, position, {.geometry = geometry}));
    };
    const ShapeId rod = add({}, Segment{{-1, 0}, {1, 0}});
    const ShapeId ball = add({0, 5}, Circle{1});
    const ShapeId ground = add({0, -2}, Plane{});
    CHECK(proximity(world, rod, add({5, 0}, Segment{{-1, 0}, {1, 0}}))->distance == 3);
    CHECK(proximity(world, rod, Vec2{4, 4})->distance == 5);
    CHECK(proximity(world, rod, rod)->distance == 0);
    CHECK(proximity(world, ball, ball)->distance == -2);
    CHECK(length(proximity(world, ball, ball)->normal) == 1);
    const Proximity to_ground = *proximity(world, ball, ground);
    CHECK(to_ground.shape == ball);
    CHECK(to_ground.distance == 6);
    CHECK(to_ground.normal == Vec2{0, -1});
    CHECK(to_ground.point == Vec2{0, 4});
    CHECK(to_ground.other_point == Vec2{0, -2});
}

TEST_CASE("outlines count as overlap, to the last raw unit") {
    World world = test::make_world();
    add_static(world, {29000, 0}, {.geometry = Box{2, 2}});
    for (const int beyond : {0, 1}) {
        const Vec2 edge{29001 + Fixed::from_raw(beyond), 0};
        CHECK(overlap_point(world, edge).empty() == (beyond == 1));
        CHECK(overlap_box(world, {edge, edge + Vec2{1, 1}}).empty() == (beyond == 1));
        CHECK(overlap_shape(world, {Circle{1}, edge + Vec2{1, 0}})->empty() == (beyond == 1));
    }
    CHECK(overlap_box(world, {{29001, 1}, {28999, -1}}).empty());
    CHECK_FALSE(nearest(World{}, Vec2{}));
}

TEST_CASE("a bad probe or handle is refused with the reason") {
    World world = test::make_world();
    const BodyId ground = add_static(world, {}, {.geometry = Plane{}});
    const ShapeId plane = shape_of(world, ground);
    CHECK(overlap_shape(world, {Plane{}}).error().message ==
          "geometry of a probe is a plane; it must be bounded");
    CHECK(nearest(world, Probe{Circle{0}}).error().message == "radius is 0; it must be at least 0.004");
    CHECK(
        nearby(world, Probe{Circle{1}, {31000, 0}}, 1).error().message.starts_with("position is (31000, 0)"));
    CHECK(cast_shape(world, {Circle{1}}, {0, 31000})
              .error()
              .message.starts_with("end of the cast is (0, 31000)"));
    CHECK(cast_shape_all(world, {Polygon{}}, {1, 0}).error().message.starts_with("polygon has 0 corners"));
    CHECK(proximity(world, plane, plane).error().message.starts_with("both shapes are planes"));
    CHECK(proximity(world, plane, ShapeId{}).error().message == "shape handle is empty");
    REQUIRE(world.destroy_body(ground));
    CHECK(proximity(world, plane, Vec2{}).error().message.ends_with("the handle is stale"));
    CHECK(proximity(world, plane, Probe{Circle{1}}).error().message.ends_with("the handle is stale"));
}
