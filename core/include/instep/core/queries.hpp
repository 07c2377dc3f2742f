#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <instep/core/world.hpp>

#include <cstdint>
#include <optional>
#include <vector>

// Questions about where shapes are. They change nothing, so any number of threads may ask at once, and equal
// states give equal answers in equal order. Lengths that can span the world are `Wide`.
namespace instep {

/// Which shapes a query sees. The default is all but sensors.
struct QueryFilter {
    /// A shape's category must share a bit with this.
    std::uint64_t mask = ~std::uint64_t{0};
    /// If given, a shape's mask must share a bit with it, as for a collision.
    std::optional<std::uint64_t> category;
    /// If not 0, shapes of this group are left out.
    std::uint64_t group = 0;
    /// A body whose shapes are left out.
    BodyId ignore;
    /// The kinds of shape that are seen.
    bool solids = true;
    bool sensors = false;
    /// The types of body whose shapes are seen.
    bool static_bodies = true;
    bool kinematic_bodies = true;
    bool dynamic_bodies = true;
    /// Whether casts hit chain links and one-way shapes from every side, not just where they stop a body.
    bool two_sided = false;
};

/// A geometry that is placed in the world only to ask about it. It has the limits of a shape, and is no
/// `Plane`. A `ChainLink` counts as a `Segment`.
struct Probe {
    Geometry geometry;
    /// Where the geometry's origin lies, m; and its turn about that origin, rad.
    Vec2 position;
    Fixed angle;
};

/// Where a ray or a moving probe meets a shape.
struct CastHit {
    ShapeId shape;
    BodyId body;
    /// On the shape's surface, m; the middle of where two flat sides meet. And the unit normal, out of the
    /// shape.
    Vec2 point;
    Vec2 normal;
    /// Where the probe's origin has got to, m. For a ray it is `point`.
    Vec2 position;
    /// How far it went, in m and as a share of the whole.
    Wide distance;
    Wide fraction;

    friend constexpr bool operator==(const CastHit&, const CastHit&) = default;
};

/// How near something is to a shape.
struct Proximity {
    ShapeId shape;
    BodyId body;
    /// The gap, m. For an overlap it is negative: the shortest move that would end it.
    Wide distance;
    /// The unit vector along which the other thing leaves the shape most quickly.
    Vec2 normal;
    /// The nearest, or deepest, point on the shape's surface and on the other thing's, m.
    Vec2 point;
    Vec2 other_point;
    /// False if the shape is a chain link or one-way, and would let the other thing through from here.
    bool facing = true;

    friend constexpr bool operator==(const Proximity&, const Proximity&) = default;
};

/// The first shape that a ray enters between two points, m; of equally near ones, that of the lowest index.
/// Grazing counts. A shape that holds `from` is not hit, and a ray of no length hits nothing. Never
/// allocates.
std::optional<CastHit> cast_ray(const World& world, Vec2 from, Vec2 to, const QueryFilter& filter = {});

/// Every shape that the ray enters, ordered by distance, then index.
std::vector<CastHit> cast_ray_all(const World& world, Vec2 from, Vec2 to, const QueryFilter& filter = {});

/// The first shape that stops a probe moving straight to the position `to`, without turning; of equally near
/// ones, that of the lowest index. A shape that the probe only slides along or comes to touch is not hit. One
/// that it overlaps already is hit at distance 0 if the move leads deeper. Fails if the probe, at either end,
/// is beyond a shape's limits.
Result<std::optional<CastHit>> cast_shape(const World& world, const Probe& probe, Vec2 to,
                                          const QueryFilter& filter = {});

/// Every shape in the probe's way, ordered by distance, then index.
Result<std::vector<CastHit>> cast_shape_all(const World& world, const Probe& probe, Vec2 to,
                                            const QueryFilter& filter = {});

/// The shapes that hold a point, or share one with a rectangle or a probe, ordered by index. Outlines count.
std::vector<ShapeId> overlap_point(const World& world, Vec2 point, const QueryFilter& filter = {});
std::vector<ShapeId> overlap_box(const World& world, const Bounds& box, const QueryFilter& filter = {});
Result<std::vector<ShapeId>> overlap_shape(const World& world, const Probe& probe,
                                           const QueryFilter& filter = {});

/// The shape at the least distance from a point or a probe, if that is at most `reach`, m; of equally near
/// ones, that of the lowest index.
std::optional<Proximity> nearest(const World& world, Vec2 point, Wide reach = Wide::max(),
                                 const QueryFilter& filter = {});
Result<std::optional<Proximity>> nearest(const World& world, const Probe& probe, Wide reach = Wide::max(),
                                         const QueryFilter& filter = {});

/// Every shape at a distance of at most `reach`, m, ordered by distance, then index.
std::vector<Proximity> nearby(const World& world, Vec2 point, Wide reach, const QueryFilter& filter = {});
Result<std::vector<Proximity>> nearby(const World& world, const Probe& probe, Wide reach,
                                      const QueryFilter& filter = {});

/// How near another shape, a point or a probe is to one shape. Fails for a stale handle, and for two planes.
Result<Proximity> proximity(const World& world, ShapeId shape, ShapeId other);
Result<Proximity> proximity(const World& world, ShapeId shape, Vec2 point);
Result<Proximity> proximity(const World& world, ShapeId shape, const Probe& probe);

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
