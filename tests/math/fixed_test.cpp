#include <instep/core/convert.hpp>
#include <instep/core/fixed.hpp>

#include "operands.hpp"
#include "support/catch.hpp"

namespace math_tests {
using instep::Fixed;
using instep::Wide;
using namespace instep::literals;

static_assert(!std::is_constructible_v<Fixed, double> && !std::is_constructible_v<Wide, float>);
static_assert(!std::is_constructible_v<Fixed, bool> && !std::is_constructible_v<Fixed, Wide>);
static_assert(std::is_convertible_v<Fixed, Wide> && std::is_trivially_copyable_v<Fixed>);
static_assert(std::is_same_v<decltype(1_fx * 1_wide), Wide> && sqrt(2.25_fx) == 1.5_fx);

template <class Raw>
void check_arithmetic() {
    using Number = instep::FixedPoint<Raw>;
    const Huge one = Huge{1} << Number::fraction_bits;
    const auto values = operands<Raw>(400);
    for (const Raw a : values) {
        const Number x = Number::from_raw(a);
        for (const Raw b : values) {
            const Number y = Number::from_raw(b);
            REQUIRE_QUIETLY((x + y).raw() == saturated<Raw>(Huge{a} + b), a, b);
            REQUIRE_QUIETLY((x - y).raw() == saturated<Raw>(Huge{a} - b), a, b);
            REQUIRE_QUIETLY((x * y).raw() == saturated<Raw>(quotient(Huge{a} * b, one)), a, b);
            REQUIRE_QUIETLY((x / y).raw() == saturated<Raw>(quotient(a * one, b)), a, b);
            REQUIRE_QUIETLY((x % y).raw() == (b == 0 ? 0 : Huge{a} % b), a, b);
            REQUIRE_QUIETLY(Number::ratio(a, b) == x / y, a, b);
            REQUIRE_QUIETLY((x < y) == (a < b), a, b);
        }
        for (const std::int64_t whole : operands<std::int64_t>(0)) {
            REQUIRE_QUIETLY((x * whole).raw() == saturated<Raw>(Huge{a} * whole), a, whole);
            REQUIRE_QUIETLY((x / whole).raw() == saturated<Raw>(quotient(a, whole)), a, whole);
        }
        const Real value = static_cast<Real>(a) / static_cast<Real>(one);
        CHECK(Number(a).raw() == saturated<Raw>(a * one));
        CHECK(floor(x).raw() == saturated<Raw>(static_cast<Huge>(std::floor(value)) * one));
        CHECK(ceil(x).raw() == saturated<Raw>(static_cast<Huge>(std::ceil(value)) * one));
        CHECK(round(x).raw() == saturated<Raw>(static_cast<Huge>(std::round(value)) * one));
        CHECK(x.to_int() == static_cast<std::int32_t>(value));
        CHECK(x.to_fixed().raw() == saturated<std::int32_t>(quotient(Huge{a} * 65536, one)));
    }
    for (const Raw a : operands<Raw>(200'000)) {
        REQUIRE_QUIETLY(is_nearest_root(sqrt(Number::from_raw(a)).raw(), std::max<Raw>(a, 0) * one), a);
    }
}

TEST_CASE("Fixed arithmetic is correctly rounded and saturates") {
    check_arithmetic<std::int32_t>();
}

TEST_CASE("Wide arithmetic is correctly rounded and saturates") {
    check_arithmetic<std::int64_t>();
}

TEST_CASE("the ends of the range behave") {
    CHECK(0 + Fixed::min() == Fixed::min());
    CHECK(0 + Fixed::max() == Fixed::max());
    CHECK(-Fixed::min() == Fixed::max());
    CHECK(abs(Wide::min()) == Wide::max());
    CHECK(1_fx / Fixed::from_raw(-2) == -32768);
    CHECK((-1_fx / 2_fx).raw() == -32768);
    CHECK(sqrt(25000_fx).raw() == 10362151);
    CHECK(sqrt(20480_fx).raw() == 9378749);
    CHECK(Fixed(UINT64_MAX) == Fixed::max());
    CHECK(Wide(Fixed::min()) == -32768);
    CHECK(30000_fx * 30000_wide == 900'000'000);
}

TEST_CASE("sign, min, max, clamp and lerp") {
    CHECK(sign(-Fixed::epsilon()) == -1);
    CHECK(sign(0_fx) == 0);
    CHECK(sign(Wide::epsilon()) == 1);
    CHECK(min(1.5_fx, 1) == 1);
    CHECK(max(1.5_fx, 1e6_wide) == 1'000'000);
    CHECK(clamp(-7_fx, -2, 3) == -2);
    CHECK(clamp(7_fx, -2, 3) == 3);
    CHECK(clamp(0_fx, 3, 2) == 2);
    CHECK(lerp(2_fx, 6_fx, 0.25_fx) == 3);
    CHECK(lerp(Fixed::min(), Fixed::max(), 0) == Fixed::min());
    CHECK(lerp(Fixed::min(), Fixed::max(), 1) == Fixed::max());
    CHECK(lerp(Fixed::max(), Fixed::min(), Fixed::min()) == Fixed::max());
}

TEST_CASE("conversion from double rounds to nearest and saturates") {
    for (const std::int64_t bits : operands<std::int64_t>(20'000)) {
        const double value = static_cast<double>(bits) * 0x1p-30;
        const Real exact = value;
        REQUIRE_QUIETLY(instep::from_double(value).raw() ==
                            saturated<std::int32_t>(static_cast<Huge>(std::round(exact * 0x1p16L))),
                        bits);
        REQUIRE_QUIETLY(instep::from_double<Wide>(value).raw() ==
                            saturated<std::int64_t>(static_cast<Huge>(exact * 0x1p32L)),
                        bits);
    }
    CHECK(instep::from_double(std::numeric_limits<double>::quiet_NaN()) == 0);
    CHECK(instep::from_double(-std::numeric_limits<double>::infinity()) == Fixed::min());
    CHECK(instep::from_double(1e-300) == 0);
    CHECK(to_double(Fixed::max()) == 32767.9999847412109375);
    CHECK(to_double(-2.5_wide) == -2.5);
    CHECK(to_double(instep::Angle::from_degrees(-90)) == Approx(-real_pi / 2));
}

}  // namespace math_tests
