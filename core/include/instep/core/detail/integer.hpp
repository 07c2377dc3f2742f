#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <array>
#include <bit>
#include <cstdint>
#include <limits>

// The integer arithmetic under every fixed-point type. Each function is defined for every operand, rounds
// half away from zero (so mirrored operands give mirrored results) and saturates.
namespace instep::detail {

inline constexpr std::int64_t int64_max = std::numeric_limits<std::int64_t>::max();
inline constexpr std::int64_t int64_min = std::numeric_limits<std::int64_t>::min();

/// An unsigned 128-bit number.
struct TwoWords {
    std::uint64_t high = 0;
    std::uint64_t low = 0;

    friend constexpr bool operator==(TwoWords, TwoWords) = default;
    friend constexpr bool operator<(TwoWords a, TwoWords b) {
        return a.high != b.high ? a.high < b.high : a.low < b.low;
    }
    friend constexpr TwoWords operator+(TwoWords a, TwoWords b) {
        const std::uint64_t sum = a.low + b.low;
        return {a.high + b.high + (sum < a.low ? 1U : 0U), sum};
    }
};

/// |value|, which always fits.
constexpr std::uint64_t magnitude(std::int64_t value) {
    const auto bits = static_cast<std::uint64_t>(value);
    return value < 0 ? 0 - bits : bits;
}

/// The nearest signed number to this magnitude and sign.
constexpr std::int64_t with_sign(std::uint64_t size, bool negative) {
    if (size > static_cast<std::uint64_t>(int64_max)) {
        return negative ? int64_min : int64_max;
    }
    return negative ? -static_cast<std::int64_t>(size) : static_cast<std::int64_t>(size);
}

/// The nearest 32-bit number.
constexpr std::int32_t saturate32(std::int64_t value) {
    constexpr std::int64_t low = std::numeric_limits<std::int32_t>::min();
    constexpr std::int64_t high = std::numeric_limits<std::int32_t>::max();
    const std::int64_t raised = value < low ? low : value;
    return static_cast<std::int32_t>(raised > high ? high : raised);
}

/// a + b.
constexpr std::int64_t add_saturating(std::int64_t a, std::int64_t b) {
    const auto sum = static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
    return ((a ^ sum) & (b ^ sum)) < 0 ? (a >> 63) ^ int64_max : sum;
}

/// a - b.
constexpr std::int64_t subtract_saturating(std::int64_t a, std::int64_t b) {
    const auto rest =
        static_cast<std::int64_t>(static_cast<std::uint64_t>(a) - static_cast<std::uint64_t>(b));
    return ((a ^ b) & (a ^ rest)) < 0 ? (a >> 63) ^ int64_max : rest;
}

/// value / 2^shift, for shift in 1..63.
constexpr std::int64_t round_shift(std::int64_t value, int shift) {
    const std::uint64_t size = (magnitude(value) + (std::uint64_t{1} << (shift - 1))) >> shift;
    return static_cast<std::int64_t>(value < 0 ? 0 - size : size);
}

/// a / b. Division by zero gives the limit with the sign of a, and 0 / 0 gives 0.
constexpr std::int64_t round_div(std::int64_t a, std::int64_t b) {
    if (b == 0) {
        return a == 0 ? 0 : (a >> 63) ^ int64_max;
    }
    return with_sign((magnitude(a) + magnitude(b) / 2) / magnitude(b), (a < 0) != (b < 0));
}

/// a b in full, from 32-bit halves.
constexpr TwoWords multiply_portable(std::uint64_t a, std::uint64_t b) {
    constexpr std::uint64_t half = 0xffffffff;
    const std::uint64_t bottom = (a & half) * (b & half);
    const std::uint64_t first = (a >> 32) * (b & half) + (bottom >> 32);
    const std::uint64_t second = (a & half) * (b >> 32) + (first & half);
    return {(a >> 32) * (b >> 32) + (first >> 32) + (second >> 32), (second << 32) | (bottom & half)};
}

/// floor(a / b) for a.high < b, by long division in 32-bit digits (Knuth's algorithm D).
constexpr std::uint64_t divide_portable(TwoWords a, std::uint64_t b) {
    constexpr std::uint64_t half = 0xffffffff;
    const int shift = std::countl_zero(b) & 63;
    const std::uint64_t divisor = b << shift;
    const std::uint64_t top = (divisor >> 32) | 0x80000000;
    const std::uint64_t low = a.low << shift;
    std::uint64_t rest = (a.high << shift) | ((a.low >> 1) >> (63 - shift));
    std::uint64_t quotient = 0;
    for (const std::uint64_t next : std::array{low >> 32, low & half}) {
        std::uint64_t digit = rest / top;
        std::uint64_t spare = rest % top;
        while (spare <= half && (digit > half || digit * (divisor & half) > ((spare << 32) | next))) {
            --digit;
            spare += top;
        }
        rest = ((rest << 32) | next) - digit * divisor;
        quotient = (quotient << 32) | digit;
    }
    return quotient;
}

/// a b in full.
constexpr TwoWords multiply(std::uint64_t a, std::uint64_t b) {
#ifdef __SIZEOF_INT128__
    const __uint128_t product = static_cast<__uint128_t>(a) * b;
    return {static_cast<std::uint64_t>(product >> 64), static_cast<std::uint64_t>(product)};
#else
    return multiply_portable(a, b);
#endif
}

/// floor(a / b) for a.high < b.
constexpr std::uint64_t divide(TwoWords a, std::uint64_t b) {
    if (a.high == 0) {
        return a.low / b;
    }
    // Clang on Windows has the type but no run-time library to divide it.
#if defined(__SIZEOF_INT128__) && !defined(_MSC_VER)
    return static_cast<std::uint64_t>(((static_cast<__uint128_t>(a.high) << 64) | a.low) / b);
#else
    return divide_portable(a, b);
#endif
}

/// a b / 2^shift, for shift in 0..126.
constexpr std::int64_t mul_shift(std::int64_t a, std::int64_t b, int shift) {
    const bool negative = (a < 0) != (b < 0);
    TwoWords size = multiply(magnitude(a), magnitude(b));
    if (shift > 64) {
        size = {0, (size.high + (std::uint64_t{1} << (shift - 65))) >> (shift - 64)};
    } else if (shift > 0) {
        size = size + TwoWords{0, std::uint64_t{1} << (shift - 1)};
        size = {(size.high >> 1) >> (shift - 1),
                (size.high << (64 - shift)) | ((size.low >> 1) >> (shift - 1))};
    }
    return with_sign(size.high != 0 ? ~std::uint64_t{0} : size.low, negative);
}

/// a b / c. Division by zero gives the limit with the sign of a b, and 0 / 0 gives 0.
constexpr std::int64_t mul_div(std::int64_t a, std::int64_t b, std::int64_t c) {
    if (a == 0 || b == 0) {
        return 0;
    }
    const bool negative = (a ^ b ^ c) < 0;
    const std::uint64_t divisor = magnitude(c);
    const TwoWords size = multiply(magnitude(a), magnitude(b)) + TwoWords{0, divisor / 2};
    return with_sign(divisor == 0 || size.high >= divisor ? ~std::uint64_t{0} : divide(size, divisor),
                     negative);
}

/// sqrt(i) 2^27 for i in 64..256, the seeds of isqrt.
inline constexpr auto root_seeds = [] {
    std::array<std::uint32_t, 193> seeds{};
    std::uint64_t root = std::uint64_t{1} << 30;
    std::uint64_t square = root * root;
    for (std::uint32_t& seed : seeds) {
        for (int pass = 0; pass < 2; ++pass) {
            root = (root + square / root) / 2;
        }
        seed = static_cast<std::uint32_t>(root);
        square += std::uint64_t{1} << 54;
    }
    return seeds;
}();

/// floor(sqrt(value)).
constexpr std::uint32_t isqrt(std::uint64_t value) {
    if (value == 0) {
        return 0;
    }
    const int half_shift = std::countl_zero(value) / 2;
    const std::uint64_t scaled = value << (2 * half_shift);
    // Interpolating the table gives 17 bits. One Newton step then lands on the root or one above it.
    const auto index = static_cast<std::uint32_t>(scaled >> 56) - 64;
    const std::uint64_t rise = root_seeds[index + 1] - root_seeds[index];
    const std::uint64_t seed =
        2 * std::uint64_t{root_seeds[index]} + ((rise * ((scaled >> 32) & 0xffffff)) >> 23);
    std::uint64_t root = (seed + scaled / seed) / 2;
    root -= root >> 32;
    root -= root * root > scaled ? 1 : 0;
    return static_cast<std::uint32_t>(root >> half_shift);
}

/// sqrt(value), to nearest.
constexpr std::uint64_t round_sqrt(std::uint64_t value) {
    const std::uint64_t root = isqrt(value);
    return value - root * root > root ? root + 1 : root;
}

/// sqrt(value), to nearest, for a value of at most 2^127.
constexpr std::uint64_t round_sqrt(TwoWords value) {
    if (value.high == 0) {
        return round_sqrt(value.low);
    }
    // The root of the top 64 bits, rounded up, is good to 31 bits, and Newton's steps descend from it.
    const int half_shift = (65 - std::countl_zero(value.high)) / 2;
    const std::uint64_t top =
        (value.high << (64 - 2 * half_shift)) | ((value.low >> 1) >> (2 * half_shift - 1));
    std::uint64_t root = (std::uint64_t{isqrt(top)} + 1) << half_shift;
    root -= (root - divide(value, root) + 1) / 2;
    while (value < multiply(root, root)) {
        --root;
    }
    return multiply(root, root + 1) < value ? root + 1 : root;
}

}  // namespace instep::detail

#include <instep/core/detail/pop_macros.hpp>
