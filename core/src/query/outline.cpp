#include "query/outline.hpp"

#include <optional>
#include <span>

namespace instep::physics::query {
namespace {

Length project(Direction direction, Point point) {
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

Gap gap_to_corner(const Outline& outline, Point point) {
    std::size_t best = 0;
    detail::TwoWords least = squared_length(point - outline.vertices[0]);
    for (std::size_t i = 1; i < outline.count; ++i) {
        if (const detail::TwoWords square = squared_length(point - outline.vertices[i]); square < least) {
            best = i;
            least = square;
        }
    }
    const bool on_it = least == detail::TwoWords{} && outline.count > 1;
    return {Length{static_cast<std::int64_t>(detail::round_sqrt(least))} - outline.radius,
            on_it ? outline.normals[best] : polar(point - outline.vertices[best]).direction};
}

/// The part of an outline's core that lies farthest along a normal, measured along the normal's left.
struct Front {
    Length height;
    Length low;
    Length high;
};

Front front_of(const Outline& outline, Direction normal) {
    const Point tip = outline.vertices[outline.support(normal)];
    const Length across = along(left_of(normal), tip);
    Front front{along(normal, tip), across, across};
    for (const Point& vertex : std::span(outline.vertices).first(outline.count)) {
        if (along(normal, vertex) >= front.height - touch_tolerance / 2) {
            front.low = min(front.low, along(left_of(normal), vertex));
            front.high = max(front.high, along(left_of(normal), vertex));
        }
    }
    return front;
}

}  // namespace

std::size_t Outline::support(Direction direction) const {
    std::size_t best = 0;
    for (std::size_t i = 1; i < count; ++i) {
        best = dot(direction, vertices[i]) > dot(direction, vertices[best]) ? i : best;
    }
    return best;
}

Outline difference(const Outline& b, const Outline& a) {
    Outline sum;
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

Gap gap_to(const Outline& outline, Point point) {
    // The face that the point is highest above; and the same among those that it lies squarely over.
    std::optional<Gap> highest;
    std::optional<Gap> over;
    for (std::size_t face = 0; face < outline.face_count(); ++face) {
        const Direction normal = outline.normals[face];
        const Point from_start = point - outline.vertices[face];
        const Length height = project(normal, from_start);
        if (!highest || height > highest->distance) {
            highest = {height, normal};
        }
        if ((!over || height > over->distance) && project(left_of(normal), from_start) >= Length{} &&
            project(left_of(normal), point - outline.vertices[outline.next(face)]) <= Length{}) {
            over = {height, normal};
        }
    }
    if (highest && highest->distance < -touch_tolerance) {
        return {highest->distance - outline.radius, highest->normal};
    }
    if (over && over->distance >= min(highest->distance, Length{}) - touch_tolerance) {
        return {over->distance - outline.radius, over->normal};
    }
    return gap_to_corner(outline, point);
}

Point facing_point(const Outline& b, const Outline& a, Point offset, Direction normal) {
    const Front own = front_of(b, normal);
    const Front other = front_of(a, -normal);
    const Length shift = project(left_of(normal), offset);
    const Length middle = (max(own.low, shift - other.high) + min(own.high, shift - other.low)) / 2;
    return toward(normal, own.height + b.radius) +
           toward(left_of(normal), min(max(middle, own.low), own.high));
}

Point leading_point(const Outline& a, Direction normal) {
    const Front front = front_of(a, -normal);
    return -toward(normal, front.height + a.radius) - toward(left_of(normal), (front.low + front.high) / 2);
}

}  // namespace instep::physics::query
