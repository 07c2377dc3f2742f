#include "query/ray.hpp"

#include <algorithm>

namespace instep::physics {
namespace {

/// Never zero. Over the longest ray that bends it by under 0.4 mm, well within the slack of a search.
std::int64_t axis_speed(std::int32_t cosine) {
    return std::max<std::int64_t>(to<28>(abs(Ratio{cosine})).raw, 1);
}

void keep_first(std::optional<Gap>& first, const Gap& entry) {
    // Of two faces at a corner, the one that the ray meets more squarely.
    if (!first || entry.distance < first->distance ||
        (entry.distance == first->distance && entry.normal.x < first->normal.x)) {
        first = entry;
    }
}

}  // namespace

Ray::Ray(Point start, Vector<16> displacement) : start_(start) {
    // The larger part gets 50 bits, so that a short ray is measured as finely as a long one.
    const int exponent =
        std::countl_zero(detail::magnitude(displacement.x.raw) | detail::magnitude(displacement.y.raw)) - 14;
    const Vector<32> full{{scaled(displacement.x, exponent).raw}, {scaled(displacement.y, exponent).raw}};
    const Q<32> size = exact(instep::length(WideVec2{to_wide(full.x), to_wide(full.y)}));
    const Vector<48> direction{quotient<48>(full.x, size), quotient<48>(full.y, size)};
    length_ = to<20>(scaled(size, 16 - exponent));
    coarse_ = to<24>(direction);
    fine_ = direction - to<48>(coarse_);
    rotation_ = {wrap(to<30>(direction.x)).raw, wrap(to<30>(direction.y)).raw};
}

std::optional<Gap> ray_entry(const RoundedPolygon& polygon, Point center) {
    std::optional<Gap> first;
    const Length radius = polygon.radius;
    for (std::size_t face = 0; face < polygon.face_count(); ++face) {
        const Direction normal = polygon.normals[face];
        const Point shift = center + toward(normal, radius);
        const Point upper = polygon.vertices[face] + shift;
        const Point lower = polygon.vertices[polygon.next(face)] + shift;
        const Length fall = upper.y - lower.y;
        if (min(min(upper.y, -lower.y) + ray_thickness, fall - ray_thickness) >= Length{}) {
            const Length above = min(max(upper.y, Length{}), fall);
            keep_first(
                first,
                {upper.x + Length{detail::mul_div((lower.x - upper.x).raw, above.raw, fall.raw)}, normal});
        }
    }
    for (std::size_t i = 0; radius.raw > 0 && i < polygon.count; ++i) {
        const Point corner = polygon.vertices[i] + center;
        if (abs(corner.y) > radius + ray_thickness || (first && corner.x - radius >= first->distance)) {
            continue;
        }
        const Length side = bound(corner.y, radius);
        const Length half_chord{static_cast<std::int64_t>(detail::round_sqrt(
            detail::multiply(bits_of((radius - side).raw), bits_of((radius + side).raw))))};
        if (!first || corner.x - half_chord < first->distance) {
            first = {corner.x - half_chord, {quotient<30>(-half_chord, radius), quotient<30>(-side, radius)}};
        }
    }
    return first;
}

RayMetric::Axis::Axis(Length start, Length half, bool backward, std::int64_t other_speed)
    : scale(backward ? -other_speed : other_speed),
      head(to<16>(start).raw * scale + to<16>(half + search_margin).raw * other_speed),
      tail(to<16>(start).raw * scale - to<16>(half + search_margin).raw * other_speed) {}

RayMetric::RayMetric(const Ray& ray, Point half)
    : x_(ray.start().x, half.x, ray.rotation().cos_raw < 0, axis_speed(ray.rotation().sin_raw)),
      y_(ray.start().y, half.y, ray.rotation().sin_raw < 0, axis_speed(ray.rotation().cos_raw)),
      fast_(to<25>(Q<28>{std::max(axis_speed(ray.rotation().cos_raw), axis_speed(ray.rotation().sin_raw))}) +
            Q<25>{1}),
      slow_(std::min(axis_speed(ray.rotation().cos_raw), axis_speed(ray.rotation().sin_raw))) {
    shorten(ray.length());
    const Point start = ray.start();
    const Point end = start + ray.translation(ray.length());
    const Point reach = half + Point{search_margin * 2, search_margin * 2};
    bounds_ = Aabb::between(Point{min(start.x, end.x), min(start.y, end.y)} - reach,
                            Point{max(start.x, end.x), max(start.y, end.y)} + reach);
}

}  // namespace instep::physics
