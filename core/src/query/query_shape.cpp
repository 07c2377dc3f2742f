#include "query/query_shape.hpp"

#include "base/checks.hpp"

namespace instep::physics {
namespace {

bool link_blocks(const PlacedHull& link, const SurfaceContact& contact) {
    const Direction front = link.normal(0);
    const Length height = along_far(front, contact.centroid - link.vertex(0));
    // A ray, or a probe as thin as one, lies in the link's line when it hits.
    if (abs(height) <= touch_tolerance ? dot(front, contact.normal).raw <= 0 : height < Length{}) {
        return false;
    }
    // The corner of a hollow sticks out behind the chain, where it must catch nothing.
    for (std::size_t end = 0; end < 2; ++end) {
        const Point corner = link.vertex(end);
        if (link.hull->continues(end) && rough_length(contact.point - corner) <= touch_tolerance &&
            along_far(front, link.vertex(end + 2) - corner) > touch_tolerance &&
            along_far(link.normal(end + 2), contact.centroid - corner) < -touch_tolerance) {
            return false;
        }
    }
    return true;
}

}  // namespace

QueryShape::QueryShape(Vec2 point)
    : origin(to<20>(point)), centroid(origin), aabb(Aabb::between(origin, origin)) {}

QueryShape::QueryShape(const PlacedHull& placed)
    : polygon(*placed.hull, placed.rotation),
      origin(placed.origin),
      centroid(placed.point(placed.hull->centroid)),
      aabb(placed.aabb()) {}

Result<Hull> hull_of(const Probe& probe) {
    if (std::holds_alternative<Plane>(probe.geometry)) {
        return Error{"geometry of a probe is a plane; it must be bounded"};
    }
    if (const Status held = check_range("position", probe.position, limits::max_coordinate); !held) {
        return held.error();
    }
    return make_hull(probe.geometry, probe.position, probe.angle);
}

bool blocks(const FoundShape& target, const SurfaceContact& contact) {
    if (target.shape->hull.form == Form::link && !link_blocks(target.placed, contact)) {
        return false;
    }
    if (target.shape->one_way == Vec2{}) {
        return true;
    }
    const Direction solid_side =
        rotated<30>(target.placed.rotation, polar(exact(target.shape->one_way)).direction);
    return contact.depth <= target.tolerances->one_way_depth &&
           to<30>(dot(solid_side, contact.normal)) >= target.tolerances->one_way_cosine;
}

}  // namespace instep::physics
