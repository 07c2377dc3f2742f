#include "scenes.hpp"
#include "support/rules.hpp"

#include <algorithm>
#include <thread>

using namespace instep;
using namespace reference;
using namespace scenes;

namespace {

/// The two touch there, for the first time, at that point and with that normal.
void check_hit(const CastHit& hit, const Figure& shape, const Figure& mover, Point way) {
    const Point travel = way / size_of(way) * to_double(hit.distance);
    const Figure arrived = mover.moved(travel);
    const Point normal = point_of(hit.normal);
    CHECK(to_double(hit.fraction) == Approx(to_double(hit.distance) / size_of(way)).margin(1e-4));
    CHECK(size_of(normal) == Approx(1).margin(1e-3));
    CHECK(inner(normal, way) / size_of(way) <= 1e-4);
    CHECK(std::abs(gap(shape, point_of(hit.point))) < tolerance);
    if (hit.distance > 0) {
        CHECK(std::abs(gap(shape, arrived)) < tolerance);
        CHECK(std::abs(gap(arrived, point_of(hit.point))) < tolerance);
        // A step along a true normal opens the gap by as much.
        CHECK(gap(shape, arrived.moved(normal * 0.1)) == Approx(0.1).margin(2 * tolerance));
    } else {
        CHECK(gap(shape, mover) < tolerance);
    }
}

/// Whether a mover that starts outside gets clearly into a shape, or clearly across a line.
bool surely_enters(const Figure& shape, const Figure& mover, Point way) {
    const Point side = way * Point{0, 1} / size_of(way);
    const bool straddles =
        shape.plane || std::max(gap_along(shape, mover, side), gap_along(shape, mover, -side)) < -tolerance;
    const bool flat = !shape.plane && shape.radius == 0 && shape.corners.size() == 2;
    const double least = least_gap(shape, mover, way);
    return gap(shape, mover) > tolerance && straddles &&
           (least < -tolerance || (flat && least < 1e-6 && gap(shape, mover.moved(way)) > tolerance));
}

int check_hits(const Trial& trial, const std::vector<CastHit>& hits, const Figure& mover, Point way) {
    CHECK(in_order(hits));
    std::size_t known = 0;
    for (const auto& [id, figure] : trial.figures) {
        CAPTURE(id.index);
        if (const CastHit* hit = find_shape(hits, id)) {
            check_hit(*hit, figure, mover, way);
            ++known;
        } else if (!passes_far(figure, mover, way)) {
            CHECK_FALSE(surely_enters(figure, mover, way));
        }
    }
    CHECK(known == hits.size());
    return static_cast<int>(known);
}

World tiled_floor(Fixed angle) {
    World world = test::make_world();
    const BodyId floor = *world.create_body({.type = BodyType::static_body, .angle = angle});
    for (int x = -10; x < 10; ++x) {
        REQUIRE(world.add_shape(floor, {.geometry = Box{1, 1}, .offset = {x + 0.5_fx, -0.5_fx}}));
    }
    return world;
}

}  // namespace

TEST_CASE("rays agree with the reference in random worlds, also after restoring") {
    for (std::uint64_t seed = 0; seed < 16; ++seed) {
        Trial trial(seed, scales[seed % scales.size()]);
        int count = 0;
        for (int i = 0; i < 60; ++i) {
            CAPTURE(seed, i);
            Vec2 from = trial.place();
            Vec2 to = trial.place();
            to = i % 6 == 0 ? Vec2{to.x, from.y} : to;
            to = i % 6 == 1 ? Vec2{from.x, to.y} : to;
            from = i % 6 == 2 ? -trial.scale.middle + any_point(trial.random, 2000) : from;
            const std::vector<CastHit> hits = cast_ray_all(trial.world, from, to, {.two_sided = true});
            count += check_hits(trial, hits, Figure{{point_of(from)}}, point_of(to) - point_of(from));
            CHECK(cast_ray(trial.world, from, to, {.two_sided = true}) == first_of(hits));
            CHECK(cast_ray_all(trial.restored, from, to, {.two_sided = true}) == hits);

            std::vector<CastHit> from_front = hits;
            std::erase_if(from_front, [&](const CastHit& hit) {
                const Figure figure = figure_of(trial.world, hit.shape);
                return figure.link &&
                       outer(figure.corners[1] - figure.corners[0], point_of(from) - figure.corners[0]) < 0;
            });
            CHECK(cast_ray_all(trial.world, from, to) == from_front);
            CHECK(cast_ray(trial.restored, from, to) == first_of(from_front));
        }
        CHECK(count > 30);
    }
}

TEST_CASE("shape casts agree with the reference in random worlds, also after restoring") {
    for (std::uint64_t seed = 100; seed < 116; ++seed) {
        Trial trial(seed, scales[seed % scales.size()]);
        int count = 0;
        for (int i = 0; i < 30; ++i) {
            CAPTURE(seed, i);
            Probe probe = any_probe(trial.random, trial.scale);
            Vec2 to = trial.place();
            to = i % 4 == 0 ? Vec2{to.x, probe.position.y} : to;
            probe.position = i % 4 == 1 ? -trial.scale.middle : probe.position;
            const std::vector<CastHit> hits = *cast_shape_all(trial.world, probe, to, {.two_sided = true});
            const Point way = point_of(to) - point_of(probe.position);
            count += check_hits(trial, hits, figure_of(probe), way);
            for (const CastHit& hit : hits) {
                const Point travel = point_of(hit.position) - point_of(probe.position);
                CHECK(size_of(travel - way / size_of(way) * to_double(hit.distance)) < tolerance);
            }
            CHECK(*cast_shape(trial.world, probe, to, {.two_sided = true}) == first_of(hits));
            CHECK(*cast_shape_all(trial.restored, probe, to, {.two_sided = true}) == hits);
        }
        CHECK(count > 30);
    }
}

TEST_CASE("a long ray hits a circle, and a ray of no length hits nothing") {
    World world = test::make_world();
    const BodyId ball = add_static(world, {}, {.geometry = Circle{10}});
    const CastHit hit = cast_ray(world, {-1000, 0}, {1000, 0}).value();
    CHECK(hit.body == ball);
    CHECK(hit.point == Vec2{-10, 0});
    CHECK(hit.normal == Vec2{-1, 0});
    CHECK(hit.distance == 990);
    CHECK(hit.fraction == 0.495_wide);
    for (const Vec2 place : {Vec2{}, Vec2{-10, 0}, Vec2{50, 0}}) {
        CHECK_FALSE(cast_ray(world, place, place));
        CHECK(cast_ray_all(world, place, place).empty());
        CHECK_FALSE(*cast_shape(world, {Circle{1}, place}, place));
    }
    CHECK_FALSE(cast_ray(world, {1, 1}, {100, 0}));
    CHECK_FALSE(cast_ray(world, {-10, 0}, {-11, 0}));
    CHECK(cast_ray(world, {-10, 0}, {-10 + Fixed::epsilon(), 0}).value().distance == 0);
    CHECK(cast_ray(world, {-11, 0}, {-10, 0}).value().fraction == 1);
}

TEST_CASE("a ray across the whole range finds the smallest shape, and misses it by two raw units") {
    const Vec2 from{Fixed::min(), Fixed::min()};
    const Vec2 to{Fixed::max(), 29001.3_fx};
    const Point heading = (point_of(to) - point_of(from)) / size_of(point_of(to) - point_of(from));
    for (const double aside : {0.0, 0.004 - 3e-5, 0.004 + 3e-5, -0.004 + 3e-5, -0.004 - 3e-5}) {
        World world = test::make_world();
        add_static(world, vec2_of(point_of(from) + heading * Point{85000, aside}),
                   {.geometry = Circle{0.004_fx}});
        const std::optional<CastHit> hit = cast_ray(world, from, to);
        REQUIRE(hit.has_value() == (std::abs(aside) < 0.004));
        if (aside == 0) {
            CHECK(std::abs(to_double(hit->distance) - (85000 - 0.004)) < 2e-5);
        }
    }
}

TEST_CASE("equally near hits are ordered by shape index") {
    World world = test::make_world();
    std::vector<BodyId> bodies;
    for (const BodyType type : {BodyType::dynamic_body, BodyType::static_body, BodyType::kinematic_body}) {
        bodies.push_back(*world.create_body({.type = type, .shapes = {{.geometry = Box{2, 2}}}}));
    }
    const std::vector<CastHit> hits = cast_ray_all(world, {-5, 0}, {5, 0});
    REQUIRE(hits.size() == 3);
    for (std::size_t i = 0; i < hits.size(); ++i) {
        CHECK(hits[i].body == bodies[i]);
    }
    CHECK(cast_ray(world, {-5, 0}, {5, 0})->body == bodies[0]);
    CHECK(cast_shape(world, {Circle{1}, {-5, 0}}, {5, 0})->value().body == bodies[0]);
    CHECK(nearest(world, Vec2{-5, 0})->body == bodies[0]);
}

TEST_CASE("nothing slips through a seam or the joint of a chain") {
    const World tiles = tiled_floor(0);
    CHECK(cast_ray(tiles, {3, 1}, {3, -5}).value().point == Vec2{3, 0});
    CHECK(cast_shape(tiles, {Segment{{0, 0}, {0, 1}}, {3, 1}}, {3, -5})->value().position == Vec2{3, 0});

    Random random(5);
    World world = test::make_world();
    std::vector<Vec2> points;
    for (int x = -20; x <= 20; ++x) {
        points.push_back({x + random.unit() / 2, random.unit() / 4});
    }
    const BodyId body =
        *world.create_body({.type = BodyType::static_body, .position = {20000, 7}, .angle = 0.3_fx});
    REQUIRE(world.add_chain(body, points));
    for (std::size_t i = 1; i + 1 < points.size(); ++i) {
        const Vec2 joint = world.body(body)->to_world(points[i]);
        const Vec2 way{random.unit() - 0.8_fx, 3};
        CHECK(distance(cast_ray(world, joint + way, joint - way).value().point, joint) < 0.0002_fx);
        CHECK_FALSE(cast_ray(world, joint - way, joint + way));
        CHECK_FALSE(*cast_shape(world, {Circle{0.3_fx}, joint - way}, joint + way));
        CHECK(*cast_shape(world, {Circle{0.3_fx}, joint + way}, joint - way));
    }
}

TEST_CASE("the corner of a hollow catches nothing from behind the chain") {
    World world = test::make_world();
    REQUIRE(world.add_chain(*world.create_body({.type = BodyType::static_body}),
                            std::vector<Vec2>{{-5, 5}, {0, 0}, {5, 5}}));
    CHECK_FALSE(*cast_shape(world, {Circle{1}, {-3, -0.3_fx}}, {0, -0.3_fx}));
    CHECK(*cast_shape(world, {Circle{1}, {-3, -0.3_fx}}, {0, -0.3_fx}, {.two_sided = true}));
}

TEST_CASE("a probe slides along flush tiles, and is stopped only when it moves deeper") {
    const Fixed angle = GENERATE(0_fx, 0.4_fx);
    const World world = tiled_floor(angle);
    const auto at = [&](Fixed x, Fixed y) {
        return rotate(Rotation::from(Angle::from_radians(angle)), {x, y});
    };
    for (const Geometry& geometry : {Geometry{Box{1, 1}}, Geometry{Circle{0.5_fx}}}) {
        CHECK_FALSE(*cast_shape(world, {geometry, at(-8, 0.5_fx), angle}, at(8, 0.5_fx)));
        CHECK_FALSE(*cast_shape(world, {geometry, at(0.5_fx, 2), angle}, at(0.5_fx, 0.5_fx)));
        CHECK_FALSE(*cast_shape(world, {geometry, at(0.5_fx, 0.4_fx), angle}, at(0.5_fx, 2)));
        const CastHit deeper =
            cast_shape(world, {geometry, at(0.5_fx, 0.4_fx), angle}, at(0.5_fx, 0))->value();
        CHECK(deeper.distance == 0);
        CHECK(distance(deeper.normal, at(0, 1)) < 0.001_fx);
    }
}

TEST_CASE("moves too short to be hits do not add up to a way through a wall") {
    const World world = tiled_floor(0);
    Probe probe{Circle{0.5_fx}, {0.5_fx, 0.5_fx}};
    for (int i = 0; i < 100 && !*cast_shape(world, probe, probe.position - Vec2{0, Fixed::epsilon()}); ++i) {
        probe.position.y -= Fixed::epsilon();
    }
    CHECK(probe.position.y > 0.4999_fx);
}

TEST_CASE("flat sides meet in the middle of what they share") {
    World world = test::make_world();
    add_static(world, {}, {.geometry = Box{2, 2}});
    CHECK(cast_shape(world, {Box{2, 2}, {1, 5}}, {1, 0})->value().point == Vec2{0.5_fx, 1});
}

TEST_CASE("a one-way shape stops casts from its solid side only") {
    World world = test::make_world();
    add_static(world, {}, {.geometry = Box{4, 1}, .one_way = {0, 1}});
    CHECK(cast_ray(world, {0, 5}, {0, -5}));
    CHECK_FALSE(cast_ray(world, {0, -5}, {0, 5}));
    CHECK_FALSE(cast_ray(world, {-5, 0}, {5, 0}));
    CHECK(cast_ray(world, {0, -5}, {0, 5}, {.two_sided = true}));
    CHECK(*cast_shape(world, {Circle{1}, {0, 1.49_fx}}, {0, -5}));
    CHECK_FALSE(*cast_shape(world, {Circle{1}, {0, 1.4_fx}}, {0, -5}));
    CHECK(nearest(world, Vec2{0, 2})->facing);
    CHECK_FALSE(nearest(world, Vec2{0, -2})->facing);
}

TEST_CASE("filters choose what a query sees") {
    World world = test::make_world();
    const auto add = [&](BodyType type, int x, Filter filter, bool sensor) {
        return *world.create_body(
            {.type = type,
             .position = {x, 0},
             .shapes = {{.geometry = Circle{0.4_fx}, .sensor = sensor, .filter = filter}}});
    };
    const BodyId sensor = add(BodyType::static_body, 1, {}, true);
    const BodyId wall = add(BodyType::static_body, 2, {.category = 2}, false);
    const BodyId lift = add(BodyType::kinematic_body, 3, {.category = 4, .mask = 8}, false);
    const BodyId crate = add(BodyType::dynamic_body, 4, {.group = 3}, false);
    const auto seen = [&](const QueryFilter& filter) {
        std::vector<BodyId> bodies;
        for (const CastHit& hit : cast_ray_all(world, {}, {9, 0}, filter)) {
            bodies.push_back(hit.body);
        }
        CHECK(overlap_box(world, {{0, 0}, {9, 0}}, filter).size() == bodies.size());
        return bodies;
    };
    CHECK(seen({}) == std::vector{wall, lift, crate});
    CHECK(seen({.sensors = true}) == std::vector{sensor, wall, lift, crate});
    CHECK(seen({.solids = false, .sensors = true}) == std::vector{sensor});
    CHECK(seen({.mask = 6}) == std::vector{wall, lift});
    CHECK(seen({.group = 3}) == std::vector{wall, lift});
    CHECK(seen({.category = 1}) == std::vector{wall, crate});
    CHECK(seen({.ignore = wall}) == std::vector{lift, crate});
    CHECK(seen({.static_bodies = false}) == std::vector{lift, crate});
    CHECK(seen({.kinematic_bodies = false}) == std::vector{wall, crate});
    CHECK(seen({.dynamic_bodies = false}) == std::vector{wall, lift});
}

TEST_CASE("threads may query one world at once, which stays as it was") {
    Trial trial(7, scales[0]);
    const auto before = to_bytes(trial.world);
    const auto ask = [&](std::vector<std::optional<CastHit>>& hits) {
        Random random(1);
        for (int i = 0; i < 2000; ++i) {
            const Vec2 from = any_point(random, 12);
            hits.push_back(cast_ray(trial.world, from, any_point(random, 12)));
        }
    };
    std::array<std::vector<std::optional<CastHit>>, 2> answers;
    std::thread other([&] { ask(answers[0]); });
    ask(answers[1]);
    other.join();
    CHECK(answers[0] == answers[1]);
    CHECK(to_bytes(trial.world) == before);
}
