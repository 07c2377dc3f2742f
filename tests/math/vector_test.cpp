#include <instep/core/rotation.hpp>
#include <instep/core/vec2.hpp>

#include "operands.hpp"
#include "support/catch.hpp"

namespace math_tests {
using instep::Angle;
using instep::Fixed;
using instep::Rotation;
using instep::Vec2;
using instep::WideVec2;
using namespace instep::literals;

TEST_CASE("vector arithmetic widens if either operand is wide") {
    Vec2 v{3, -4};
    CHECK(v + Vec2{1, 1} - 2 * v == Vec2{-2, 5});
    CHECK(-v / 2 == Vec2{-1.5_fx, 2});
    CHECK(v * 1e6_wide == WideVec2{3'000'000, -4'000'000});
    CHECK((v * 1e6_wide).to_vec2() == Vec2{Fixed::max(), Fixed::min()});
    CHECK(length(v * 1e6_wide) == 5'000'000);
    v += {1, 2};
    v *= 1.5_fx;
    v -= {0, 1};
    v /= 2;
    CHECK(v == Vec2{3, -2});
    CHECK(perpendicular(v) == Vec2{2, 3});
    CHECK(lerp(v, {7, 2}, 0.25_fx) == Vec2{4, -1});
    CHECK(distance(v, {6, 2}) == 5);
}

TEST_CASE("dot, cross and length survive the whole range") {
    const Vec2 corner{Fixed::min(), Fixed::min()};
    CHECK(instep::dot({30000, 30000}, {30000, 20000}) == 1'500'000'000);
    CHECK(instep::cross({30000, -30000}, {30000, 30000}) == 1'800'000'000);
    CHECK(instep::cross({Fixed::epsilon(), 0}, {0, Fixed::epsilon()}).raw() == 1);
    CHECK(dot(corner, corner) == instep::Wide::max());
    CHECK(length(corner) == Fixed::max());
    CHECK(length(WideVec2{instep::Wide::min(), instep::Wide::min()}) == instep::Wide::max());
    CHECK(distance(corner, -corner) == Fixed::max());
    CHECK(instep::length({20000, 20000}) == 28284.271247_fx);
}

TEST_CASE("normalising copes with the shortest vectors") {
    CHECK(instep::normalize({Fixed::epsilon(), 0}) == Vec2{1, 0});
    CHECK(instep::normalize({}) == Vec2{});
    CHECK(instep::clamp_length({30000, -30000}, 0) == Vec2{});
    CHECK(instep::clamp_length({24000, -32000}, 10) == Vec2{6, -8});
    CHECK(instep::clamp_length({3, 4}, 10) == Vec2{3, 4});
    CHECK(instep::clamp_length({3, 4}, -1) == Vec2{});
}

TEST_CASE("the angle between nearly opposite vectors is about pi") {
    const Fixed angle = instep::angle_between({0.8132773_fx, 0.5818763_fx}, {-0.8132576_fx, -0.5819035_fx});
    CHECK(abs(abs(angle) - instep::pi) < 0.0001_fx);
    CHECK(instep::angle_between({30000, 0}, {0, -30000}) == -1.570796_fx);
    CHECK(instep::angle_between({}, {1, 2}) == 0);
}

TEST_CASE("angles wrap exactly and convert both ways") {
    CHECK(Angle::from_degrees(450).raw() == 1U << 30);
    CHECK(Angle::from_turns(-0.25_fx) == Angle::from_degrees(270));
    CHECK(Angle::from_degrees(180).radians() == instep::pi);
    CHECK((Angle::from_degrees(170) + Angle::from_degrees(20)).degrees() == -170);
    CHECK(lerp(Angle::from_degrees(170), Angle::from_degrees(-150), 0.5_fx).degrees() == -170);
    for (std::int32_t raw = -instep::pi.raw(); raw <= instep::pi.raw(); ++raw) {
        REQUIRE_QUIETLY(Angle::from_radians(Fixed::from_raw(raw)).radians().raw() == raw, raw);
    }
}

TEST_CASE("rotations are exact at quarter turns and keep every symmetry") {
    const Angle quarter = Angle::from_degrees(90);
    CHECK(Rotation::from({}) == Rotation{});
    CHECK(rotate(Rotation::from(quarter), {30000, 0.1_fx}) == Vec2{-0.1_fx, 30000});
    for (const std::int32_t raw : operands<std::int32_t>(50'000)) {
        const Angle angle = Angle::from_raw(static_cast<std::uint32_t>(raw));
        const Rotation r = Rotation::from(angle);
        REQUIRE_QUIETLY(Rotation::from(-angle) == inverse(r), raw);
        REQUIRE_QUIETLY((Rotation::from(angle + quarter) == Rotation{-r.sin_raw, r.cos_raw}), raw);
        REQUIRE_QUIETLY(std::abs(static_cast<std::int32_t>((r.angle() - angle).raw())) <= 1, raw);
    }
}

TEST_CASE("a vector 28 km long turns to within two units") {
    instep::Random random(4);
    for (int i = 0; i < 20'000; ++i) {
        const Angle angle = random.angle();
        const Rotation r = Rotation::from(angle);
        const Vec2 v{random.between(-20000_fx, 20000_fx), random.between(-20000_fx, 20000_fx)};
        const Real radians = angle.raw() * 0x1p-31L * real_pi;
        const Vec2 turned = rotate(r, v);
        REQUIRE_QUIETLY(
            units_off(turned.x, real(v.x) * std::cos(radians) - real(v.y) * std::sin(radians)) < 2, i);
        REQUIRE_QUIETLY(
            units_off(turned.y, real(v.x) * std::sin(radians) + real(v.y) * std::cos(radians)) < 2, i);
        REQUIRE_QUIETLY(unrotate(r, v) == rotate(inverse(r), v), i);
    }
    const Rotation sum = Rotation::from(Angle::from_degrees(25)) * Rotation::from(Angle::from_degrees(35));
    CHECK(sum.direction() == Vec2{0.5_fx, 0.8660254_fx});
    CHECK(rotate(Rotation{INT32_MIN, INT32_MIN}, {Fixed::min(), Fixed::min()}) == Vec2{0, Fixed::max()});
}

}  // namespace math_tests
