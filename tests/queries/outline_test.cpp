#include "walker.hpp"

#include <instep/core/outline.hpp>
#include <instep/core/random.hpp>
#include <instep/replay/hash.hpp>

using namespace instep;
using namespace reference;
using namespace scenes;

namespace {

Outline rectangle(Vec2 lower, Vec2 upper) {
    return {{lower, {upper.x, lower.y}, upper, {lower.x, upper.y}}, {}};
}

double area_of(const std::vector<Vec2>& loop) {
    double sum = 0;
    for (std::size_t i = 0; i < loop.size(); ++i) {
        sum += outer(point_of(loop[i]), point_of(loop[(i + 1) % loop.size()])) / 2;
    }
    return sum;
}

double area_of(const std::vector<Polygon>& polygons) {
    double sum = 0;
    for (const Polygon& polygon : polygons) {
        sum += area_of(polygon.corners);
    }
    return sum;
}

/// Whether a loop winds around a point, by adding up angles. It lowers `clearance` to the loop's distance.
bool winds_around(const std::vector<Vec2>& loop, Point point, double& clearance) {
    double angle = 0;
    for (std::size_t i = 0; i < loop.size(); ++i) {
        const Point a = point_of(loop[i]) - point;
        const Point b = point_of(loop[(i + 1) % loop.size()]) - point;
        angle += std::atan2(outer(a, b), inner(a, b));
        clearance = std::min(
            clearance, size_of(a + (b - a) * std::clamp(inner(a, a - b) / inner(a - b, a - b), 0.0, 1.0)));
    }
    return std::abs(angle) > 1;
}

/// A static body that is carved and filled, with the history of that.
struct Quarry : Walker {
    BodyId land = *world.create_body({.type = BodyType::static_body});
    std::vector<std::pair<Outline, bool>> history;

    double change(const Outline& outline, bool fills) {
        history.emplace_back(outline, fills);
        return to_double(*(fills ? fill(world, land, outline) : carve(world, land, outline)));
    }

    /// Whether the last change at a point filled it; nothing if an outline that matters is within `margin`.
    [[nodiscard]] std::optional<bool> should_be_solid(Vec2 point, double margin) const {
        double clearance = margin;
        bool solid = false;
        for (std::size_t i = history.size(); i-- > 0;) {
            if (winds_around(history[i].first.points, point_of(point), clearance)) {
                solid = history[i].second;
                break;
            }
        }
        return clearance < margin ? std::nullopt : std::optional{solid};
    }
};

}  // namespace

TEST_CASE("an outline with holes becomes few convex polygons of exactly its area") {
    Outline frame{{{0, 0}, {6, 0}, {6, 5}, {4, 5}, {3, 3.5_fx}, {2, 5}, {0, 5}},
                  {rectangle({1, 1}, {2, 2}).points, {{4, 1}, {4, 3}, {5, 1}}}};
    if (GENERATE(false, true)) {
        std::reverse(frame.points.begin(), frame.points.end());
    }
    const std::vector<Polygon> polygons = *decompose(frame);
    CHECK(area_of(polygons) == 30 - 1.5 - 1 - 1);
    CHECK(polygons.size() <= 10);
    CHECK(decompose(rectangle({0, 0}, {300, 1}))->size() == 1);
    CHECK(decompose(Outline::circle({}, 1, 8))->size() == 1);
}

TEST_CASE("outlines that cross themselves, are degenerate or span the world are no error") {
    CHECK(area_of(*decompose({{{0, 0}, {2, 2}, {2, 0}, {0, 2}}, {}})) == 2);
    CHECK(area_of(*decompose({{{0, 0}, {0, 0}, {1, 0}, {2, 0}, {5, 0}, {2, 0}, {2, 1}, {0, 0}}, {}})) == 1);
    CHECK(decompose({{{0, 0}, {1, 1}, {2, 2}}, {}})->empty());
    CHECK(decompose(rectangle({0, 0}, {9, 0.002_fx}))->empty());
    CHECK(area_of(*decompose({{{-30000, -30000}, {30000, -30000}, {0, 30000}}, {}})) ==
          Approx(1.8e9).epsilon(1e-8));
    CHECK(area_of(*decompose({rectangle({0, 0}, {4, 4}).points,
                              {rectangle({1, 1}, {3, 3}).points, rectangle({9, 2}, {2, 9}).points}})) ==
          16 - 7);
}

TEST_CASE("points on a coarse grid, with every kind of coincidence, decompose exactly") {
    Random random(11);
    for (int attempt = 0; attempt < 300; ++attempt) {
        // A grid of 7 steps of a Fixed makes rounding matter, and leaves nothing that is fit for a shape.
        const Fixed pitch = attempt % 3 == 0 ? Fixed::from_raw(7) : 1;
        Outline scribble;
        for (std::uint32_t count = 3 + random.below(12); count > 0; --count) {
            scribble.points.push_back(Vec2{random.below(5), random.below(5)} * pitch);
        }
        Quarry game;
        game.change(scribble, true);
        for (int sample = 0; sample < 40; ++sample) {
            const Vec2 point{4 * random.unit(), 4 * random.unit()};
            const std::size_t cover = overlap_point(game.world, point).size();
            REQUIRE(game.should_be_solid(point, 0.02).value_or(cover > 0) == (cover > 0));
        }
    }
}

TEST_CASE("random carving and filling agree with the history, and leave few shapes") {
    const std::uint64_t seed = GENERATE(0U, 1U, 2U, 3U);
    CAPTURE(seed);
    Random random(seed);
    Quarry game;
    double area = game.change(rectangle({-10, -10}, {10, 10}), true);
    for (int i = 0; i < 150; ++i) {
        const Vec2 center{random.between(-10_fx, 10_fx), random.between(-10_fx, 10_fx)};
        Outline outline = Outline::circle(center, random.between(0.01_fx, 2_fx), seed % 2 == 0 ? 16 : 6);
        for (Vec2& point : outline.points) {
            point += seed % 2 == 0 ? Vec2{} : Vec2{random.between(-1_fx, 1_fx), random.between(-1_fx, 1_fx)};
        }
        const bool fills = random.chance(0.4_fx);
        area += game.change(outline, fills) * (fills ? 1 : -1);
        game.world.step();
    }
    std::vector<Polygon> pieces;
    for (const ShapeId id : game.world.shapes(game.land)) {
        pieces.push_back(std::get<Polygon>(game.world.shape(id)->def.geometry));
    }
    CHECK(area_of(pieces) == Approx(area).epsilon(0.0005));
    CHECK(pieces.size() < 150 * 5);
    int judged = 0;
    for (int sample = 0; sample < 2000; ++sample) {
        const Vec2 point{random.between(-11_fx, 11_fx), random.between(-11_fx, 11_fx)};
        if (const std::optional<bool> solid = game.should_be_solid(point, 0.02)) {
            REQUIRE(overlap_point(game.world, point).empty() != *solid);
            ++judged;
        }
    }
    CHECK(judged > 1700);
}

TEST_CASE("a crater replaces as few shapes in a long level as in a short one") {
    const int length = GENERATE(40, 4000);
    Random random(2);
    Outline hills{{{0, -20}, {length, -20}}, {}};
    for (int i = 2 * length; i >= 0; --i) {
        hills.points.push_back({Fixed{i} / 2, random.unit()});
    }
    Quarry game;
    game.change(hills, true);
    const World before = game.world;
    CHECK(game.change(Outline::circle({20, 0}, 1), false) > 1.5);
    const std::vector<ShapeId> old = before.shapes(game.land);
    CHECK(std::count_if(old.begin(), old.end(), [&](ShapeId id) { return !game.world.contains(id); }) < 10);

    CHECK(game.change(Outline::circle({20, 0}, 1), false) == about(0, 0.0001));
    const std::uint64_t again = hash_of(game.world);
    CHECK(game.change(Outline::circle({30, 2.01_fx}, 1), false) == 0);
    CHECK(hash_of(game.world) == again);
}

TEST_CASE("carving keeps materials, spares other shapes, and changes a moving body's mass") {
    World world = test::make_world();
    const BodyId body =
        *world.create_body({.position = {5, 5},
                            .angle = pi / 2,
                            .shapes = {{.geometry = Box{2, 2}, .offset = {-1, 0}, .density = 1, .tag = 1},
                                       {.geometry = Box{2, 2}, .offset = {1, 0}, .density = 3, .tag = 3},
                                       {.geometry = Box{2, 2}, .sensor = true},
                                       {.geometry = Circle{0.1_fx}, .density = 0}}});
    CHECK(to_double(*carve(world, body, rectangle({4.5_fx, 4}, {5.5_fx, 5.5_fx}))) == about(1.5, 0.0001));
    CHECK(to_double(world.mass(body)->mass) == about(16 - 1 - 0.5 * 3, 0.001));
    CHECK(world.shape(overlap_point(world, {5, 6}).at(0))->def.tag == 3);
    CHECK(overlap_point(world, {5, 5}, {.sensors = true}).size() == 2);
    CHECK(to_double(*fill(world, body, rectangle({4.5_fx, 3}, {5.5_fx, 5}), {.density = 10})) ==
          about(1, 0.0001));
    CHECK(to_double(world.mass(body)->mass) == about(13.5 - 1 + 20, 0.001));
}

TEST_CASE("sleepers fall into a crater, those far off sleep on, and a character keeps its footing") {
    Quarry game;
    game.change(rectangle({-8, -5}, {8, 0}), true);
    game.change(rectangle({20, -5}, {30, 0}), true);
    const BodyId crate = game.block({1.5_fx, 0}, {2.5_fx, 1}, BodyType::dynamic_body);
    const BodyId distant = game.block({24, 0}, {25, 1}, BodyType::dynamic_body);
    game.stand({-6, 0});
    game.play(60);
    REQUIRE_FALSE(game.world.body(crate)->awake);
    game.change(rectangle({1, -2}, {3, 1}), false);
    CHECK_FALSE(game.world.body(distant)->awake);
    for (int i = 0; i < 90; ++i) {
        game.change(Outline::circle({-6 + Fixed{i} / 20, -1}, 0.8_fx), i % 2 == 0);
        REQUIRE(game.play(1, 3) == 0);
    }
    CHECK(game.x() == about(-1.5, 0.02));
    CHECK(to_double(game.world.body(crate)->position.y) == about(-1.5, 0.005));
}

TEST_CASE("boxes and balls slide over the seams of a decomposed floor", "[rules2]") {
    const std::uint64_t seed = GENERATE(range(0U, 12U));
    CAPTURE(seed);
    Random random(seed);
    Quarry game;
    game.change(rectangle({-2, -5}, {30, 0}), true);
    for (int i = 0; i < 25; ++i) {
        game.change(Outline::circle({i, -random.between(0.45_fx, 2_fx)}, 0.4_fx), false);
    }
    BodyDef slider{.position = {-1, 0.5_fx}, .velocity = {seed < 6 ? 3 : 20, 0}};
    const Outline sled{{{-1, -0.5_fx}, {9, -0.5_fx}, {9, 0.5_fx}, {-1, 0.5_fx}},
                       {Outline::circle({3, 0}, 0.4_fx).points}};
    const std::array<std::vector<Polygon>, 3> forms{
        {{}, {Polygon{rectangle({-0.5_fx, -0.5_fx}, {0.5_fx, 0.5_fx}).points}}, *decompose(sled)}};
    for (const Polygon& piece : forms[seed % 3]) {
        slider.shapes.push_back({.geometry = piece, .friction = 0});
    }
    if (slider.shapes.empty()) {
        slider.shapes.push_back({.geometry = Circle{0.5_fx}, .friction = 0});
    }
    const BodyId body = *game.world.create_body(slider);
    for (int i = 0; i < (seed < 6 ? 400 : 60); ++i) {
        game.world.step();
    }
    CHECK(to_double(game.world.body(body)->velocity.x) == about(to_double(slider.velocity.x), 0.01));
}

TEST_CASE("a bad outline is refused by its cause, and changes nothing") {
    Quarry game;
    CHECK(decompose({{{0, 0}, {1, 1}}, {}}).error().message ==
          "count of an outline's points is 2; it must be 3 to 131072");
    CHECK(decompose({Outline::circle({}, 1).points, {{}}})
              .error()
              .message.starts_with("count of a hole's points is 0"));
    CHECK(decompose(Outline::circle({30000, 0}, 1)).error().message.starts_with("outline's point is"));
    CHECK(carve(game.world, {}, Outline::circle({}, 1)).error().message == "body handle is empty");
    CHECK(fill(game.world, game.land, Outline::circle({}, 1), {.friction = -1})
              .error()
              .message.starts_with("friction is -1"));
    Outline star;
    for (int i = 0; i < 2001; ++i) {
        star.points.push_back(rotate(
            Rotation::from(Angle::from_raw(0x7fef'a000U * static_cast<std::uint32_t>(i))), Vec2{0.1_fx, 0}));
    }
    CHECK(decompose(star).error().message.starts_with("outline is too intricate"));

    const BodyId crate = game.block({0, 0}, {1, 1}, BodyType::dynamic_body);
    const std::uint64_t before = hash_of(game.world);
    CHECK(fill(game.world, crate, rectangle({0, 0}, {600, 1}))
              .error()
              .message.starts_with("reach from the origin"));
    CHECK(hash_of(game.world) == before);
}
