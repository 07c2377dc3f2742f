#pragma once

#include "arithmetic/vector.hpp"

#include <instep/core/geometry.hpp>

#include <algorithm>
#include <limits>

namespace instep::physics {

/// An axis-aligned bounding box in raw `Fixed` units, edges included. The default is empty, and overlaps
/// nothing.
struct Aabb {
    /// Real boxes stop one short of the ends of the range, which are kept for the empty one.
    static constexpr std::int32_t edge_limit = std::numeric_limits<std::int32_t>::max() - 1;

    std::int32_t left = edge_limit + 1;
    std::int32_t bottom = edge_limit + 1;
    std::int32_t right = -edge_limit - 1;
    std::int32_t top = -edge_limit - 1;

    friend constexpr bool operator==(const Aabb&, const Aabb&) = default;

    /// The smallest box from one corner to the other.
    static constexpr Aabb between(Point lower, Point upper) {
        constexpr Length half_unit = to<20>(Q<17>{1});
        const auto clamped = [](Length edge) { return wrap(bound(to<16>(edge), Q<16>{edge_limit})).raw; };
        return {clamped(lower.x - half_unit), clamped(lower.y - half_unit), clamped(upper.x + half_unit),
                clamped(upper.y + half_unit)};
    }

    [[nodiscard]] constexpr Point lower() const { return to<20>(Vector<16>{{left}, {bottom}}); }
    [[nodiscard]] constexpr Point upper() const { return to<20>(Vector<16>{{right}, {top}}); }
    [[nodiscard]] constexpr Bounds bounds() const { return {to_vec2(lower()), to_vec2(upper())}; }

    [[nodiscard]] constexpr Q<16> half_perimeter() const {
        return {std::int64_t{right} - left + top - bottom};
    }

    [[nodiscard]] constexpr bool overlaps(const Aabb& other) const {
        // Either side of each test is as likely as the other, so one branch beats four.
        return ((std::min(right, other.right) - std::int64_t{std::max(left, other.left)}) |
                (std::min(top, other.top) - std::int64_t{std::max(bottom, other.bottom)})) >= 0;
    }

    [[nodiscard]] constexpr bool contains(const Aabb& other) const {
        return left <= other.left && bottom <= other.bottom && other.right <= right && other.top <= top;
    }

    [[nodiscard]] constexpr Aabb merged(const Aabb& other) const {
        return {std::min(left, other.left), std::min(bottom, other.bottom), std::max(right, other.right),
                std::max(top, other.top)};
    }

    /// Grown by a margin on every side.
    [[nodiscard]] constexpr Aabb grown(Length margin) const {
        return between(lower() - Point{margin, margin}, upper() + Point{margin, margin});
    }

    /// Grown by a margin and stretched along a displacement. It is for what moves, which stays well within
    /// the range.
    [[nodiscard]] constexpr Aabb swept(Length margin, Point displacement) const {
        constexpr Q<16> zero{};
        const Q<16> skin = to<16>(margin) + Q<16>{1};
        const Vector<16> along = to<16>(displacement);
        return {wrap(Q<16>{left} + min(along.x, zero) - skin).raw,
                wrap(Q<16>{bottom} + min(along.y, zero) - skin).raw,
                wrap(Q<16>{right} + max(along.x, zero) + skin).raw,
                wrap(Q<16>{top} + max(along.y, zero) + skin).raw};
    }
};

/// The box of a turned rectangle with a skin, given its centre and its half sizes.
constexpr Aabb aabb_around(Point center, Rotation rotation, Vec2 half, Fixed skin) {
    const Direction axis{abs(axis_of(rotation).x), abs(axis_of(rotation).y)};
    const Vector<16> at = to<16>(center);
    const Q<16> border = exact(skin) + Q<16>{1};
    const Vector<16> reach{to<16>(dot(axis, exact(half))) + border,
                           to<16>(dot(axis, exact({half.y, half.x}))) + border};
    const auto clamped = [](Q<16> edge) { return wrap(bound(edge, Q<16>{Aabb::edge_limit})).raw; };
    return {clamped(at.x - reach.x), clamped(at.y - reach.y), clamped(at.x + reach.x),
            clamped(at.y + reach.y)};
}

}  // namespace instep::physics
