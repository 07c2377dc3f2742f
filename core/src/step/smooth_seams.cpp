#include "step/smooth_seams.hpp"

#include "collision/precision.hpp"

#include <tuple>
#include <utility>

namespace instep::physics {
namespace {

/// The neighbours on a body with more shapes than this are sought through the broad phase.
constexpr std::uint32_t max_listed_neighbours = 16;
/// A shape that forms a seam at a corner comes well within this distance of it.
constexpr Length neighbour_reach = seam_tolerance * 4;

/// A shape that may be one piece of a larger surface, and the shape that meets it.
struct SurfacePiece {
    const SweptShape& shape;
    const PlacedHull& placed;
    const SweptShape& visitor;
    const PlacedHull& placed_visitor;
};

bool may_have_seams(const SweptShape& shape) {
    const Hull& hull = shape.shape->hull;
    return (shape.body->shape_count > 1 || shape.body->is_static()) && hull.radius == 0 &&
           hull.form == Form::convex;
}

/// Rectangles, which are the most common pieces by far, do not, and are spared the search for what covers
/// them.
bool may_fan_out(const Hull& hull) {
    const auto& corners = hull.vertices;
    const bool rectangle = hull.count == 4 && corners[0] + corners[2] == corners[1] + corners[3] &&
                           abs(to<30>(dot(hull.normals[0], hull.normals[1]))) < whole_ratio / 1024;
    return hull.count >= 3 && !rectangle;
}

/// Calls `visit(index)` at least once for each shape of a moving body that lies around a corner of one.
template <class Visit>
void for_each_sibling(const CollisionView& view, const SweptShape& piece, std::size_t corner,
                      const Visit& visit) {
    if (piece.body->shape_count <= max_listed_neighbours) {
        view.bodies.for_each_shape(*piece.body, [&](std::uint32_t index, const ShapeSlot&) { visit(index); });
        return;
    }
    const Point at = view.bodies.placed(*piece.shape).vertex(corner);
    const Aabb around = Aabb::between(at, at).grown(neighbour_reach);
    const auto visit_sibling = [&](std::uint32_t index) {
        const ShapeSlot& shape = view.bodies.shapes[index];
        if (shape.alive && shape.body == piece.shape->body) {
            visit(index);
        }
    };
    if (piece.body->awake != 0) {
        view.broad.query_awake(
            around, [&](const Entry& entry) { visit_sibling(view.broad.proxies[entry.id].shape); });
    } else {
        view.broad.sleepers.query(around, [&](const Entry& entry) { visit_sibling(entry.id); });
    }
}

/// Calls `visit(index, placed)` for the shapes that are fixed to a piece and may touch a corner of it.
template <class Visit>
void for_each_neighbour(const CollisionView& view, const SurfacePiece& piece, std::size_t corner,
                        const Visit& visit) {
    const PlacedHull& placed = piece.placed;
    if (piece.shape.body->is_static()) {
        const Point at = placed.vertex(corner);
        view.broad.statics.query(Aabb::between(at, at), [&](const Entry& entry) {
            const ShapeSlot& shape = view.bodies.shapes[entry.id];
            if (entry.id != piece.shape.index && shape.alive && view.bodies[shape.body.index].is_static() &&
                view.bodies[shape.body.index].enabled) {
                visit(entry.id, view.bodies.placed(shape));
            }
        });
        return;
    }
    const Point on_body = to<20>(placed.hull->origin + placed.hull->vertices[corner]);
    for_each_sibling(view, piece.shape, corner, [&](std::uint32_t index) {
        const Hull& hull = view.bodies.shapes[index].hull;
        const Point offset = on_body - to<20>(hull.origin);
        const Length outside = max(abs(offset.x) - to<20>(hull.half.x), abs(offset.y) - to<20>(hull.half.y));
        if (index != piece.shape.index && outside <= neighbour_reach) {
            visit(index, PlacedHull{&hull, placed.point(hull.origin - placed.hull->origin), placed.rotation});
        }
    });
}

/// Whether a neighbour that stops the visitor lies against a face of a piece, from one end as far as a point.
bool is_covered(const CollisionView& view, const SurfacePiece& piece, std::size_t face, std::size_t corner,
                Point until) {
    bool covered = false;
    for_each_neighbour(view, piece, corner, [&](std::uint32_t index, const PlacedHull& neighbour) {
        covered = covered || (covers(neighbour, piece.placed, face, corner, until) &&
                              view.bodies.shapes[index].one_way == Vec2{} &&
                              view.relation(index, piece.visitor.index) == Relation::solid);
    });
    return covered;
}

/// Of the surfaces that carry on from a corner of a piece, the one that falls away least.
std::optional<Seam> flattest_seam(const CollisionView& view, const SurfacePiece& piece, std::size_t corner,
                                  std::size_t face) {
    HighestSeam highest(piece.placed_visitor.point(piece.placed_visitor.hull->centroid), piece.placed, corner,
                        face);
    for_each_neighbour(view, piece, corner, [&](std::uint32_t index, const PlacedHull& neighbour) {
        const ShapeSlot& shape = view.bodies.shapes[index];
        if (!shape.sensor && filters_pass(shape.filter, piece.visitor.shape->filter)) {
            highest.consider(index, neighbour);
        }
    });
    return highest.seam();
}

/// The seam of a piece that a manifold leans over. The manifold's normal points from the piece to its
/// visitor.
std::optional<Seam> seam_under(const Manifold& manifold, const CollisionView& view,
                               const SurfacePiece& piece) {
    // A segment or a link has no thickness by which to tell what is near.
    const Fixed thickness = piece.placed_visitor.hull->thickness;
    const std::optional<std::size_t> corner =
        nearby_corner(manifold, piece.placed, to<20>(thickness > 0 ? thickness : piece.placed.hull->reach));
    if (!corner) {
        return std::nullopt;
    }
    for (const std::size_t face : {*corner, piece.placed.hull->previous(*corner)}) {
        if (leans_over(manifold, piece.placed, *corner, face) &&
            !(may_fan_out(*piece.placed.hull) &&
              is_covered(view, piece, face, *corner, piece.placed.vertex(*corner)))) {
            if (const std::optional<Seam> seam = flattest_seam(view, piece, *corner, face)) {
                return seam;
            }
        }
    }
    return std::nullopt;
}

/// Whether a manifold touches a piece only where its neighbours cover it: on a face near an end, or at a
/// corner between two such faces. So it is where triangles fan out from a point of a floor.
bool is_buried(const Manifold& manifold, const CollisionView& view, const SurfacePiece& piece) {
    const PlacedHull& placed = piece.placed;
    const Hull& hull = *placed.hull;
    if (!may_fan_out(hull) || manifold.gap() < -view.tolerances.contact_margin) {
        return false;
    }
    const std::size_t deepest = manifold.deepest();
    const Point at = manifold.points[deepest] - toward(manifold.axis.normal, manifold.gaps[deepest]);
    const auto nearer = [&](std::size_t one, std::size_t other) {
        return rough_length(placed.vertex(one) - at) < rough_length(placed.vertex(other) - at) ? one : other;
    };
    const auto facing = [&](std::size_t face) { return dot(placed.normal(face), manifold.axis.normal); };
    std::size_t corner = 0;
    std::size_t face = 0;
    for (std::size_t i = 1; i < hull.count; ++i) {
        corner = nearer(i, corner);
        face = facing(i) > facing(face) ? i : face;
    }
    return manifold.axis.owner == Owner::b ? is_covered(view, piece, face, nearer(face, hull.next(face)), at)
                                           : is_covered(view, piece, corner, corner, at) &&
                                                 is_covered(view, piece, hull.previous(corner), corner, at);
}

/// The same manifold with A and B exchanged.
Manifold reversed(Manifold manifold) {
    Separation& axis = manifold.axis;
    for (std::size_t point = 0; point < manifold.count; ++point) {
        manifold.points[point] = manifold.points[point] - toward(axis.normal, manifold.gaps[point]);
    }
    if (manifold.count == 2) {
        std::swap(manifold.points[0], manifold.points[1]);
        std::swap(manifold.gaps[0], manifold.gaps[1]);
    }
    axis.normal = -axis.normal;
    if (axis.owner != Owner::neither) {
        axis.owner = axis.owner == Owner::a ? Owner::b : Owner::a;
    }
    return manifold;
}

}  // namespace

Smoothed smooth_pair(Manifold& manifold, const CollisionView& view, const SweptPair& pair,
                     const PlacedHull& a, const PlacedHull& b) {
    Smoothed result = Smoothed::kept;
    if (b.hull->form == Form::link) {
        result = smooth_link(manifold, a, b);
    } else if (may_have_seams(pair.b)) {
        if (is_buried(manifold, view, {pair.b, b, pair.a, a})) {
            return Smoothed::passed_on;
        }
        if (const std::optional<Seam> seam = seam_under(manifold, view, {pair.b, b, pair.a, a})) {
            result = smooth(manifold, a, b, *seam);
        }
    }
    // A plane has no corner that could catch on A.
    if (result != Smoothed::passed_on && may_have_seams(pair.a) && b.hull->form != Form::plane) {
        Manifold from_a = reversed(manifold);
        if (is_buried(from_a, view, {pair.a, a, pair.b, b})) {
            return Smoothed::passed_on;
        }
        if (const std::optional<Seam> seam = seam_under(from_a, view, {pair.a, a, pair.b, b})) {
            result = smooth(from_a, b, a, *seam);
            manifold = reversed(from_a);
        }
    }
    return result;
}

}  // namespace instep::physics
