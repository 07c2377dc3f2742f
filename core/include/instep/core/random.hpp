#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <instep/core/fixed.hpp>
#include <instep/core/rotation.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace instep {

/// A seeded generator (Steele, Lea and Flood's SplitMix64) that draws the same numbers on every machine.
///
/// Keep it in the game's `fields`. Make one draw per statement or per braced list, since compilers evaluate a
/// call's arguments in different orders. It is not for secrets, and on purpose does not fit the standard
/// distributions or `std::shuffle`, whose results differ between libraries.
class Random {
public:
    /// Seed 0.
    constexpr Random() = default;

    /// Every seed is good, neighbouring ones too.
    constexpr explicit Random(std::uint64_t seed) : state_(seed) {}

    /// 64 random bits.
    constexpr std::uint64_t next64() {
        state_ += 0x9e3779b97f4a7c15;
        const std::uint64_t first = (state_ ^ (state_ >> 30)) * 0xbf58476d1ce4e5b9;
        const std::uint64_t second = (first ^ (first >> 27)) * 0x94d049bb133111eb;
        return second ^ (second >> 31);
    }

    /// 32 random bits.
    constexpr std::uint32_t next() { return static_cast<std::uint32_t>(next64() >> 32); }

    /// A whole number in [0, count), or 0 if count is 0. One draw; each chance is even to within 2^-64.
    constexpr std::uint32_t below(std::uint32_t count) { return static_cast<std::uint32_t>(scaled(count)); }

    /// A number in [low, high], both ends included, or low if high is below it.
    constexpr std::int32_t between(std::int32_t low, std::int32_t high) {
        const auto count = static_cast<std::uint64_t>(high < low ? 0 : std::int64_t{high} - low + 1);
        return static_cast<std::int32_t>(low + static_cast<std::int64_t>(scaled(count)));
    }
    constexpr Fixed between(Fixed low, Fixed high) { return Fixed::from_raw(between(low.raw(), high.raw())); }

    /// A number in [0, 1).
    constexpr Fixed unit() { return between(Fixed{}, 1 - Fixed::epsilon()); }

    /// True with this probability: never at 0 or below, always at 1 or above.
    constexpr bool chance(Fixed probability) { return unit() < probability; }

    /// Any direction.
    constexpr Angle angle() { return Angle::from_raw(next()); }

    /// Puts an array or a vector in random order.
    constexpr void shuffle(auto& items) {
        for (std::size_t count = items.size(); count > 1; --count) {
            using std::swap;
            swap(items[count - 1], items[static_cast<std::size_t>(scaled(count))]);
        }
    }

    friend constexpr bool operator==(const Random&, const Random&) = default;

    static void fields(auto& self, auto& f) { f("state", self.state_); }

private:
    constexpr std::uint64_t scaled(std::uint64_t count) { return detail::multiply(next64(), count).high; }

    std::uint64_t state_ = 0;
};

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
