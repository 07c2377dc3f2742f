#include <instep/core/vec2.hpp>

#include <cstdlib>
#include <string>

#include "operands.hpp"
#include "support/catch.hpp"

namespace math_tests {
using instep::Fixed;
using instep::Wide;
using namespace instep::literals;

static_assert((0.1_fx).raw() == 6554 && (9.81_fx).raw() == 642908 && (1'000.5_fx).raw() == 65568768);
static_assert(25e-2_fx == .25_fx && (0.1_wide).raw() == 429496730 && instep::pi.raw() == 205887);

constexpr Wide scaled_by_default(Fixed x = 0.5_fx, Wide y = 3_wide) {
    return x * y;
}
static_assert(scaled_by_default() == 1.5_wide);

template <class Raw>
void check_round_trip() {
    using Number = instep::FixedPoint<Raw>;
    for (const Raw raw : operands<Raw>(20'000)) {
        const Number x = Number::from_raw(raw);
        const std::string text = to_string(x);
        REQUIRE_QUIETLY(*Number::parse(text) == x, raw, text);
        const std::string exact = to_exact_string(x);
        REQUIRE_QUIETLY(std::strtold(exact.c_str(), nullptr) ==
                            std::ldexp(static_cast<Real>(raw), -Number::fraction_bits),
                        raw, exact);
    }
}

TEST_CASE("printed numbers read back as themselves") {
    check_round_trip<std::int32_t>();
    check_round_trip<std::int64_t>();
    SUCCEED();
}

TEST_CASE("a number typed with up to four decimals prints as it was typed") {
    for (int i = 1; i < 10'000; ++i) {
        std::string text = "-12." + std::to_string(10'000 + i).substr(1);
        text.erase(text.find_last_not_of('0') + 1);
        REQUIRE_QUIETLY(to_string(*Fixed::parse(text)) == text, text);
    }
    CHECK(to_string(Fixed::min()) == "-32768");
    CHECK(to_string(Fixed::max()) == "32767.99998");
    CHECK(to_exact_string(0.1_fx) == "0.100006103515625");
    CHECK(to_string(instep::Vec2{1.5_fx, -2}) == "(1.5, -2)");
}

TEST_CASE("parsing rounds once, however many digits there are") {
    const std::string below_half = "0.00000762939453124" + std::string(5000, '9');
    CHECK(Fixed::parse(below_half)->raw() == 0);
    CHECK(Fixed::parse("0.00000762939453125")->raw() == 1);
    CHECK(Fixed::parse("-762939453125e-17")->raw() == -1);
    CHECK(*Fixed::parse("0." + std::string(5000, '0') + "3e5001") == 3);
    CHECK(*Fixed::parse("+0012.") == 12);
    CHECK(*Fixed::parse("1e-99999999999999999999999") == 0);
    CHECK(*Fixed::parse("0e99999999999999999999999") == 0);
}

TEST_CASE("parsing refuses what is malformed or out of range, and says which") {
    for (const char* text :
         {"", "-", ".", "e3", "1e", "1e+", " 1", "1 ", "1,5", "0x10", "--1", "1.2.3", "nan", "1'"}) {
        CHECK(Fixed::parse(text).error().message == std::string("\"") + text + "\" is not a decimal number");
    }
    CHECK(Fixed::parse("32768").error().message == "\"32768\" is outside the range -32768 to 32767.99998");
    CHECK_FALSE(Fixed::parse("32767.999995"));
    CHECK_FALSE(Fixed::parse("-32768.00001"));
    CHECK_FALSE(Wide::parse("2147483648"));
    CHECK_FALSE(Wide::parse("18446744073709551617"));
    CHECK_FALSE(Wide::parse("1e99999999999999999999999"));
    CHECK(Fixed::parse("\x1b[2J").error().message == "\"?[2J\" is not a decimal number");
}

}  // namespace math_tests
