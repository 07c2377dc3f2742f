#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <instep/core/fixed.hpp>

#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <string>

namespace instep {

struct Vec2;

/// A vector of `Wide` parts, for forces, impulses and momentum. `Vec2` converts to it.
struct WideVec2 {
    Wide x;
    Wide y;

    /// The nearest `Vec2`, each part saturated.
    [[nodiscard]] constexpr Vec2 to_vec2() const;

    friend constexpr bool operator==(const WideVec2&, const WideVec2&) = default;

    static void fields(auto& self, auto& f) {
        f("x", self.x);
        f("y", self.y);
    }
};

/// A point or a direction. x points right and y up. Each part rounds and saturates as `Fixed` does.
struct Vec2 {
    Fixed x;
    Fixed y;

    constexpr operator WideVec2() const { return {x, y}; }

    friend constexpr bool operator==(const Vec2&, const Vec2&) = default;

    static void fields(auto& self, auto& f) {
        f("x", self.x);
        f("y", self.y);
    }
};

constexpr Vec2 WideVec2::to_vec2() const {
    return {x.to_fixed(), y.to_fixed()};
}

namespace detail {

template <class T>
concept Vector = std::same_as<T, Vec2> || std::same_as<T, WideVec2>;

template <class T>
concept Scalar = Number<T> || std::same_as<T, Fixed> || std::same_as<T, Wide>;

constexpr Vec2 make_vector(Fixed x, Fixed y) {
    return {x, y};
}

constexpr WideVec2 make_vector(Wide x, Wide y) {
    return {x, y};
}

/// The exact product.
constexpr Wide product(Fixed a, Fixed b) {
    return Wide::from_raw(std::int64_t{a.raw()} * b.raw());
}

}  // namespace detail

// Arithmetic gives a WideVec2 if either operand is wide, and a Vec2 otherwise.
template <detail::Vector A, detail::Vector B>
constexpr auto operator+(A a, B b) {
    return detail::make_vector(a.x + b.x, a.y + b.y);
}
template <detail::Vector A, detail::Vector B>
constexpr auto operator-(A a, B b) {
    return detail::make_vector(a.x - b.x, a.y - b.y);
}
template <detail::Vector V>
constexpr V operator-(V v) {
    return {-v.x, -v.y};
}
template <detail::Vector V, detail::Scalar S>
constexpr auto operator*(V v, S factor) {
    return detail::make_vector(v.x * factor, v.y * factor);
}
template <detail::Scalar S, detail::Vector V>
constexpr auto operator*(S factor, V v) {
    return v * factor;
}
template <detail::Vector V, detail::Scalar S>
constexpr auto operator/(V v, S divisor) {
    return detail::make_vector(v.x / divisor, v.y / divisor);
}
/// These are here to say what is wrong.
template <detail::Vector V, std::floating_point T>
constexpr V operator*(V v, T /*factor*/) {
    static_assert(sizeof(T) == 0, "instep: floating point differs between machines; write 0.5_fx, not 0.5");
    return v;
}
template <std::floating_point T, detail::Vector V>
constexpr V operator*(T factor, V v) {
    return v * factor;
}
template <detail::Vector V, std::floating_point T>
constexpr V operator/(V v, T divisor) {
    return v * divisor;
}
template <detail::Vector V, std::floating_point T>
constexpr V& operator*=(V& v, T factor) {
    return v = v * factor;
}
template <detail::Vector V, std::floating_point T>
constexpr V& operator/=(V& v, T divisor) {
    return v = v * divisor;
}
template <detail::Vector V>
constexpr V& operator+=(V& v, std::type_identity_t<V> other) {
    return v = v + other;
}
template <detail::Vector V>
constexpr V& operator-=(V& v, std::type_identity_t<V> other) {
    return v = v - other;
}
template <detail::Vector V, detail::Scalar S>
constexpr V& operator*=(V& v, S factor) {
    return v = v * factor;
}
template <detail::Vector V, detail::Scalar S>
constexpr V& operator/=(V& v, S divisor) {
    return v = v / divisor;
}

/// a.x b.x + a.y b.y, exactly. It saturates only if all four parts are `Fixed::min()`.
constexpr Wide dot(Vec2 a, Vec2 b) {
    return detail::product(a.x, b.x) + detail::product(a.y, b.y);
}

/// a.x b.y - a.y b.x, exactly: positive if b is anticlockwise of a.
constexpr Wide cross(Vec2 a, Vec2 b) {
    return detail::product(a.x, b.y) - detail::product(a.y, b.x);
}

/// v turned a quarter turn anticlockwise.
constexpr Vec2 perpendicular(Vec2 v) {
    return {-v.y, v.x};
}

/// dot(v, v).
constexpr Wide length_squared(Vec2 v) {
    return dot(v, v);
}

/// The correctly rounded length, saturated.
constexpr Fixed length(Vec2 v) {
    const std::uint64_t root = detail::round_sqrt(static_cast<std::uint64_t>(length_squared(v).raw()));
    return Fixed::from_raw(detail::saturate32(static_cast<std::int64_t>(root)));
}
template <std::same_as<WideVec2> V>
constexpr Wide length(V v) {
    const std::uint64_t x = detail::magnitude(v.x.raw());
    const std::uint64_t y = detail::magnitude(v.y.raw());
    const std::uint64_t root = detail::round_sqrt(detail::multiply(x, x) + detail::multiply(y, y));
    return Wide::from_raw(detail::with_sign(root, false));
}

/// The correctly rounded distance between two points, saturated.
constexpr Fixed distance(Vec2 a, Vec2 b) {
    return length(a - b);
}

/// The point a + (b - a) t.
constexpr Vec2 lerp(Vec2 a, Vec2 b, Fixed t) {
    return {lerp(a.x, b.x, t), lerp(a.y, b.y, t)};
}

/// The unit vector along v, each part within one raw unit however short v is. Zero gives zero.
Vec2 normalize(Vec2 v);

/// v, shortened to `limit` if it is longer. A negative limit counts as 0.
Vec2 clamp_length(Vec2 v, Fixed limit);

/// The turn from a to b, in radians within ±π, anticlockwise positive. It is 0 if either is zero.
Fixed angle_between(Vec2 a, Vec2 b);

/// Such as "(1.5, -2)".
template <detail::Vector V>
std::string to_string(V v) {
    return std::string("(").append(to_string(v.x)).append(", ").append(to_string(v.y)).append(")");
}

/// Prints `to_string(v)`.
template <class Traits, detail::Vector V>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, V v) {
    return out << to_string(v).c_str();
}

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
