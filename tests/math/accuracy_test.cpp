#include <instep/core/rotation.hpp>

#include "operands.hpp"
#include "support/catch.hpp"

// Each test finds a function's worst error against long double. `math_tests [accuracy] -s` shows the figures.
namespace math_tests {
using instep::Angle;
using instep::Fixed;
using instep::Rotation;
using instep::Vec2;
using namespace instep::literals;

constexpr int accuracy_samples = 100'000;

// Over operands of every size, and over every number within ±1.
double worst_error(Fixed (*function)(Fixed), Real (*reference)(Real)) {
    auto raws = operands<std::int32_t>(accuracy_samples);
    for (std::int32_t raw = -65536; raw <= 65536; ++raw) {
        raws.push_back(raw);
    }
    Real worst = 0;
    for (const std::int32_t raw : raws) {
        const Fixed x = Fixed::from_raw(raw);
        worst = std::max(worst, units_off(function(x), reference(real(x))));
    }
    return static_cast<double>(worst);
}

// Over pairs of operands of every size.
double worst_error(Real (*error)(Fixed, Fixed)) {
    const auto raws = operands<std::int32_t>(300);
    Real worst = 0;
    for (const std::int32_t a : raws) {
        for (const std::int32_t b : raws) {
            worst = std::max(worst, error(Fixed::from_raw(a), Fixed::from_raw(b)));
        }
    }
    return static_cast<double>(worst);
}

TEST_CASE("trigonometry is within one unit", "[accuracy]") {
    CHECK(worst_error(instep::sin, [](Real x) { return std::sin(x); }) < 0.501);
    CHECK(worst_error(instep::cos, [](Real x) { return std::cos(x); }) < 0.501);
    CHECK(worst_error(instep::tan, [](Real x) { return std::tan(x); }) < 0.501);
    CHECK(worst_error(instep::atan, [](Real x) { return std::atan(x); }) < 0.501);
    CHECK(worst_error(instep::asin, [](Real x) { return std::asin(std::clamp<Real>(x, -1, 1)); }) < 0.501);
    CHECK(worst_error(instep::acos, [](Real x) { return std::acos(std::clamp<Real>(x, -1, 1)); }) < 0.501);
    CHECK(worst_error([](Fixed y, Fixed x) { return units_off(atan2(y, x), std::atan2(real(y), real(x))); }) <
          0.501);
    CHECK(atan(Fixed::min()) == -1.5707963_fx + Fixed::ratio(1, 32768));
}

TEST_CASE("the tangent is within one unit beside every pole", "[accuracy]") {
    Real worst = 0;
    for (int pole = -10429; pole < 10429; ++pole) {
        for (int offset = -4; offset <= 4; ++offset) {
            const Fixed x =
                Fixed::from_raw(static_cast<std::int32_t>((pole + 0.5L) * real_pi * 65536) + offset);
            worst = std::max(worst, units_off(tan(x), std::tan(real(x))));
        }
    }
    CHECK(static_cast<double>(worst) < 0.51);
}

TEST_CASE("exp, log and pow are within one unit", "[accuracy]") {
    CHECK(worst_error(instep::exp, [](Real x) { return std::exp(x); }) < 0.501);
    CHECK(worst_error(instep::log, [](Real x) { return x > 0 ? std::log(x) : -32768; }) < 0.501);
    CHECK(worst_error([](Fixed base, Fixed exponent) {
              const Real wanted = std::pow(real(base), real(exponent));
              return units_off(pow(base, exponent), std::isnan(wanted) ? 0 : wanted);
          }) < 0.51);
    CHECK(pow(-2_fx, 15) == Fixed::min());
    CHECK(pow(3_fx, 9) == 19683);
}

TEST_CASE("rotations and directions are within one unit", "[accuracy]") {
    instep::Random random(3);
    Real worst = 0;
    for (int i = 0; i < 5 * accuracy_samples; ++i) {
        const Angle angle = random.angle();
        const Rotation r = Rotation::from(angle);
        const Real radians = angle.raw() * 0x1p-31L * real_pi;
        worst = std::max({worst, std::abs(r.cos_raw - std::cos(radians) * 0x1p30L),
                          std::abs(r.sin_raw - std::sin(radians) * 0x1p30L)});
    }
    CHECK(static_cast<double>(worst) < 0.6);
    CHECK(worst_error([](Fixed x, Fixed y) {
              return std::abs(std::remainder(
                  Angle::of({x, y}).raw() - std::atan2(real(y), real(x)) / real_pi * 0x1p31L, 0x1p32L));
          }) < 0.501);
}

TEST_CASE("lengths and unit vectors are within one unit over the whole range", "[accuracy]") {
    CHECK(worst_error([](Fixed x, Fixed y) {
              return units_off(length(Vec2{x, y}), std::hypot(real(x), real(y)));
          }) <= 0.5);
    CHECK(worst_error([](Fixed x, Fixed y) {
              const Real size = std::max(std::hypot(real(x), real(y)), 1e-9L);
              const Vec2 unit = instep::normalize({x, y});
              return std::max(units_off(unit.x, real(x) / size), units_off(unit.y, real(y) / size));
          }) < 0.501);
}

}  // namespace math_tests
