#include "geometry/hull.hpp"

#include "base/checks.hpp"

#include <algorithm>
#include <span>

namespace instep::physics {
namespace {

/// Rounding a turned shape may shave this much off a size that was given as exactly the least.
constexpr Fixed size_tolerance = Fixed::from_raw(3);

Status check_size(std::string_view name, Fixed size) {
    return size + size_tolerance < limits::min_size ? check_range(name, size, limits::min_size, Fixed::max())
                                                    : Status{};
}

Direction outward(Vec2 from, Vec2 onto) {
    return -left_perp(polar(exact(onto) - exact(from)).direction);
}

/// Builds the defining members of a hull from each kind of geometry.
class HullMaker {
public:
    HullMaker(Vec2 offset, Fixed angle)
        : offset_(offset), rotation_(Rotation::from(Angle::from_radians(angle))) {}

    Result<Hull> operator()(const Circle& circle) const {
        return from_points(Form::convex, std::array{Vec2{}}, circle.radius);
    }

    Result<Hull> operator()(const Box& box) const {
        const Status sized =
            first_failure({check_range("width", box.width, limits::min_size, 2 * limits::max_shape_reach),
                           check_range("height", box.height, limits::min_size, 2 * limits::max_shape_reach)});
        if (!sized) {
            return sized.error();
        }
        const Fixed x = box.width / 2;
        const Fixed y = box.height / 2;
        return from_points(Form::convex, std::array<Vec2, 4>{{{-x, -y}, {x, -y}, {x, y}, {-x, y}}},
                           box.radius);
    }

    Result<Hull> operator()(const Polygon& polygon) const {
        const std::size_t count = polygon.corners.size();
        if (count < 3 || count > Hull::capacity) {
            return refusal({"polygon has ", std::to_string(count), " corners; it must have 3 to ",
                            std::to_string(Hull::capacity)});
        }
        Result<Hull> hull = from_points(Form::convex, polygon.corners, polygon.radius);
        if (hull) {
            Q<32> winding{};
            for (std::size_t i = 0; i < count; ++i) {
                winding += cross(exact(hull->vertices[i]), exact(hull->vertices[hull->next(i)]));
            }
            if (winding.raw < 0) {
                std::ranges::reverse(std::span(hull->vertices).first(count));
            }
        }
        return hull;
    }

    Result<Hull> operator()(const Capsule& capsule) const {
        if (const Status sized = check_size("radius", capsule.radius); !sized) {
            return sized.error();
        }
        return from_points(Form::convex, std::array{capsule.a, capsule.b}, capsule.radius);
    }

    Result<Hull> operator()(const Segment& segment) const {
        return from_points(Form::convex, std::array{segment.a, segment.b}, 0);
    }

    Result<Hull> operator()(const ChainLink& link) const {
        // Faces run anticlockwise, so the one that looks left of a to b runs from b to a.
        return from_points(
            Form::link, std::array{link.b, link.a, link.after.value_or(link.b), link.before.value_or(link.a)},
            0);
    }

    Result<Hull> operator()(const Plane& plane) const {
        if (plane.normal == Vec2{}) {
            return Error{"normal is (0, 0); a plane needs a direction"};
        }
        // A normal that is already at full scale, as `geometry_of` gives it, must come back unchanged.
        const Polar<16> given = polar(exact(plane.normal));
        const bool full_scale = abs(Ratio{given.length.raw} - whole_ratio) <= Ratio{4};
        const Direction normal =
            full_scale ? Direction{{plane.normal.x.raw()}, {plane.normal.y.raw()}} : given.direction;
        const PackedVector<30> unit = pack(rotated<30>(rotation_, normal));
        Hull hull{.form = Form::plane, .origin = offset_};
        hull.vertices[0] = {Fixed::from_raw(unit.x.raw), Fixed::from_raw(unit.y.raw)};
        return hull;
    }

private:
    [[nodiscard]] Result<Hull> from_points(Form form, std::span<const Vec2> points, Fixed radius) const {
        Hull hull{.form = form,
                  .count = static_cast<std::uint8_t>(form == Form::link ? 2 : points.size()),
                  .radius = radius};
        std::array<Vector<16>, Hull::capacity> placed{};
        std::ranges::transform(points, placed.begin(),
                               [&](Vec2 point) { return rotated<16>(rotation_, exact(point)); });
        Vector<16> lower = placed[0];
        Vector<16> upper = placed[0];
        for (const Vector<16>& point : std::span(placed).first(hull.count)) {
            lower = {min(lower.x, point.x), min(lower.y, point.y)};
            upper = {max(upper.x, point.x), max(upper.y, point.y)};
        }
        const Vector<16> center{scaled(lower.x + upper.x, -1), scaled(lower.y + upper.y, -1)};
        const Vector<16> origin = center + exact(offset_);
        if (const Status status =
                check_range("offset", {to_wide(origin.x), to_wide(origin.y)}, limits::max_coordinate);
            !status) {
            return status.error();
        }
        hull.origin = to_vec2(origin);
        for (std::size_t i = 0; i < points.size(); ++i) {
            hull.vertices[i] = to_vec2(placed[i] - center);
        }
        return hull;
    }

    Vec2 offset_;
    Rotation rotation_;
};

Status complete_plane(Hull& hull) {
    const Direction normal{{hull.vertices[0].x.raw()}, {hull.vertices[0].y.raw()}};
    if (hull.count != 0 || hull.radius != 0 || abs(polar(normal).length - whole_ratio) > Ratio{16}) {
        return Error{"normal of a plane is not a unit vector"};
    }
    hull.normals[0] = pack(normal);
    return {};
}

/// Every corner must lie on or behind every face; corners in a row are allowed.
Status check_convex(const Hull& hull) {
    for (std::size_t face = 0; face < hull.count; ++face) {
        for (const Vec2 vertex : std::span(hull.vertices).first(hull.count)) {
            if (along(hull.normals[face], to<20>(vertex - hull.vertices[face])) > to<20>(size_tolerance)) {
                return refusal({"polygon must be convex, but its corner ", to_string(vertex + hull.origin),
                                " lies outside the side from ", to_string(hull.vertices[face] + hull.origin),
                                " to ", to_string(hull.vertices[hull.next(face)] + hull.origin)});
            }
        }
        for (std::size_t earlier = 0; earlier < face; ++earlier) {
            if (hull.vertices[earlier] == hull.vertices[face]) {
                return refusal({"polygon must be convex, but it passes its corner ",
                                to_string(hull.vertices[face] + hull.origin), " twice"});
            }
        }
    }
    return {};
}

Status complete_faces(Hull& hull) {
    for (std::size_t face = 0; face < hull.face_count(); ++face) {
        const Vec2 from = hull.vertices[face];
        const Vec2 onto = hull.vertices[hull.next(face)];
        if (Status sized = check_size("length of a side", distance(from, onto)); !sized) {
            return sized;
        }
        hull.normals[face] = pack(outward(from, onto));
    }
    if (hull.form == Form::link) {
        hull.normals[2] = pack(outward(hull.vertices[2], hull.vertices[0]));
        hull.normals[3] = pack(outward(hull.vertices[1], hull.vertices[3]));
    }
    return hull.count > 2 ? check_convex(hull) : Status{};
}

}  // namespace

Result<Hull> make_hull(const Geometry& geometry, Vec2 offset, Fixed angle) {
    Result<Hull> hull = std::visit(HullMaker(offset, angle), geometry);
    if (hull) {
        if (const Status completed = complete(*hull); !completed) {
            return completed.error();
        }
    }
    return hull;
}

Hull centred_capsule(Vec2 end, Fixed radius) {
    const Polar<16> axis = polar(exact(end));
    return {.count = static_cast<std::uint8_t>(end == Vec2{} ? 1 : 2),
            .radius = radius,
            .reach = to_fixed(axis.length) + radius + Fixed::epsilon(),
            .thickness = radius,
            .vertices = {end, -end},
            .normals = {pack(left_perp(axis.direction)), pack(-left_perp(axis.direction))},
            .half = {abs(end.x), abs(end.y)}};
}

Status complete(Hull& hull) {
    if (Status status = check_range("offset", hull.origin, limits::max_coordinate); !status) {
        return status;
    }
    if (hull.form == Form::plane) {
        return complete_plane(hull);
    }
    if (hull.count < 1 || hull.count > Hull::capacity ||
        (hull.form == Form::link && (hull.count != 2 || hull.radius != 0))) {
        return refusal(
            {"count of corners is ", std::to_string(hull.count), ", which does not fit the shape"});
    }
    Fixed core_reach;
    hull.half = {};
    for (const Vec2 vertex : std::span(hull.vertices).first(hull.count)) {
        core_reach = max(core_reach, length(vertex));
        hull.half = {max(hull.half.x, abs(vertex.x)), max(hull.half.y, abs(vertex.y))};
    }
    hull.reach = core_reach + hull.radius;
    const Fixed least_radius = hull.count == 1 || (hull.count == 2 && hull.radius > 0) ? limits::min_size : 0;
    Status status =
        first_failure({check_range("radius", hull.radius, least_radius, limits::max_shape_reach),
                       check_range("reach from the shape's middle", hull.reach, 0, limits::max_shape_reach)});
    if (status) {
        status = complete_faces(hull);
    }
    if (!status) {
        return status;
    }
    measure(hull);
    Length depth = hull.count > 2 ? to<20>(core_reach) : Length{};
    for (std::size_t face = 0; face < hull.face_count(); ++face) {
        depth = min(depth, along(hull.normals[face], to<20>(hull.vertices[face] - hull.centroid)));
    }
    hull.thickness = to_fixed(max(depth, Length{})) + hull.radius;
    if (hull.count > 2 && depth <= Length{}) {
        return Error{"polygon has no area; it must be convex, with corners that are not all in a row"};
    }
    return hull.count > 2 ? check_size("half the thickness", hull.thickness) : Status{};
}

Geometry geometry_of(const Hull& hull) {
    const auto& points = hull.vertices;
    if (hull.form == Form::plane) {
        const Direction normal = hull.normals[0];
        return Plane{normal.x.raw == 0 || normal.y.raw == 0 ? to_vec2(normal) : points[0]};
    }
    if (hull.form == Form::link) {
        const auto beyond = [&](std::size_t end) {
            return hull.continues(end) ? std::optional{points[end + 2]} : std::nullopt;
        };
        return ChainLink{points[1], points[0], beyond(1), beyond(0)};
    }
    if (hull.count == 1) {
        return Circle{hull.radius};
    }
    if (hull.count == 2) {
        return hull.radius > 0 ? Geometry{Capsule{points[0], points[1], hull.radius}}
                               : Segment{points[0], points[1]};
    }
    return Polygon{{points.begin(), points.begin() + hull.count}, hull.radius};
}

Fixed farthest_point(const Hull& hull, Vec2 from) {
    Fixed farthest;
    for (const Vec2 vertex : std::span(hull.vertices).first(hull.count)) {
        farthest = max(farthest, length(hull.origin + vertex - from));
    }
    return farthest + hull.radius;
}

Aabb PlacedHull::aabb() const {
    if (hull->form != Form::plane) {
        return aabb_around(origin, rotation, hull->half, hull->radius);
    }
    // A level or upright plane has one side; a tilted one reaches every row and column.
    constexpr Length everywhere = whole<20>(Fixed::max().to_int() + 1);
    const Direction up = normal(0);
    Point lower{-everywhere, -everywhere};
    Point upper{everywhere, everywhere};
    if (up.x.raw == 0) {
        (up.y.raw > 0 ? upper : lower).y = origin.y;
    } else if (up.y.raw == 0) {
        (up.x.raw > 0 ? upper : lower).x = origin.x;
    }
    return Aabb::between(lower, upper);
}

}  // namespace instep::physics
