#include "collision/sweep.hpp"
#include "physics/stage.hpp"

#include <instep/core/random.hpp>

#include <algorithm>
#include <complex>

namespace instep::test {
namespace {

using Planar = std::complex<double>;

double metres(physics::Length length) {
    return std::ldexp(static_cast<double>(length.raw), -20);
}

std::vector<Planar> corners_of(const physics::PlacedHull& placed) {
    std::vector<Planar> corners;
    for (std::size_t i = 0; i < placed.hull->count; ++i) {
        corners.emplace_back(metres(placed.vertex(i).x), metres(placed.vertex(i).y));
    }
    return corners;
}

/// The gap along the best of every axis that can be the best: edge normals and lines between corners.
double true_gap(const physics::PlacedHull& a, const physics::PlacedHull& b) {
    const std::vector<Planar> first = corners_of(a);
    const std::vector<Planar> second = corners_of(b);
    std::vector<Planar> all = first;
    all.insert(all.end(), second.begin(), second.end());
    double best = -1e9;
    for (const Planar from : all) {
        for (const Planar onto : all) {
            for (const Planar axis : {onto - from, (onto - from) * Planar(0, 1)}) {
                const auto height = [&](Planar point) {
                    return (point * std::conj(axis)).real() / std::abs(axis);
                };
                if (from != onto) {
                    best = std::max(best, height(std::ranges::min(first, {}, height)) -
                                              height(std::ranges::max(second, {}, height)));
                }
            }
        }
    }
    return best - to_double(a.hull->radius + b.hull->radius);
}

physics::Hull random_hull(Random& random) {
    const Fixed size = random.between(0.1_fx, 2_fx);
    const Fixed skin = random.chance(0.5_fx) ? random.between(0.01_fx, 0.5_fx) : 0;
    const std::uint32_t count = 1 + random.below(6);
    if (count <= 2) {
        return must(physics::make_hull(count == 1 ? Geometry{Circle{size}}
                                                  : Capsule{{-size, 0}, {size, 0}, skin + 0.01_fx}));
    }
    Polygon polygon{{}, skin};
    for (std::uint32_t i = 0; i < count; ++i) {
        const Vec2 corner = Rotation::from(Angle::from_turns((i + random.unit() / 3) / count)).direction();
        polygon.corners.push_back({corner.x * size, corner.y});
    }
    return must(physics::make_hull(polygon));
}

physics::Sweep random_path(Random& random, const physics::Hull& hull, Fixed spread) {
    const Vec2 center{random.between(-spread, spread), random.between(-spread, spread)};
    const Angle angle = random.angle();
    return {&hull, physics::to<20>(center), angle, Rotation::from(angle), {}, {}};
}

}  // namespace

TEST_CASE("separations and manifolds match a search over every axis") {
    Random random(1);
    int near_pairs = 0;
    for (int i = 0; i < 3000; ++i) {
        CAPTURE(i);
        const physics::Hull hull_a = random_hull(random);
        const physics::Hull hull_b = random_hull(random);
        const physics::PlacedHull a = random_path(random, hull_a, 2).start();
        const physics::PlacedHull b = random_path(random, hull_b, 2).start();
        const double gap = true_gap(a, b);
        const physics::Separation axis = physics::separate(a, b);
        REQUIRE(metres(axis.gap) == about(gap, 0.0003));
        REQUIRE(metres(physics::gap_along(a, b, axis.normal)) == about(gap, 0.0003));
        if (std::abs(gap) < 0.03) {
            ++near_pairs;
            const physics::Manifold manifold = physics::collide(a, b, physics::whole<20>(1));
            REQUIRE(manifold.count > 0);
            REQUIRE(metres(manifold.gap()) == about(gap, 0.02));
            const physics::Hull speck = must(physics::make_hull(Circle{0.01_fx}));
            REQUIRE(true_gap(a, {&speck, manifold.points[manifold.deepest()], {}}) == about(-0.01, 0.02));
        }
    }
    CHECK(near_pairs > 30);
}

TEST_CASE("a sweep stops before the first touch and misses nothing that sampling finds") {
    Random random(2);
    int hits = 0;
    for (int i = 0; i < 1000; ++i) {
        CAPTURE(i);
        const physics::Hull hull_a = random_hull(random);
        const physics::Hull hull_b = random_hull(random);
        physics::Sweep a = random_path(random, hull_a, 5);
        const physics::Sweep b = random_path(random, hull_b, 1);
        const Fixed x = random.between(-10_fx, 10_fx);
        a.displacement = {physics::to<20>(Vec2{x, random.between(-10_fx, 10_fx)}),
                          {i % 2 == 0 ? 0 : random.between(-(1 << 29), 1 << 29)}};
        const std::optional<physics::TickFraction> found = physics::time_of_impact(a, b, {});
        if (found && found->raw > 0) {
            ++hits;
            REQUIRE(true_gap(a.at(*found), b.start()) == about(0, 0.001));
        }
        // A turning corner strays from its chord by at most r (1 - cos 22.5°).
        const double unseen = a.displacement.turn.raw == 0 ? 0.0001 : 0.08 * to_double(hull_a.reach);
        for (physics::TickFraction fraction{}; fraction < found.value_or(physics::end_of_tick);
             fraction += physics::end_of_tick / 40) {
            REQUIRE(metres(physics::separate(a.at(fraction), b.start()).gap) >= -unseen);
        }
    }
    CHECK(hits > 100);
}

}  // namespace instep::test
