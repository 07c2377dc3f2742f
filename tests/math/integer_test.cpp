#include <instep/core/detail/integer.hpp>

#include "operands.hpp"
#include "support/catch.hpp"

namespace math_tests {
namespace detail = instep::detail;

TEST_CASE("the portable two-word multiply and divide equal the compiler's") {
    const auto values = operands<std::int64_t>(500);
    instep::Random random(1);
    for (const std::uint64_t a : values) {
        for (const std::uint64_t b : values) {
            const detail::TwoWords product = detail::multiply_portable(a, b);
            REQUIRE_QUIETLY(((__uint128_t{product.high} << 64) | product.low) == __uint128_t{a} * b, a, b);
            if (b != 0) {
                const detail::TwoWords top{a % b, random.below(2) == 0 ? random.next64() : a};
                const __uint128_t wanted = ((__uint128_t{top.high} << 64) | top.low) / b;
                REQUIRE_QUIETLY(detail::divide_portable(top, b) == wanted, top.high, top.low, b);
            }
        }
    }
    SUCCEED();
}

TEST_CASE("mul_shift and mul_div round half away from zero and saturate") {
    const auto values = operands<std::int64_t>(500);
    instep::Random random(2);
    for (const std::int64_t a : values) {
        for (const std::int64_t b : values) {
            const int shift = random.between(0, 126);
            const std::int64_t c = values[random.below(static_cast<std::uint32_t>(values.size()))];
            const Huge product = Huge{a} * b;
            REQUIRE_QUIETLY(detail::mul_shift(a, b, shift) ==
                                saturated<std::int64_t>(quotient(product, Huge{1} << shift)),
                            a, b, shift);
            REQUIRE_QUIETLY(detail::mul_div(a, b, c) == saturated<std::int64_t>(quotient(product, c)), a, b,
                            c);
        }
    }
    CHECK(detail::mul_shift(INT64_MIN, INT64_MIN, 126) == 1);
    CHECK(detail::mul_div(-3, 5, 0) == INT64_MIN);
}

TEST_CASE("isqrt is the floor of the root on both sides of a square") {
    for (const std::int32_t bits : operands<std::int32_t>(500'000)) {
        const std::uint64_t root = static_cast<std::uint32_t>(bits);
        REQUIRE_QUIETLY(detail::isqrt(root * root) == root, root);
        REQUIRE_QUIETLY(detail::isqrt(root * root + 2 * root) == root, root);
    }
    CHECK(detail::isqrt(UINT64_MAX) == UINT32_MAX);
}

TEST_CASE("the two-word root is the nearest on both sides of a half") {
    for (const std::int64_t bits : operands<std::int64_t>(200'000)) {
        const __uint128_t root = detail::magnitude(bits);
        for (const __uint128_t square :
             {root * root, root * root + root, root * root + root + 1, 2 * root * root}) {
            const detail::TwoWords words{static_cast<std::uint64_t>(square >> 64),
                                         static_cast<std::uint64_t>(square)};
            REQUIRE_QUIETLY(is_nearest_root(detail::round_sqrt(words), square), words.high, words.low);
        }
    }
    SUCCEED();
}

}  // namespace math_tests
