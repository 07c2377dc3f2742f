#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <instep/core/fixed.hpp>
#include <instep/core/vec2.hpp>

#include <cstdint>

namespace instep {

namespace detail {

/// 2^64 / 2π and 2π 2^60.
inline constexpr std::int64_t turns_per_radian = 0x28be60db9391054a;
inline constexpr std::int64_t radians_per_turn = 0x6487ed5110b4611a;

}  // namespace detail

/// A direction, anticlockwise from +x, in units of 2^-32 turns. Sums wrap exactly, so spinning never drifts.
class Angle {
public:
    /// Zero.
    constexpr Angle() = default;

    /// `raw` / 2^32 of a turn.
    static constexpr Angle from_raw(std::uint32_t raw) {
        Angle result;
        result.raw_ = raw;
        return result;
    }

    /// The nearest angle to any number of radians, degrees or turns.
    static constexpr Angle from_radians(Fixed radians) {
        return wrapped(detail::mul_shift(radians.raw(), detail::turns_per_radian, 48));
    }
    static constexpr Angle from_degrees(Fixed degrees) { return wrapped((Wide{degrees} / 360).raw()); }
    static constexpr Angle from_turns(Fixed turns) { return wrapped(Wide{turns}.raw()); }

    /// The direction of a vector, within one raw unit. That of zero is 0.
    static Angle of(Vec2 direction);

    /// The share of a turn, times 2^32.
    [[nodiscard]] constexpr std::uint32_t raw() const { return raw_; }

    /// In radians, within ±π. A half turn is +π.
    [[nodiscard]] constexpr Fixed radians() const {
        return Fixed::from_raw(
            static_cast<std::int32_t>(detail::mul_shift(centred(), detail::radians_per_turn, 76)));
    }

    /// In degrees, within ±180. A half turn is +180.
    [[nodiscard]] constexpr Fixed degrees() const { return Wide::from_raw(centred() * 360).to_fixed(); }

    friend constexpr bool operator==(const Angle&, const Angle&) = default;
    friend constexpr Angle operator+(Angle a, Angle b) { return from_raw(a.raw_ + b.raw_); }
    friend constexpr Angle operator-(Angle a, Angle b) { return from_raw(a.raw_ - b.raw_); }
    constexpr Angle operator-() const { return from_raw(0 - raw_); }
    constexpr Angle& operator+=(Angle other) { return *this = *this + other; }
    constexpr Angle& operator-=(Angle other) { return *this = *this - other; }

    friend constexpr Angle lerp(Angle a, Angle b, Fixed t);

    static void fields(auto& self, auto& f) { f("raw", self.raw_); }

private:
    static constexpr Angle wrapped(std::int64_t raw) { return from_raw(static_cast<std::uint32_t>(raw)); }

    // In (-2^31, 2^31].
    [[nodiscard]] constexpr std::int64_t centred() const {
        return -std::int64_t{static_cast<std::int32_t>(0 - raw_)};
    }

    std::uint32_t raw_ = 0;
};

/// The angle a share t of the way from a to b, the short way round.
constexpr Angle lerp(Angle a, Angle b, Fixed t) {
    return a + Angle::wrapped(detail::mul_shift((b - a).centred(), t.raw(), Fixed::fraction_bits));
}

/// The cosine and sine of an angle in Q2.30, fine enough to turn the longest vector. The default is no turn.
struct Rotation {
    /// The number of bits after the point.
    static constexpr int fraction_bits = 30;

    std::int32_t cos_raw = std::int32_t{1} << fraction_bits;
    std::int32_t sin_raw = 0;

    /// Within one raw unit, exact at quarter turns, and mirrored for mirrored angles.
    static Rotation from(Angle angle);

    /// The angle that this turns by.
    [[nodiscard]] Angle angle() const {
        return Angle::of({Fixed::from_raw(cos_raw), Fixed::from_raw(sin_raw)});
    }

    /// The cosine and the sine, rounded to `Fixed`.
    [[nodiscard]] constexpr Fixed cos() const { return Wide::from_raw(std::int64_t{cos_raw} * 4).to_fixed(); }
    [[nodiscard]] constexpr Fixed sin() const { return Wide::from_raw(std::int64_t{sin_raw} * 4).to_fixed(); }

    /// The unit vector that +x is turned to.
    [[nodiscard]] constexpr Vec2 direction() const { return {cos(), sin()}; }

    friend constexpr bool operator==(const Rotation&, const Rotation&) = default;

    static void fields(auto& self, auto& f) {
        f("cos_raw", self.cos_raw);
        f("sin_raw", self.sin_raw);
    }
};

namespace detail {

/// A dot or cross product with a rotation's raw parts, brought back to the other operand's format.
constexpr Fixed drop_rotation_bits(Wide sum) {
    return Fixed::from_raw(saturate32(round_shift(sum.raw(), Rotation::fraction_bits)));
}

}  // namespace detail

/// v turned anticlockwise by r. Each part is rounded once, and saturates.
constexpr Vec2 rotate(Rotation r, Vec2 v) {
    const Vec2 swapped{Fixed::from_raw(r.sin_raw), Fixed::from_raw(r.cos_raw)};
    return {detail::drop_rotation_bits(cross(v, swapped)), detail::drop_rotation_bits(dot(v, swapped))};
}

/// v turned clockwise by r, which undoes `rotate`.
constexpr Vec2 unrotate(Rotation r, Vec2 v) {
    const Vec2 axis{Fixed::from_raw(r.cos_raw), Fixed::from_raw(r.sin_raw)};
    return {detail::drop_rotation_bits(dot(axis, v)), detail::drop_rotation_bits(cross(axis, v))};
}

/// The opposite turn.
constexpr Rotation inverse(Rotation r) {
    return {r.cos_raw, detail::saturate32(-std::int64_t{r.sin_raw})};
}

/// Both turns together. Rounding adds up over a long chain, so keep a running total as an `Angle`.
constexpr Rotation operator*(Rotation a, Rotation b) {
    const Vec2 axis = rotate(a, {Fixed::from_raw(b.cos_raw), Fixed::from_raw(b.sin_raw)});
    return {axis.x.raw(), axis.y.raw()};
}

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
