#include "collision/seams.hpp"

#include "collision/precision.hpp"

namespace instep::physics {
namespace {

/// Normals nearer than this sine count as one.
constexpr Ratio same_normal = to<30>(0.0001_fx);
/// A normal may lean this far past a ridge's far side, so that one of the two pieces always takes it.
constexpr Ratio ridge_tolerance = to<30>(0.002_fx);

/// The direction along a face that leads out over one of its ends.
Direction over_end(Direction normal, std::size_t vertex, std::size_t face) {
    return vertex == face ? -left_perp(normal) : left_perp(normal);
}

Ratio cosine(Direction a, Direction b) {
    return to<30>(dot(a, b));
}

Smoothed flatten(Manifold& manifold, const PlacedHull& a, const PlacedHull& b, std::size_t face) {
    manifold = collide_with_face(a, b, face);
    if (manifold.count > 0) {
        return Smoothed::kept;
    }
    manifold = collide_with_line(a, b.vertex(face), b.normal(face));
    return Smoothed::passed_on;
}

/// How far the surface falls away beyond a seam, as a sine: negative in a hollow.
Ratio convexity(const PlacedHull& b, const Seam& seam) {
    return cosine(seam.normal, over_end(b.normal(seam.face), seam.vertex, seam.face));
}

/// On a ridge, every normal from this face's to the neighbour's is real.
bool within_ridge(Direction normal, const Seam& seam) {
    return cosine(normal, over_end(seam.normal, seam.vertex, seam.face)) <= ridge_tolerance;
}

std::optional<Seam> find_seam(Point viewer, const PlacedHull& b, std::size_t vertex, std::size_t face,
                              const PlacedHull& neighbour) {
    const Hull& hull = *neighbour.hull;
    const Point corner = b.vertex(vertex);
    const std::size_t faces = hull.form == Form::convex ? hull.face_count() : 1;
    for (std::size_t other = 0; other < faces && hull.radius == 0; ++other) {
        const Direction normal = neighbour.normal(other);
        if (cosine(normal, b.normal(face)) < whole_ratio / 2 || along(normal, viewer - corner) <= Length{}) {
            continue;
        }
        if (hull.form == Form::plane) {
            const bool flush = abs(along_far(normal, neighbour.origin - corner)) <= seam_tolerance;
            return flush ? std::optional{Seam{vertex, face, normal}} : std::nullopt;
        }
        const Direction onward = over_end(normal, vertex, face);
        const Point from = neighbour.vertex(other) - corner;
        const Length start = along(onward, from);
        const Length end = along(onward, neighbour.vertex(hull.next(other)) - corner);
        if (abs(along(normal, from)) <= seam_tolerance && min(start, end) <= seam_tolerance &&
            max(start, end) > seam_tolerance * 2) {
            return Seam{vertex, face, normal};
        }
    }
    return std::nullopt;
}

}  // namespace

bool leans_over(const Manifold& manifold, const PlacedHull& b, std::size_t vertex, std::size_t face) {
    return cosine(manifold.axis.normal, over_end(b.normal(face), vertex, face)) > same_normal;
}

Smoothed smooth(Manifold& manifold, const PlacedHull& a, const PlacedHull& b, const Seam& seam) {
    if (convexity(b, seam) <= same_normal) {
        const Smoothed flat = flatten(manifold, a, b, seam.face);
        return flat == Smoothed::passed_on && convexity(b, seam) < -same_normal ? Smoothed::extended : flat;
    }
    if (within_ridge(manifold.axis.normal, seam)) {
        return Smoothed::kept;
    }
    manifold = collide_with_line(a, b.vertex(seam.vertex), seam.normal);
    return Smoothed::passed_on;
}

std::optional<Direction> surface_normal(Direction normal, const PlacedHull& b, const Seam& seam) {
    if (convexity(b, seam) <= same_normal) {
        return b.normal(seam.face);
    }
    return within_ridge(normal, seam) ? std::nullopt : std::optional{seam.normal};
}

Smoothed smooth_link(Manifold& manifold, const PlacedHull& a, const PlacedHull& link) {
    for (const std::size_t end : {0U, 1U}) {
        if (link.hull->continues(end) && leans_over(manifold, link, end, 0)) {
            return smooth(manifold, a, link, {end, 0, link.normal(end + 2)});
        }
    }
    return cosine(manifold.axis.normal, link.normal(0)) < -same_normal ? flatten(manifold, a, link, 0)
                                                                       : Smoothed::kept;
}

bool in_front(const PlacedHull& a, const PlacedHull& link) {
    return along(link.normal(0), a.point(a.hull->centroid) - link.vertex(0)) >= Length{};
}

std::optional<std::size_t> nearby_corner(const Manifold& manifold, const PlacedHull& b, Length reach) {
    std::array<Point, 2> on_b{};
    for (std::size_t i = 0; i < 2; ++i) {
        const std::size_t point = i < manifold.count ? i : 0;
        on_b[i] =
            unrotated<20>(b.rotation, manifold.points[point] -
                                          toward(manifold.axis.normal, manifold.gaps[point]) - b.origin);
    }
    std::optional<std::size_t> corner;
    Length nearest = reach;
    for (std::size_t vertex = 0; vertex < b.hull->count; ++vertex) {
        const Point at = to<20>(b.hull->vertices[vertex]);
        const Length away = max(rough_length(on_b[0] - at), rough_length(on_b[1] - at));
        if (away < nearest) {
            nearest = away;
            corner = vertex;
        }
    }
    return corner;
}

bool covers(const PlacedHull& neighbour, const PlacedHull& b, std::size_t face, std::size_t vertex,
            Point until) {
    const Hull& hull = *neighbour.hull;
    const Direction normal = b.normal(face);
    const Direction inward = -over_end(normal, vertex, face);
    const Point corner = b.vertex(vertex);
    const Length needed = max(along(inward, until - corner) - seam_tolerance, seam_tolerance * 2);
    for (std::size_t other = 0; hull.form == Form::convex && hull.radius == 0 && other < hull.face_count();
         ++other) {
        const Point from = neighbour.vertex(other) - corner;
        const Length start = along(inward, from);
        const Length end = along(inward, neighbour.vertex(hull.next(other)) - corner);
        if (cosine(neighbour.normal(other), normal) < same_normal - whole_ratio &&
            abs(along(neighbour.normal(other), from)) <= seam_tolerance &&
            min(start, end) <= seam_tolerance && max(start, end) >= needed) {
            return true;
        }
    }
    return false;
}

void HighestSeam::consider(std::uint32_t index, const PlacedHull& neighbour) {
    if (const std::optional<Seam> found = find_seam(viewer_, *b_, vertex_, face_, neighbour)) {
        const std::pair rank{convexity(*b_, *found).raw, index};
        if (!seam_ || rank < rank_) {
            seam_ = found;
            rank_ = rank;
        }
    }
}

}  // namespace instep::physics
