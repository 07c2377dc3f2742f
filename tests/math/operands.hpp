#pragma once

#include <instep/core/random.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

// Operands and references for the tests of the arithmetic. The references share no code with it.
namespace math_tests {

using Huge = __int128_t;
using Real = long double;

inline constexpr Real real_pi = 3.14159265358979323846264338327950288L;

/// The limits, every power of two with its neighbours, and `random_count` numbers of every size.
template <class Raw>
std::vector<Raw> operands(int random_count) {
    constexpr int digits = std::numeric_limits<Raw>::digits;
    std::vector<Raw> all{std::numeric_limits<Raw>::min(), std::numeric_limits<Raw>::min() + 1,
                         std::numeric_limits<Raw>::max(), std::numeric_limits<Raw>::max() - 1};
    for (int bit = 0; bit < digits; ++bit) {
        for (const Raw offset : {-1, 0, 1}) {
            all.push_back((Raw{1} << bit) + offset);
            all.push_back(-all.back());
        }
    }
    instep::Random random(static_cast<std::uint64_t>(random_count));
    for (int i = 0; i < random_count; ++i) {
        const auto bits = static_cast<Raw>(random.next64());
        all.push_back(bits >> random.below(digits));
    }
    return all;
}

template <class Raw>
Raw saturated(Huge value) {
    return static_cast<Raw>(
        std::clamp<Huge>(value, std::numeric_limits<Raw>::min(), std::numeric_limits<Raw>::max()));
}

/// a / b with halves away from zero, and an enormous number of a's sign if b is 0.
inline Huge quotient(Huge a, Huge b) {
    if (b == 0) {
        return std::clamp<Huge>(a, -1, 1) * (Huge{1} << 100);
    }
    const Huge rest = a % b;
    const bool away = 2 * (rest < 0 ? -rest : rest) >= (b < 0 ? -b : b);
    const int step = (a < 0) == (b < 0) ? 1 : -1;
    return a / b + (away ? step : 0);
}

/// Whether `root` is the nearest whole number to the square root of `square`.
inline bool is_nearest_root(__uint128_t root, __uint128_t square) {
    return square <= root * root + root && (root == 0 || square > root * root - root);
}

inline Real real(instep::Fixed x) {
    return x.raw() / 65536.0L;
}

/// How far `got` is, in raw units, from the true value brought into range.
inline Real units_off(instep::Fixed got, Real wanted) {
    return std::abs(got.raw() - std::clamp<Real>(wanted * 65536, INT32_MIN, INT32_MAX));
}

}  // namespace math_tests

/// Cheap enough for millions of cases: the framework hears only of a failure, with the listed operands.
#define REQUIRE_QUIETLY(condition, ...) \
    if (!(condition)) {                 \
        CAPTURE(__VA_ARGS__);           \
        FAIL(#condition);               \
    }                                   \
    static_assert(true)
