#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <instep/core/detail/decimal.hpp>
#include <instep/core/detail/integer.hpp>
#include <instep/core/result.hpp>

#include <compare>
#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>

namespace instep {

namespace detail {

/// An integer that means a number: not `bool`, nor `char`, whose sign differs between machines.
template <class T>
concept Number = std::integral<T> && !std::same_as<T, bool> && !std::same_as<T, char>;

/// The nearest 64-bit signed number.
template <Number T>
constexpr std::int64_t widen(T value) {
    if constexpr (std::is_signed_v<T>) {
        return value;
    } else {
        return with_sign(value, false);
    }
}

}  // namespace detail

/// A signed number with half of its bits after the point. Use it as `Fixed` or `Wide`.
///
/// Every operation is defined for every operand: it rounds to nearest (halves away from zero) and saturates
/// at `min()` and `max()`. Division by zero gives the limit with the dividend's sign, and 0 / 0 gives 0.
template <class Raw>
class FixedPoint {
    static constexpr bool is_narrow = std::same_as<Raw, std::int32_t>;
    static_assert(is_narrow || std::same_as<Raw, std::int64_t>);

public:
    /// The number of bits after the point.
    static constexpr int fraction_bits = is_narrow ? 16 : 32;

    /// Zero.
    constexpr FixedPoint() = default;

    /// A whole number, saturated.
    template <detail::Number T>
    constexpr FixedPoint(T whole) {
        const std::int64_t value = detail::widen(whole);
        if (value >= one / 2) {
            raw_ = max().raw_;
        } else {
            raw_ = value < -one / 2 ? min().raw_ : static_cast<Raw>(value * one);
        }
    }

    /// Floating point differs between machines. Write `2.5_fx`, or use convert.hpp at the program's edge.
    template <std::floating_point T>
    FixedPoint(T) = delete;

    /// A `Wide` from a `Fixed`, exactly.
    template <std::same_as<std::int32_t> Narrow>
    requires(!is_narrow) constexpr FixedPoint(FixedPoint<Narrow> value) : raw_(Raw{value.raw()} * 65536) {}

    /// The number `raw` / 2^fraction_bits.
    static constexpr FixedPoint from_raw(Raw raw) {
        FixedPoint result;
        result.raw_ = raw;
        return result;
    }

    /// The nearest number to numerator / denominator.
    static constexpr FixedPoint ratio(std::int64_t numerator, std::int64_t denominator) {
        return nearest(detail::mul_div(numerator, one, denominator));
    }

    /// The nearest number to a decimal such as "-1.25" or "3e-2", or an error if it is malformed or out of
    /// range.
    static Result<FixedPoint> parse(std::string_view text);

    /// The most negative number.
    static constexpr FixedPoint min() { return from_raw(std::numeric_limits<Raw>::min()); }
    /// The largest number.
    static constexpr FixedPoint max() { return from_raw(std::numeric_limits<Raw>::max()); }
    /// The step between neighbouring numbers: one raw unit.
    static constexpr FixedPoint epsilon() { return from_raw(1); }

    /// The number times 2^fraction_bits.
    [[nodiscard]] constexpr Raw raw() const { return raw_; }

    /// The whole part, toward zero. Apply `floor`, `ceil` or `round` first for another rule.
    [[nodiscard]] constexpr std::int32_t to_int() const { return static_cast<std::int32_t>(raw_ / one); }

    /// The nearest `Fixed`, saturated.
    [[nodiscard]] constexpr FixedPoint<std::int32_t> to_fixed() const {
        return FixedPoint<std::int32_t>::from_raw(
            detail::saturate32(is_narrow ? raw_ : detail::round_shift(raw_, 16)));
    }

    friend constexpr bool operator==(FixedPoint a, FixedPoint b) { return a.raw_ == b.raw_; }
    friend constexpr std::strong_ordering operator<=>(FixedPoint a, FixedPoint b) {
        return a.raw_ <=> b.raw_;
    }

    constexpr FixedPoint operator+() const { return *this; }
    constexpr FixedPoint operator-() const { return FixedPoint{} - *this; }

    friend constexpr FixedPoint operator+(FixedPoint a, FixedPoint b) {
        return nearest(is_narrow ? std::int64_t{a.raw_} + b.raw_ : detail::add_saturating(a.raw_, b.raw_));
    }
    friend constexpr FixedPoint operator-(FixedPoint a, FixedPoint b) {
        return nearest(is_narrow ? std::int64_t{a.raw_} - b.raw_
                                 : detail::subtract_saturating(a.raw_, b.raw_));
    }
    friend constexpr FixedPoint operator*(FixedPoint a, FixedPoint b) {
        return nearest(is_narrow ? detail::round_shift(std::int64_t{a.raw_} * b.raw_, fraction_bits)
                                 : detail::mul_shift(a.raw_, b.raw_, fraction_bits));
    }
    friend constexpr FixedPoint operator/(FixedPoint a, FixedPoint b) {
        return nearest(is_narrow ? detail::round_div(a.raw_ * one, b.raw_)
                                 : detail::mul_div(a.raw_, one, b.raw_));
    }
    /// The exact remainder, with the sign of a, as `std::fmod`. It is 0 if b is 0.
    friend constexpr FixedPoint operator%(FixedPoint a, FixedPoint b) {
        return from_raw(b.raw_ == 0 || b.raw_ == -1 ? 0 : a.raw_ % b.raw_);
    }

    /// An integer factor or divisor is used in full, even beyond the type's range.
    friend constexpr FixedPoint operator*(FixedPoint a, detail::Number auto b) {
        return nearest(is_narrow && sizeof(b) <= 4 ? a.raw_ * detail::widen(b)
                                                   : detail::mul_shift(a.raw_, detail::widen(b), 0));
    }
    friend constexpr FixedPoint operator*(detail::Number auto a, FixedPoint b) { return b * a; }
    friend constexpr FixedPoint operator/(FixedPoint a, detail::Number auto b) {
        return nearest(detail::round_div(a.raw_, detail::widen(b)));
    }

    constexpr FixedPoint& operator+=(FixedPoint other) { return *this = *this + other; }
    constexpr FixedPoint& operator-=(FixedPoint other) { return *this = *this - other; }
    constexpr FixedPoint& operator*=(FixedPoint other) { return *this = *this * other; }
    constexpr FixedPoint& operator/=(FixedPoint other) { return *this = *this / other; }
    constexpr FixedPoint& operator%=(FixedPoint other) { return *this = *this % other; }
    constexpr FixedPoint& operator*=(detail::Number auto other) { return *this = *this * other; }
    constexpr FixedPoint& operator/=(detail::Number auto other) { return *this = *this / other; }

private:
    static constexpr std::int64_t one = std::int64_t{1} << fraction_bits;

    static constexpr FixedPoint nearest(std::int64_t raw) {
        return from_raw(static_cast<Raw>(is_narrow ? detail::saturate32(raw) : raw));
    }

    Raw raw_ = 0;
};

/// Q16.16: from -32768 to just under 32768, in steps of 1 / 65536. For positions, speeds and sizes.
using Fixed = FixedPoint<std::int32_t>;

/// Q32.32: within ±2^31, in steps of 2^-32. For mass, force, energy and products. `Fixed` converts to it.
using Wide = FixedPoint<std::int64_t>;

inline namespace literals {

/// The nearest `Fixed` to a decimal, found without floating point. One out of range does not compile.
template <char... Text>
constexpr Fixed operator""_fx() {
    return Fixed::from_raw(static_cast<std::int32_t>(detail::literal<Fixed::fraction_bits, Text...>));
}

/// The nearest `Wide` to a decimal, found without floating point. One out of range does not compile.
template <char... Text>
constexpr Wide operator""_wide() {
    return Wide::from_raw(detail::literal<Wide::fraction_bits, Text...>);
}

}  // namespace literals

/// The nearest `Fixed` to π.
inline constexpr Fixed pi = 3.14159265358979_fx;

/// |x|. That of `min()` is `max()`.
template <class Raw>
constexpr FixedPoint<Raw> abs(FixedPoint<Raw> x) {
    return x.raw() < 0 ? -x : x;
}

/// -1, 0 or 1.
template <class Raw>
constexpr int sign(FixedPoint<Raw> x) {
    return (x.raw() > 0 ? 1 : 0) - (x.raw() < 0 ? 1 : 0);
}

/// The largest whole number not above x.
template <class Raw>
constexpr FixedPoint<Raw> floor(FixedPoint<Raw> x) {
    return x.raw() >> FixedPoint<Raw>::fraction_bits;
}

/// The smallest whole number not below x, saturated.
template <class Raw>
constexpr FixedPoint<Raw> ceil(FixedPoint<Raw> x) {
    return floor(x) == x ? x : floor(x) + 1;
}

/// The nearest whole number, halves away from zero, saturated.
template <class Raw>
constexpr FixedPoint<Raw> round(FixedPoint<Raw> x) {
    return detail::round_shift(x.raw(), FixedPoint<Raw>::fraction_bits);
}

/// The smaller of two numbers.
constexpr Fixed min(Fixed a, Fixed b) {
    return b < a ? b : a;
}
constexpr Wide min(Wide a, Wide b) {
    return b < a ? b : a;
}

/// The larger of two numbers.
constexpr Fixed max(Fixed a, Fixed b) {
    return a < b ? b : a;
}
constexpr Wide max(Wide a, Wide b) {
    return a < b ? b : a;
}

/// x, brought within [low, high]. If the bounds are crossed, high wins.
constexpr Fixed clamp(Fixed x, Fixed low, Fixed high) {
    return min(max(x, low), high);
}
constexpr Wide clamp(Wide x, Wide low, Wide high) {
    return min(max(x, low), high);
}

/// a + (b - a) t, rounded once. It is exactly a at t = 0 and b at t = 1, however far apart they are.
constexpr Fixed lerp(Fixed a, Fixed b, Fixed t) {
    return Wide::from_raw(detail::add_saturating(Wide{a}.raw(), (std::int64_t{b.raw()} - a.raw()) * t.raw()))
        .to_fixed();
}

/// The correctly rounded square root, or 0 for a negative number.
template <class Raw>
constexpr FixedPoint<Raw> sqrt(FixedPoint<Raw> x) {
    const auto size = static_cast<std::uint64_t>(x.raw() < 0 ? 0 : x.raw());
    const detail::TwoWords scaled =
        detail::multiply(size, std::uint64_t{1} << FixedPoint<Raw>::fraction_bits);
    return FixedPoint<Raw>::from_raw(static_cast<Raw>(detail::round_sqrt(scaled)));
}

/// The sine, cosine and tangent of an angle in radians, within one raw unit. The tangent saturates.
Fixed sin(Fixed radians);
Fixed cos(Fixed radians);
Fixed tan(Fixed radians);

/// The arc sine, within ±π/2, and the arc cosine, within [0, π]. x is first clamped to ±1.
Fixed asin(Fixed x);
Fixed acos(Fixed x);

/// The arc tangent, in radians within ±π/2.
Fixed atan(Fixed x);

/// The direction of (x, y), in radians within ±π. That of (0, 0) is 0.
Fixed atan2(Fixed y, Fixed x);

/// e^x, within one raw unit, saturated.
Fixed exp(Fixed x);

/// The natural logarithm, within one raw unit. It is `Fixed::min()` if x is not positive.
Fixed log(Fixed x);

/// base^exponent, within one raw unit, saturated. 0^0 is 1; a negative base to a fractional power gives 0.
Fixed pow(Fixed base, Fixed exponent);

/// The shortest decimal that `parse` reads back as the same number, such as "0.1".
std::string to_string(Fixed x);
std::string to_string(Wide x);

/// Every digit of the number, such as "0.100006103515625".
std::string to_exact_string(Wide x);

/// Prints `to_string(x)`.
template <class Traits, class Raw>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, FixedPoint<Raw> x) {
    return out << to_string(x).c_str();
}

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
