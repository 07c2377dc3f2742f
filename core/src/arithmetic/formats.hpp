#pragma once

#include <instep/core/rotation.hpp>

#include <cstdint>

// The numbers inside a step. A value's fraction bits are part of its type, a product has the bits of both
// factors, and `to<Bits>` is the only place where any are dropped. Sums and products wrap instead of
// saturating: callers keep their operands in range, and whatever an absurd state does is still defined and
// the same on every machine.
namespace instep::physics {

/// The number raw / 2^Bits. Left unset by default, like an int.
template <int Bits, class Raw = std::int64_t>
struct Q {
    Raw raw;

    constexpr operator Q<Bits>() const requires(sizeof(Raw) < sizeof(std::int64_t)) { return {raw}; }
    constexpr Q& operator+=(Q<Bits> other) { return *this = *this + other; }
    constexpr Q& operator-=(Q<Bits> other) { return *this = *this - other; }

    static void fields(auto& self, auto& f) { f("raw", self.raw); }
};

/// The same in 32 bits, for storage.
template <int Bits>
using Packed = Q<Bits, std::int32_t>;

constexpr std::uint64_t bits_of(std::int64_t value) {
    return static_cast<std::uint64_t>(value);
}

template <int Bits, class A, class B>
constexpr Q<Bits> operator+(Q<Bits, A> a, Q<Bits, B> b) {
    return {static_cast<std::int64_t>(bits_of(a.raw) + bits_of(b.raw))};
}
template <int Bits, class A, class B>
constexpr Q<Bits> operator-(Q<Bits, A> a, Q<Bits, B> b) {
    return {static_cast<std::int64_t>(bits_of(a.raw) - bits_of(b.raw))};
}
template <int Bits, class A>
constexpr Q<Bits> operator-(Q<Bits, A> a) {
    return Q<Bits>{} - a;
}
template <int BitsA, int BitsB, class A, class B>
constexpr Q<BitsA + BitsB> operator*(Q<BitsA, A> a, Q<BitsB, B> b) {
    return {static_cast<std::int64_t>(bits_of(a.raw) * bits_of(b.raw))};
}
template <int Bits, class A>
constexpr Q<Bits> operator*(Q<Bits, A> a, std::int64_t factor) {
    return a * Q<0>{factor};
}
/// Toward zero. The divisor must be positive.
template <int Bits, class A>
constexpr Q<Bits> operator/(Q<Bits, A> a, std::int64_t divisor) {
    return {a.raw / divisor};
}
template <int Bits, class A, class B>
constexpr bool operator==(Q<Bits, A> a, Q<Bits, B> b) {
    return a.raw == b.raw;
}
template <int Bits, class A, class B>
constexpr bool operator<(Q<Bits, A> a, Q<Bits, B> b) {
    return a.raw < b.raw;
}
template <int Bits, class A, class B>
constexpr bool operator>(Q<Bits, A> a, Q<Bits, B> b) {
    return a.raw > b.raw;
}
template <int Bits, class A, class B>
constexpr bool operator<=(Q<Bits, A> a, Q<Bits, B> b) {
    return a.raw <= b.raw;
}
template <int Bits, class A, class B>
constexpr bool operator>=(Q<Bits, A> a, Q<Bits, B> b) {
    return a.raw >= b.raw;
}

template <int Bits, class A, class B>
constexpr Q<Bits> min(Q<Bits, A> a, Q<Bits, B> b) {
    return {b.raw < a.raw ? b.raw : a.raw};
}
template <int Bits, class A, class B>
constexpr Q<Bits> max(Q<Bits, A> a, Q<Bits, B> b) {
    return {a.raw < b.raw ? b.raw : a.raw};
}
template <int Bits, class A>
constexpr Q<Bits> abs(Q<Bits, A> a) {
    return max(a, -a);
}
/// The value, brought within ±limit.
template <int Bits, class A, class B>
constexpr Q<Bits> bound(Q<Bits, A> value, Q<Bits, B> limit) {
    return min(max(value, -limit), limit);
}

/// The value in another format, rounded to nearest with halves up.
template <int To, int From, class Raw>
constexpr Q<To> to(Q<From, Raw> value) {
    if constexpr (To >= From) {
        return {static_cast<std::int64_t>(bits_of(value.raw) << (To - From))};
    } else {
        return {(value + Q<From>{std::int64_t{1} << (From - To - 1)}).raw >> (From - To)};
    }
}
template <int To, class Raw>
constexpr Q<To> to(FixedPoint<Raw> value) {
    return to<To>(Q<FixedPoint<Raw>::fraction_bits>{value.raw()});
}

/// The value in a coarser format, with halves away from zero, so that mirrored motion stays mirrored.
template <int To, int From, class Raw>
constexpr Q<To> to_mirrored(Q<From, Raw> value) {
    return to<To>(value + Q<From>{std::int64_t{value.raw} >> 63});
}

/// The value in the format that its `Fixed` or `Wide` has anyway.
template <class Raw>
constexpr Q<FixedPoint<Raw>::fraction_bits> exact(FixedPoint<Raw> value) {
    return {value.raw()};
}

/// The nearest `Fixed`, saturated.
template <int Bits, class Raw>
constexpr Fixed to_fixed(Q<Bits, Raw> value) {
    if constexpr (Bits > Fixed::fraction_bits) {
        return to_fixed(to_mirrored<Fixed::fraction_bits>(value));
    } else {
        return Fixed::from_raw(detail::saturate32(to<Fixed::fraction_bits>(value).raw));
    }
}
template <int Bits, class Raw>
constexpr Wide to_wide(Q<Bits, Raw> value) {
    return Wide::from_raw(to<Wide::fraction_bits>(value).raw);
}

/// The value in 32 bits, saturated; or wrapped, which is what the lanes do.
template <int Bits>
constexpr Packed<Bits> pack(Q<Bits> value) {
    return {detail::saturate32(value.raw)};
}
template <int Bits>
constexpr Packed<Bits> wrap(Q<Bits> value) {
    return {static_cast<std::int32_t>(value.raw)};
}

/// The value with the lowest bit of its magnitude set, unless it is zero. Halves round up, which is biased
/// when a coefficient is exactly 0.5, as between equal masses: stacks would creep.
template <int Bits>
constexpr Q<Bits> unbiased(Q<Bits> value) {
    return {(value + Q<Bits>{value.raw >> 63}).raw | std::int64_t{value.raw != 0}};
}

template <int Bits>
constexpr Q<Bits> whole(std::int64_t number) {
    return to<Bits>(Q<0>{number});
}

/// a b with a two-word product, saturated.
template <int To, int BitsA, int BitsB, class A, class B>
constexpr Q<To> long_product(Q<BitsA, A> a, Q<BitsB, B> b) {
    return {detail::mul_shift(a.raw, b.raw, BitsA + BitsB - To)};
}

/// a / b with a two-word dividend: rounded, saturated, and defined for every b.
template <int To, int BitsA, int BitsB, class A, class B>
constexpr Q<To> quotient(Q<BitsA, A> a, Q<BitsB, B> b) {
    return {detail::mul_div(a.raw, std::int64_t{1} << (To + BitsB - BitsA), b.raw)};
}

/// 1 / value, toward zero, for a value of at least 1. A smaller one counts as 1.
template <int To, int From>
constexpr Q<To> reciprocal(Q<From> value) {
    static_assert(To + From < 63);
    return {(std::int64_t{1} << (To + From)) / max(value, whole<From>(1)).raw};
}

/// The value times 2^exponent, rounded down.
template <int Bits, class Raw>
constexpr Q<Bits> scaled(Q<Bits, Raw> value, int exponent) {
    return {exponent >= 0 ? static_cast<std::int64_t>(bits_of(value.raw) << exponent)
                          : std::int64_t{value.raw} >> -exponent};
}

/// Metres; metres or radians per second; a cosine or a share of a whole; 32-bit turns; radians.
using Length = Q<20>;
using Speed = Q<20>;
using Ratio = Q<30>;
using Turns = Q<32>;
using Radians = Q<28>;

inline constexpr Ratio whole_ratio = whole<30>(1);

/// The short way round from zero to an angle.
constexpr Turns turns_of(Angle angle) {
    return {static_cast<std::int32_t>(angle.raw())};
}
constexpr Angle angle_of(Turns turns) {
    return Angle::from_raw(static_cast<std::uint32_t>(turns.raw));
}
/// For at most half a turn.
constexpr Radians radians_of(Turns turns) {
    return to<28>(turns * to<28>(Q<60>{detail::radians_per_turn}));
}

}  // namespace instep::physics
