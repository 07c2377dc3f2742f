#pragma once

#include "arithmetic/formats.hpp"

#include <bit>

namespace instep::physics {

template <int Bits, class Raw = std::int64_t>
struct Vector {
    Q<Bits, Raw> x;
    Q<Bits, Raw> y;

    constexpr operator Vector<Bits>() const requires(sizeof(Raw) < sizeof(std::int64_t)) { return {x, y}; }

    static void fields(auto& self, auto& f) {
        f("x", self.x);
        f("y", self.y);
    }
};

template <int Bits>
using PackedVector = Vector<Bits, std::int32_t>;

/// A place or an offset, m. Multiplied by a direction, it must be shorter than 8192 m.
using Point = Vector<20>;
/// A unit vector.
using Direction = Vector<30>;

template <int Bits, class A, class B>
constexpr Vector<Bits> operator+(Vector<Bits, A> a, Vector<Bits, B> b) {
    return {a.x + b.x, a.y + b.y};
}
template <int Bits, class A, class B>
constexpr Vector<Bits> operator-(Vector<Bits, A> a, Vector<Bits, B> b) {
    return {a.x - b.x, a.y - b.y};
}
template <int Bits, class A>
constexpr Vector<Bits> operator-(Vector<Bits, A> a) {
    return {-a.x, -a.y};
}
template <int BitsA, int BitsB, class A, class B>
constexpr Vector<BitsA + BitsB> operator*(Vector<BitsA, A> a, Q<BitsB, B> factor) {
    return {a.x * factor, a.y * factor};
}
template <int Bits, class A, class B>
constexpr bool operator==(Vector<Bits, A> a, Vector<Bits, B> b) {
    return a.x == b.x && a.y == b.y;
}
template <int BitsA, int BitsB, class A, class B>
constexpr Q<BitsA + BitsB> dot(Vector<BitsA, A> a, Vector<BitsB, B> b) {
    return a.x * b.x + a.y * b.y;
}
template <int BitsA, int BitsB, class A, class B>
constexpr Q<BitsA + BitsB> cross(Vector<BitsA, A> a, Vector<BitsB, B> b) {
    return a.x * b.y - a.y * b.x;
}
/// The vector turned a quarter anticlockwise.
template <int Bits, class A>
constexpr Vector<Bits> left_perp(Vector<Bits, A> v) {
    return {-v.y, v.x};
}

template <int To, int From, class Raw>
constexpr Vector<To> to(Vector<From, Raw> v) {
    return {to<To>(v.x), to<To>(v.y)};
}
template <int To, detail::Vector V>
constexpr Vector<To> to(V v) {
    return {to<To>(v.x), to<To>(v.y)};
}
constexpr Vector<16> exact(Vec2 v) {
    return to<16>(v);
}
template <int Bits, class Raw>
constexpr Vec2 to_vec2(Vector<Bits, Raw> v) {
    return {to_fixed(v.x), to_fixed(v.y)};
}
template <int Bits>
constexpr PackedVector<Bits> pack(Vector<Bits> v) {
    return {pack(v.x), pack(v.y)};
}
template <int Bits>
constexpr PackedVector<Bits> wrap(Vector<Bits> v) {
    return {wrap(v.x), wrap(v.y)};
}
template <int Bits, class Raw>
constexpr Vector<Bits> bound(Vector<Bits, Raw> v, Q<Bits> limit) {
    return {bound(v.x, limit), bound(v.y, limit)};
}

/// The nearest `Vec2` to a place in the world. Halves go up, so that moving a scene moves its results.
template <int Bits>
constexpr Vec2 to_position(Vector<Bits> v) {
    return to_vec2(to<16>(v));
}

/// How far a point lies along a direction.
template <class A, class B>
constexpr Length along(Vector<30, A> direction, Vector<20, B> point) {
    return to<20>(dot(direction, point));
}
/// The same for a point at any distance.
constexpr Length along_far(Direction direction, Point point) {
    return long_product<20>(direction.x, point.x) + long_product<20>(direction.y, point.y);
}
/// The point at a distance in a direction.
template <class A, class B>
constexpr Point toward(Vector<30, A> direction, Q<20, B> distance) {
    return to<20>(direction * distance);
}

constexpr Direction axis_of(Rotation r) {
    return {{r.cos_raw}, {r.sin_raw}};
}
/// A vector turned by a rotation, or turned back, in the format `To`. Any `Vec2` fits, as `exact` gives it.
template <int To, int Bits, class Raw>
constexpr Vector<To> rotated(Rotation r, Vector<Bits, Raw> v) {
    const Direction axis = axis_of(r);
    return {to<To>(axis.x * v.x - axis.y * v.y), to<To>(axis.y * v.x + axis.x * v.y)};
}
template <int To, int Bits, class Raw>
constexpr Vector<To> unrotated(Rotation r, Vector<Bits, Raw> v) {
    return {to<To>(dot(axis_of(r), v)), to<To>(cross(axis_of(r), v))};
}
/// The turn from one rotation to another.
constexpr Rotation relative_rotation(Rotation from, Rotation onto) {
    const PackedVector<30> axis = wrap(unrotated<30>(from, axis_of(onto)));
    return {axis.x.raw, axis.y.raw};
}

/// A bound on the length that is at most 12% too large.
template <int Bits, class Raw>
constexpr Q<Bits> rough_length(Vector<Bits, Raw> v) {
    return max(abs(v.x), abs(v.y)) + scaled(min(abs(v.x), abs(v.y)) + Q<Bits>{1}, -1);
}

/// A vector as a length and a direction, each good to 30 bits. That of zero points up.
template <int Bits>
struct Polar {
    Q<Bits> length;
    Direction direction;
};

template <int Bits>
constexpr Polar<Bits> polar(Vector<Bits> v) {
    const std::uint64_t size = detail::magnitude(v.x.raw) | detail::magnitude(v.y.raw);
    if (size == 0) {
        return {{}, {{}, whole_ratio}};
    }
    // The larger part gets 31 bits, so that the sum of squares fills a word.
    const int exponent = std::countl_zero(size) - 33;
    const Vector<Bits> full{scaled(v.x, exponent), scaled(v.y, exponent)};
    const std::int64_t root = detail::isqrt(bits_of(dot(full, full).raw));
    return {scaled(Q<Bits>{root}, -exponent),
            {Ratio{scaled(full.x, 30).raw} / root, Ratio{scaled(full.y, 30).raw} / root}};
}

}  // namespace instep::physics
