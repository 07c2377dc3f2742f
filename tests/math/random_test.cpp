#include <instep/core/random.hpp>

#include <array>
#include <map>

#include "operands.hpp"
#include "support/catch.hpp"

namespace math_tests {
using instep::Fixed;
using instep::Random;
using namespace instep::literals;

TEST_CASE("the generator gives SplitMix64's published sequence") {
    Random random(1234567);
    CHECK(random.next64() == 6457827717110365317U);
    CHECK(random.next64() == 3203168211198807973U);
    CHECK(random.next64() == 9817491932198370423U);
}

// Each of `kinds` outcomes must come up within five standard deviations of its share.
template <class Draw>
void check_even(std::size_t kinds, Draw draw) {
    constexpr int each = 10'000;
    std::map<decltype(draw()), int> counts;
    for (std::size_t i = 0; i < kinds * each; ++i) {
        ++counts[draw()];
    }
    CHECK(counts.size() == kinds);
    for (const auto& entry : counts) {
        CHECK(std::abs(entry.second - each) < 500);
    }
}

TEST_CASE("draws are even over their range") {
    Random random(5);
    check_even(7, [&] { return random.below(7); });
    check_even(5, [&] { return random.between(-2, 2); });
    check_even(4, [&] { return random.between(Fixed::min(), Fixed::max()).raw() >> 30; });
    check_even(8, [&] { return (random.unit() * 8).to_int(); });
    check_even(2, [&] { return random.chance(0.5_fx); });
    check_even(6, [&] {
        std::array items{1, 2, 3};
        random.shuffle(items);
        return items;
    });
}

TEST_CASE("draws from empty and single ranges are defined") {
    Random random(6);
    CHECK(random.below(0) == 0);
    CHECK(random.between(9, 9) == 9);
    CHECK(random.between(9, -9) == 9);
    CHECK(random.chance(1));
    CHECK_FALSE(random.chance(0));
}

}  // namespace math_tests
