#include "base/checks.hpp"
#include "geometry/hull.hpp"

#include <algorithm>

namespace instep {
namespace {

/// Points along a straight side come this far out of line when they are rounded.
constexpr Fixed straight_side = Fixed::from_raw(2);

bool left_then_low(Vec2 one, Vec2 other) {
    return one.x != other.x ? one.x < other.x : one.y < other.y;
}

/// The strictly convex corners of sorted points, anticlockwise, by Andrew's monotone chain.
std::vector<Vec2> wrap_points(const std::vector<Vec2>& sorted) {
    std::vector<Vec2> corners;
    const auto add_half = [&](auto first, auto last) {
        const std::size_t base = corners.size();
        for (; first != last; ++first) {
            while (corners.size() >= base + 2 &&
                   cross(corners.back() - corners[corners.size() - 2], *first - corners.back()) <= 0) {
                corners.pop_back();
            }
            corners.push_back(*first);
        }
        corners.pop_back();
    };
    add_half(sorted.begin(), sorted.end());
    add_half(sorted.rbegin(), sorted.rend());
    return corners;
}

/// Whether all points between the first and the last lie along the line that joins those two.
bool in_one_line(std::span<const Vec2> points) {
    const Vec2 side = points.back() - points.front();
    const Wide most = Wide{length(side)} * straight_side;
    return std::ranges::all_of(points,
                               [&](Vec2 point) { return cross(point - points.front(), side) <= most; });
}

/// Drops the corners that are too near to the one before, or that bend the outline only by rounding.
std::vector<Vec2> simplify_corners(std::vector<Vec2> corners) {
    // The walk must begin at a real corner, which the point farthest from another one is.
    const Vec2 any = corners.front();
    const auto nearer = [&](Vec2 one, Vec2 other) {
        return length_squared(one - any) < length_squared(other - any);
    };
    std::rotate(corners.begin(), std::max_element(corners.begin(), corners.end(), nearer), corners.end());
    corners.push_back(corners.front());
    std::vector<Vec2> kept{corners.front()};
    for (std::size_t i = 1, last = 0; i + 1 < corners.size(); ++i) {
        if (min(distance(corners[i], kept.back()), distance(corners[i], kept.front())) >= limits::min_size &&
            !in_one_line(std::span(corners).subspan(last, i + 2 - last))) {
            kept.push_back(corners[i]);
            last = i;
        }
    }
    std::rotate(kept.begin(), std::min_element(kept.begin(), kept.end(), left_then_low), kept.end());
    return kept;
}

}  // namespace

Result<Polygon> convex_hull(std::span<const Vec2> points) {
    if (points.size() < 3) {
        return physics::refusal(
            {"hull is given ", std::to_string(points.size()), " points; it needs at least 3"});
    }
    std::vector<Vec2> sorted(points.begin(), points.end());
    std::ranges::sort(sorted, left_then_low);
    const auto [lowest, highest] = std::ranges::minmax(sorted, {}, &Vec2::y);
    const Status sized = physics::first_failure(
        {physics::check_range("width of the points", Wide{sorted.back().x} - sorted.front().x, 0,
                              2 * limits::max_shape_reach),
         physics::check_range("height of the points", Wide{highest.y} - lowest.y, 0,
                              2 * limits::max_shape_reach)});
    if (!sized) {
        return sized.error();
    }
    Polygon polygon{simplify_corners(wrap_points(sorted)), 0};
    if (polygon.corners.size() < 3) {
        return Error{"points lie on a line; a hull needs an area"};
    }
    const Result<physics::Hull> usable = physics::make_hull(polygon);
    if (!usable) {
        return usable.error();
    }
    return polygon;
}

}  // namespace instep
