#include "query/rounded_polygon.hpp"

#include "base/inline.hpp"

#include <algorithm>
#include <optional>
#include <span>

namespace instep::physics {
namespace {

INSTEP_INLINE Length project(Direction direction, Point point) {
    return max(abs(point.x), abs(point.y)) < whole<20>(4096) ? along(direction, point)
                                                             : along_far(direction, point);
}

/// Whether one normal comes no later than another, when both are within half a turn anticlockwise of `last`.
bool comes_first(Direction one, Direction other, Direction last) {
    return dot(one, other).raw > 0 ? cross(one, other).raw >= 0 : dot(last, one) >= dot(last, other);
}

detail::TwoWords squared_length(Point offset) {
    const std::uint64_t x = detail::magnitude(offset.x.raw);
    const std::uint64_t y = detail::magnitude(offset.y.raw);
    return detail::multiply(x, x) + detail::multiply(y, y);
}

Gap gap_to_corner(const RoundedPolygon& polygon, Point point) {
    std::size_t best = 0;
    detail::TwoWords least = squared_length(point - polygon.vertices[0]);
    for (std::size_t i = 1; i < polygon.count; ++i) {
        if (const detail::TwoWords square = squared_length(point - polygon.vertices[i]); square < least) {
            best = i;
            least = square;
        }
    }
    const bool on_it = least == detail::TwoWords{} && polygon.count > 1;
    return {Length{static_cast<std::int64_t>(detail::round_sqrt(least))} - polygon.radius,
            on_it ? polygon.normals[best] : polar(point - polygon.vertices[best]).direction};
}

/// The part of a polygon's core that lies farthest along a normal, measured along the normal's left.
struct SupportFeature {
    Length height;
    Length low;
    Length high;
};

SupportFeature support_feature(const RoundedPolygon& polygon, Direction normal) {
    const Point tip = polygon.vertices[polygon.support(normal)];
    const Length across = along(left_perp(normal), tip);
    SupportFeature front{along(normal, tip), across, across};
    for (const Point& vertex : std::span(polygon.vertices).first(polygon.count)) {
        if (along(normal, vertex) >= front.height - touch_tolerance / 2) {
            front.low = min(front.low, along(left_perp(normal), vertex));
            front.high = max(front.high, along(left_perp(normal), vertex));
        }
    }
    return front;
}

}  // namespace

std::size_t RoundedPolygon::support(Direction direction) const {
    std::size_t best = 0;
    Q<50> farthest = dot(direction, vertices[0]);
    for (std::size_t i = 1; i < count; ++i) {
        const Q<50> height = dot(direction, vertices[i]);
        best = height > farthest ? i : best;
        farthest = max(farthest, height);
    }
    return best;
}

RoundedPolygon minkowski_difference(const RoundedPolygon& b, const RoundedPolygon& a) {
    RoundedPolygon sum;
    sum.radius = a.radius + b.radius;
    sum.vertices[0] = b.vertices[0] - a.vertices[0];
    sum.count = std::max<std::size_t>(a.face_count() + b.face_count(), 1);
    // The faces of B and of A turned half round, merged by the angle of their normals.
    Direction last = b.count > 1 ? b.normals[0] : Direction{whole_ratio, {}};
    std::size_t at_b = 0;
    std::size_t at_a = a.support(-last);
    std::size_t left_b = b.face_count();
    std::size_t left_a = a.face_count();
    for (std::size_t i = 0; left_a + left_b > 0; ++i) {
        sum.vertices[i] = b.vertices[at_b] - a.vertices[at_a];
        if (left_a == 0 || (left_b > 0 && comes_first(b.normals[at_b], -a.normals[at_a], last))) {
            last = b.normals[at_b];
            at_b = b.next(at_b);
            --left_b;
        } else {
            last = -a.normals[at_a];
            at_a = a.next(at_a);
            --left_a;
        }
        sum.normals[i] = last;
    }
    return sum;
}

Gap gap_to(const RoundedPolygon& polygon, Point point) {
    // The face that the point is highest above; and the same among those that it lies squarely over.
    std::optional<Gap> highest;
    std::optional<Gap> over;
    for (std::size_t face = 0; face < polygon.face_count(); ++face) {
        const Direction normal = polygon.normals[face];
        const Point from_start = point - polygon.vertices[face];
        const Length height = project(normal, from_start);
        if (!highest || height > highest->distance) {
            highest = {height, normal};
        }
        if ((!over || height > over->distance) && project(left_perp(normal), from_start) >= Length{} &&
            project(left_perp(normal), point - polygon.vertices[polygon.next(face)]) <= Length{}) {
            over = {height, normal};
        }
    }
    if (highest && highest->distance < -touch_tolerance) {
        return {highest->distance - polygon.radius, highest->normal};
    }
    if (over && over->distance >= min(highest->distance, Length{}) - touch_tolerance) {
        return {over->distance - polygon.radius, over->normal};
    }
    return gap_to_corner(polygon, point);
}

Point witness_point(const RoundedPolygon& b, const RoundedPolygon& a, Point offset, Direction normal) {
    const SupportFeature own = support_feature(b, normal);
    const SupportFeature other = support_feature(a, -normal);
    const Length shift = project(left_perp(normal), offset);
    const Length center = (max(own.low, shift - other.high) + min(own.high, shift - other.low)) / 2;
    return toward(normal, own.height + b.radius) +
           toward(left_perp(normal), min(max(center, own.low), own.high));
}

Point support_point(const RoundedPolygon& a, Direction normal) {
    const SupportFeature front = support_feature(a, -normal);
    return -toward(normal, front.height + a.radius) - toward(left_perp(normal), (front.low + front.high) / 2);
}

}  // namespace instep::physics
