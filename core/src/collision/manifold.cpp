#include "collision/manifold.hpp"

#include "collision/precision.hpp"

#include <optional>
#include <utility>

namespace instep::physics {
namespace {

constexpr Length unlimited = whole<20>(1 << 20);
/// A corner's axis wins over a face's only by this much, so that rounding cannot tilt a flat contact.
constexpr Length corner_preference = to<20>(0.00003_fx);

/// A hull's core in the frame of hull B.
struct LocalHull {
    const Hull* hull;
    std::array<Point, Hull::capacity> vertices;
    std::array<Direction, Hull::capacity> normals;
};

/// The face of one outline that another lies farthest in front of, and its deepest vertex there.
struct Face {
    Length gap = -unlimited;
    std::size_t index = 0;
    std::size_t vertex = 0;
};

// A height or a gap is ranked together with its index, in its lowest bits, so that finding the best takes
// no branch.
constexpr std::int64_t index_bits = Hull::capacity - 1;

template <int Bits>
Q<Bits> ranked(Q<Bits> value, std::size_t index) {
    return {(value.raw & ~index_bits) | static_cast<std::int64_t>(index)};
}

template <int Bits>
std::size_t index_in(Q<Bits> rank) {
    return static_cast<std::size_t>(rank.raw & index_bits);
}

/// The height over a face of the other outline's deepest vertex, ranked with that vertex.
template <std::size_t Count>
Q<50> depth_at(const LocalHull& owner, std::size_t face, const LocalHull& other, std::size_t count = Count) {
    const Direction normal = owner.normals[face];
    Q<50> least = ranked(dot(normal, other.vertices[0]), 0);
    for (std::size_t i = 1; i < count; ++i) {
        least = min(least, ranked(dot(normal, other.vertices[i]), i));
    }
    return ranked(least - dot(normal, owner.vertices[face]), index_in(least));
}

/// `Count` is the other outline's number of vertices, where that is a common one; else 0.
template <std::size_t Count>
Face best_face(const LocalHull& owner, const LocalHull& other) {
    std::array<Q<50>, Hull::capacity> depths;
    Q<24> best{detail::int64_min};
    for (std::size_t face = 0; face < owner.hull->count; ++face) {
        depths[face] = depth_at<Count>(owner, face, other, Count != 0 ? Count : other.hull->count);
        best = max(best, ranked(to<24>(to<20>(depths[face])), face));
    }
    return {to<20>(depths[index_in(best)]), index_in(best), index_in(depths[index_in(best)])};
}

Face best_face(const LocalHull& owner, const LocalHull& other) {
    switch (other.hull->count) {
        case 2:
            return best_face<2>(owner, other);
        case 4:
            return best_face<4>(owner, other);
        default:
            return best_face<0>(owner, other);
    }
}

/// The other end of the edge at a vertex that faces most against a normal; the vertex itself on a circle.
template <class Normals>
std::size_t facing_neighbour(const Hull& hull, const Normals& normals, std::size_t vertex, Direction normal) {
    const std::size_t previous = hull.previous(vertex);
    return dot(normals[vertex], normal) < dot(normals[previous], normal) ? hull.next(vertex) : previous;
}

/// Orders the points, and keeps the farther one only if its edge is less steep than 45°.
void order_points(Manifold& manifold) {
    const Length span = along(left_perp(manifold.axis.normal), manifold.points[1] - manifold.points[0]);
    const bool single = abs(manifold.gaps[1] - manifold.gaps[0]) + axis_preference >= abs(span);
    if (single ? manifold.gaps[1] < manifold.gaps[0] : span < Length{}) {
        std::swap(manifold.points[0], manifold.points[1]);
        std::swap(manifold.gaps[0], manifold.gaps[1]);
    }
    manifold.count = single ? 1 : 2;
}

/// Two hulls, neither of them a plane, in the frame of B.
class HullCollider {
public:
    HullCollider(const PlacedHull& a, const PlacedHull& b)
        : frame_(&b),
          turn_(relative_rotation(b.rotation, a.rotation)),
          skins_(to<20>(a.hull->radius + b.hull->radius)) {
        a_.hull = a.hull;
        b_.hull = b.hull;
        const Point origin = unrotated<20>(b.rotation, a.origin - b.origin);
        for (std::size_t i = 0; i < a.hull->count; ++i) {
            a_.vertices[i] = origin + rotated<20>(turn_, exact(a.hull->vertices[i]));
            a_.normals[i] = rotated<30>(turn_, a.hull->normals[i]);
        }
        for (std::size_t i = 0; i < b.hull->count; ++i) {
            b_.vertices[i] = to<20>(b.hull->vertices[i]);
            b_.normals[i] = b.hull->normals[i];
        }
    }

    /// Finds the best axis, or stops at one whose gap is beyond `reach`.
    void find_axis(Length reach) {
        owner_ = Owner::b;
        face_ = best_face(b_, a_);
        if (gap() > reach) {
            return;
        }
        const Face other = best_face(a_, b_);
        if (other.gap > face_.gap + axis_preference) {
            owner_ = Owner::a;
            face_ = other;
        }
        // Cores that overlap are told apart by a face. So are those whose deepest vertex lies before it.
        if (gap() <= reach && face_.gap > -axis_preference &&
            !before_face(incident().vertices[face_.vertex])) {
            try_corners();
        }
    }

    void force_face(std::size_t index) {
        owner_ = Owner::b;
        const Q<50> depth = depth_at<0>(b_, index, a_, a_.hull->count);
        face_ = {to<20>(depth), index, index_in(depth)};
    }

    [[nodiscard]] Length gap() const { return face_.gap - skins_; }

    [[nodiscard]] Separation separation() const {
        const Direction normal = owner_ == Owner::neither ? corner_normal_ : reference().normals[face_.index];
        return {rotated<30>(frame_->rotation, owner_ == Owner::a ? -normal : normal), gap(), owner_};
    }

    /// The incident edge, cut to the width of the reference face. If none of it is left, the manifold has
    /// the deepest vertex instead, unless `strict`.
    [[nodiscard]] Manifold manifold(bool strict) const {
        Manifold result{.axis = separation()};
        if (owner_ == Owner::neither) {
            result.count = 1;
            result.points[0] =
                in_world(a_.vertices[face_.vertex] - toward(corner_normal_, to<20>(a_.hull->radius)));
            result.gaps[0] = gap();
            return result;
        }
        const LocalHull& other = incident();
        const Point start = reference().vertices[face_.index];
        const Direction normal = reference().normals[face_.index];
        const Direction tangent = left_perp(normal);
        const auto on_face = [&](Point point) {
            return Point{along(tangent, point - start), along(normal, point - start)};
        };

        const Point deepest = on_face(other.vertices[face_.vertex]);
        std::array ends{
            deepest,
            on_face(other.vertices[facing_neighbour(*other.hull, other.normals, face_.vertex, normal)])};
        const Length width = face_width();
        const Length first = min(ends[0].x, ends[1].x);
        const Length last = max(ends[0].x, ends[1].x);
        const Length shared = min(last, width) - max(first, Length{});
        // Sharp corners that only graze each other slip past, as a crate does into a hole of its own width.
        const bool grazing = skins_ == Length{} && min(abs(last), abs(first - width)) < axis_preference;
        if (grazing || (strict && shared < -seam_tolerance)) {
            return result;
        }
        result.face_overlap = min(last, width - first);
        ends = shared > Length{} ? std::array{clip(ends[0], ends[1], width), clip(ends[1], ends[0], width)}
                                 : std::array{deepest, deepest};
        for (std::size_t i = 0; i < 2; ++i) {
            const Length skin = to<20>(a_.hull->radius);
            const Length height = owner_ == Owner::a ? skin : ends[i].y - skin;
            result.points[i] = in_world(start + to<20>(tangent * ends[i].x + normal * height));
            result.gaps[i] = ends[i].y - skins_;
        }
        order_points(result);
        return result;
    }

private:
    [[nodiscard]] const LocalHull& reference() const { return owner_ == Owner::a ? a_ : b_; }
    [[nodiscard]] const LocalHull& incident() const { return owner_ == Owner::a ? b_ : a_; }
    [[nodiscard]] Point in_world(Point local) const {
        return frame_->origin + rotated<20>(frame_->rotation, local);
    }

    [[nodiscard]] Length along_face(Point point) const {
        return along(left_perp(reference().normals[face_.index]), point - reference().vertices[face_.index]);
    }
    [[nodiscard]] Length face_width() const {
        return along_face(reference().vertices[reference().hull->next(face_.index)]);
    }
    [[nodiscard]] bool before_face(Point point) const {
        const Length displacement = along_face(point);
        return displacement >= Length{} && displacement <= face_width();
    }

    /// One end of an edge, moved along the edge until its x is within [0, width].
    static Point clip(Point end, Point other, Length width) {
        const Length x = min(max(end.x, Length{}), width);
        if (x == end.x) {
            return end;
        }
        return {x, end.y + to<20>(quotient<28>(x - end.x, other.x - end.x) * (other.y - end.y))};
    }

    void try_corners() {
        Q<32> least{detail::int64_max};
        std::size_t corner_a = 0;

        for (std::size_t i = 0; i < a_.hull->count; ++i) {
            Q<32> nearest{detail::int64_max};
            for (std::size_t j = 0; j < b_.hull->count; ++j) {
                const Vector<16> between = to<16>(a_.vertices[i] - b_.vertices[j]);
                nearest = min(nearest, ranked(dot(between, between), j));
            }
            corner_a = nearest < least ? i : corner_a;
            least = min(least, nearest);
        }
        const std::size_t corner_b = index_in(least);
        const Direction normal = polar(a_.vertices[corner_a] - b_.vertices[corner_b]).direction;
        Q<50> lowest = dot(normal, a_.vertices[0]);
        Q<50> highest = dot(normal, b_.vertices[0]);
        for (std::size_t i = 1; i < a_.hull->count; ++i) {
            lowest = min(lowest, dot(normal, a_.vertices[i]));
        }
        for (std::size_t j = 1; j < b_.hull->count; ++j) {
            highest = max(highest, dot(normal, b_.vertices[j]));
        }
        const Length apart = to<20>(lowest - highest);
        if (apart > face_.gap + corner_preference) {
            owner_ = Owner::neither;
            face_ = {apart, 0, corner_a};
            corner_normal_ = normal;
        }
    }

    const PlacedHull* frame_;
    Rotation turn_;
    Length skins_;
    LocalHull a_;
    LocalHull b_;
    Owner owner_ = Owner::b;
    Face face_;
    Direction corner_normal_{};
};

/// The vertex of a hull that lies farthest against a direction, and how far along it that is from the origin.
std::pair<std::size_t, Length> lowest_vertex(const PlacedHull& placed, Direction direction) {
    const Direction local = unrotated<30>(placed.rotation, direction);
    std::size_t vertex = 0;
    Q<46> least = dot(local, exact(placed.hull->vertices[0]));
    for (std::size_t i = 1; i < placed.hull->count; ++i) {
        const Q<46> height = dot(local, exact(placed.hull->vertices[i]));
        vertex = height < least ? i : vertex;
        least = min(height, least);
    }
    return {vertex, to<20>(least)};
}

Manifold collide_with_plane(const PlacedHull& a, const PlacedHull& plane) {
    const Direction normal = plane.normal(0);
    Manifold result = collide_with_line(a, plane.origin, normal);
    const std::size_t other = facing_neighbour(*a.hull, a.hull->normals, lowest_vertex(a, normal).first,
                                               unrotated<30>(a.rotation, normal));
    result.points[1] = a.vertex(other) - toward(normal, to<20>(a.hull->radius));
    result.gaps[1] = result.gaps[0] + along(normal, result.points[1] - result.points[0]);
    result.face_overlap = unlimited;
    order_points(result);
    return result;
}

/// The axis from a hull's core to a point, and how far the point can slide before it is past the face.
struct PointSeparation {
    Separation axis;
    Length face_overlap;
};

/// The commonest case, and far simpler than two outlines: a point against one, in that one's frame.
PointSeparation separate_point(const PlacedHull& placed, Point point) {
    const Hull& hull = *placed.hull;
    if (hull.count == 1) {
        const Polar<20> between = polar(point - placed.vertex(0));
        return {{between.direction, between.length, Owner::neither}, {}};
    }
    const Point local = unrotated<20>(placed.rotation, point - placed.origin);
    Q<50> best{detail::int64_min};
    for (std::size_t face = 0; face < hull.count; ++face) {
        best = max(best, ranked(dot(hull.normals[face], local - to<20>(hull.vertices[face])), face));
    }
    const std::size_t face = index_in(best);
    const Length height = to<20>(best);
    const Point from_start = local - to<20>(hull.vertices[face]);
    const Point from_end = local - to<20>(hull.vertices[hull.next(face)]);
    const Length past_start = along(left_perp(hull.normals[face]), from_start);
    const Length before_end = -along(left_perp(hull.normals[face]), from_end);
    const Length face_overlap = min(past_start, before_end);
    if (face_overlap < Length{} && height > -axis_preference) {
        const Polar<20> between = polar(past_start < Length{} ? from_start : from_end);
        if (between.length > height + corner_preference) {
            return {{rotated<30>(placed.rotation, between.direction), between.length, Owner::neither}, {}};
        }
    }
    return {{placed.normal(face), height, Owner::b}, face_overlap};
}

/// For hulls of which at least one is a circle.
Manifold collide_circle(const PlacedHull& a, const PlacedHull& b) {
    const bool a_is_circle = a.hull->count == 1;
    const Point center = (a_is_circle ? a : b).vertex(0);
    auto [axis, face_overlap] = separate_point(a_is_circle ? b : a, center);
    const Length skin = to<20>(a.hull->radius);
    const Point point = center - toward(axis.normal, a_is_circle ? skin : axis.gap - skin);
    axis.gap -= skin + to<20>(b.hull->radius);
    if (!a_is_circle) {
        axis = {-axis.normal, axis.gap, axis.owner == Owner::b ? Owner::a : Owner::neither};
    }
    return {1, {point}, {axis.gap}, axis, face_overlap};
}

/// An axis for hulls that are too far apart for one frame to hold both.
std::optional<Separation> far_apart(const PlacedHull& a, const PlacedHull& b) {
    const Point between = a.origin - b.origin;
    const Length reaches = to<20>(a.hull->reach) + to<20>(b.hull->reach);
    if (rough_length(between) <= reaches + whole<20>(256)) {
        return std::nullopt;
    }
    const Polar<20> apart = polar(between);
    if (apart.length <= reaches + whole<20>(128)) {
        return std::nullopt;
    }
    return Separation{apart.direction, apart.length - reaches, Owner::neither};
}

bool has_circle(const PlacedHull& a, const PlacedHull& b) {
    return a.hull->count == 1 || b.hull->count == 1;
}

}  // namespace

Separation separate(const PlacedHull& a, const PlacedHull& b) {
    if (b.hull->form == Form::plane) {
        return {b.normal(0), gap_along(a, b, b.normal(0)), Owner::b};
    }
    if (const std::optional<Separation> apart = far_apart(a, b)) {
        return *apart;
    }
    if (has_circle(a, b)) {
        return collide_circle(a, b).axis;
    }
    HullCollider collider(a, b);
    collider.find_axis(unlimited);
    return collider.separation();
}

Length gap_along(const PlacedHull& a, const PlacedHull& b, Direction normal) {
    const Length below = b.hull->form == Form::plane ? Length{} : lowest_vertex(b, -normal).second;
    return along_far(normal, a.origin - b.origin) + lowest_vertex(a, normal).second + below -
           to<20>(a.hull->radius + b.hull->radius);
}

Manifold collide(const PlacedHull& a, const PlacedHull& b, Length reach) {
    const bool plane = b.hull->form == Form::plane;
    if (const std::optional<Separation> apart = plane ? std::nullopt : far_apart(a, b)) {
        return {.axis = *apart};
    }
    if (plane || has_circle(a, b)) {
        Manifold result = plane ? collide_with_plane(a, b) : collide_circle(a, b);
        result.count = result.axis.gap > reach ? 0 : result.count;
        return result;
    }
    HullCollider collider(a, b);
    collider.find_axis(reach);
    return collider.gap() > reach ? Manifold{.axis = collider.separation()}
                                  : collider.manifold(/*strict=*/false);
}

Manifold collide_with_face(const PlacedHull& a, const PlacedHull& b, std::size_t face) {
    HullCollider collider(a, b);
    collider.force_face(face);
    return collider.manifold(/*strict=*/true);
}

Manifold collide_with_line(const PlacedHull& a, Point surface, Direction normal) {
    const Point point = a.vertex(lowest_vertex(a, normal).first) - toward(normal, to<20>(a.hull->radius));
    const Length gap = along_far(normal, point - surface);
    return {1, {point}, {gap}, {normal, gap, Owner::b}};
}

}  // namespace instep::physics
