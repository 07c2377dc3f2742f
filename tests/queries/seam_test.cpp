#include "physics/stage.hpp"

#include <instep/core/queries.hpp>

namespace instep::test {
namespace {

/// Two layers of unit tiles from x = -10 to 10, whose top is y = 0, all turned about the origin.
struct TileFloor {
    Stage stage{{.rules = 2}};
    Fixed tilt;

    TileFloor(Fixed angle, bool backward, Fixed gap = 0) : tilt(angle) {
        for (int i = 0; i < 40; ++i) {
            const int tile = backward ? 39 - i : i;
            stage.add(place(tile % 20 - 9.5, -0.5 - (tile < 20 ? 0 : 1)), {.geometry = Box{1 - gap, 1}},
                      {.type = BodyType::static_body, .angle = tilt});
        }
    }

    [[nodiscard]] Vec2 place(double x, double y) const {
        return rotate(Rotation::from(Angle::from_radians(tilt)), at(x, y));
    }
    [[nodiscard]] bool faces(const std::optional<CastHit>& hit, double x, double y) const {
        return hit && dot(hit->normal, place(x, y)) > 0.999_fx;
    }
};

}  // namespace

TEST_CASE("a ray at a seam gives the outer face", "[rules2]") {
    const TileFloor floor(GENERATE(0_fx, 0.7_fx), GENERATE(false, true), GENERATE(0_fx, 0.0005_fx));
    for (int seam = -2; seam <= 2; ++seam) {
        for (const double lean : {-6.0, -1.0, -0.01, 0.01, 0.5, 6.0}) {
            for (const double height : {0.0, 2.0}) {
                CAPTURE(floor.tilt, seam, lean, height);
                const auto hit = cast_ray(floor.stage, floor.place(seam - lean * height, height + 0.0001),
                                          floor.place(seam + lean, -1));
                REQUIRE(floor.faces(hit, 0, 1));
                CHECK(std::abs(to_double(dot(hit->point, floor.place(0, 1)))) < 0.002);
            }
        }
    }
}

TEST_CASE("a ray that starts on a tile floor hits it at once, however shallow", "[rules2]") {
    const TileFloor floor(0, GENERATE(false, true));
    for (int i = 0; i < 400; ++i) {
        const Vec2 from = at(i % 4 * 0.5, 0);
        const auto hit = cast_ray(floor.stage, from, from + at(i % 3 == 0 ? 1 : -1, -0.01 - i * 0.0003));
        REQUIRE((floor.faces(hit, 0, 1) && hit->distance < 0.001_wide));
    }
}

TEST_CASE("a ray along a tile floor meets only its real sides", "[rules2]") {
    const TileFloor floor(0, GENERATE(false, true));
    CHECK_FALSE(cast_ray(floor.stage, at(-3.5, 0), at(5, 0)));
    CHECK_FALSE(cast_ray(floor.stage, at(3, 0), at(-5, 0)));
    CHECK(floor.faces(cast_ray(floor.stage, at(-12, 0), at(5, 0)), -1, 0));
    CHECK(floor.faces(cast_ray(floor.stage, at(12, -0.5), at(8, -1.5)), 1, 0));
    // From inside one tile, the next is hit where it is entered.
    CHECK(floor.faces(cast_ray(floor.stage, at(0.5, -0.5), at(3, -0.5)), -1, 0));
}

TEST_CASE("a probe at a seam gives the outer face", "[rules2]") {
    const TileFloor floor(GENERATE(0_fx, 0.7_fx), GENERATE(false, true));
    const auto geometry = GENERATE(Geometry{Box{1, 1}}, Geometry{Circle{0.5_fx}});
    CAPTURE(floor.tilt, geometry.index());
    const auto cast = [&](double x, double y, double across, double upward) {
        return must(cast_shape(floor.stage, {geometry, floor.place(x, y), floor.tilt},
                               floor.place(x + across, y + upward)));
    };
    for (const double lean : {-3.0, -1.0, 0.0, 1.0, 3.0}) {
        CAPTURE(lean);
        CHECK(floor.faces(cast(0.5 - lean, 1.5, 2 * lean, -2), 0, 1));
        CHECK(floor.faces(cast(-lean, 1.5, 2 * lean, -2), 0, 1));
    }
    // A body that rests on the floor has sunk into it a little.
    CHECK_FALSE(cast(0.3, 0.497, 5, 0));
    CHECK_FALSE(cast(0.3, 0.497, -5, 0));
    CHECK(floor.faces(cast(-12, -1, 5, 0), -1, 0));
    CHECK(cast(-12, 0.497, 5, 0));
}

}  // namespace instep::test
