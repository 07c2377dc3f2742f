#include "base/checks.hpp"
#include "query/rounded_polygon.hpp"
#include "query/search.hpp"
#include "step/engine.hpp"

#include <instep/core/explosion.hpp>

#include <algorithm>

namespace instep {

using namespace physics;

namespace {

/// How wide a body that moves looks along a direction from the blast, as far as it is within `half_chord` of
/// that line.
Length silhouette_width(const Model& model, BodyId id, const Explosion& explosion, const QueryFilter& filter,
                        Direction direction, Length half_chord) {
    const Direction across = left_perp(direction);
    Length left = -half_chord;
    Length right = -half_chord;
    model.bodies.for_each_shape(model.bodies[id.index], [&](std::uint32_t, const ShapeSlot& shape) {
        if (passes_filter(filter, shape)) {
            const PlacedHull placed = model.bodies.placed(shape);
            const RoundedPolygon outline(shape.hull, placed.rotation);
            const Length offset = along_far(across, placed.origin - to<20>(explosion.position));
            left = max(left, offset + outline.reach(across));
            right = max(right, outline.reach(-across) - offset);
        }
    });
    return max(min(left, half_chord) + min(right, half_chord), Length{});
}

ExplosionHit hit_at(const Model& model, const Explosion& explosion, const QueryFilter& filter,
                    const Proximity& nearest) {
    const Wide reach = explosion.radius + explosion.falloff;
    const bool inside = nearest.distance < 0;
    const Wide gap = inside ? Wide{} : nearest.distance;
    ExplosionHit hit{
        .body = nearest.body,
        .point = inside ? explosion.position : nearest.point,
        .strength = gap <= explosion.radius ? Fixed{1} : ((reach - gap) / explosion.falloff).to_fixed()};
    if (const BodySlot& body = model.bodies[nearest.body.index]; body.is_dynamic()) {
        const Vec2 away =
            inside ? to_position(model.bodies.motion_of(body).center) - explosion.position : -nearest.normal;
        const Direction direction = away == Vec2{} ? Direction{} : polar(exact(away)).direction;
        const Length width = silhouette_width(model, nearest.body, explosion, filter, direction,
                                              to<20>(sqrt(reach * reach - gap * gap)));
        const Wide size = explosion.impulse_per_length * (to_wide(width) * hit.strength);
        hit.impulse = {size * to_wide(direction.x), size * to_wide(direction.y)};
    }
    return hit;
}

}  // namespace

Result<std::vector<ExplosionHit>> explode(World& world, const Explosion& explosion,
                                          const QueryFilter& filter) {
    const Status status =
        first_failure({check_range("position", explosion.position, limits::max_coordinate),
                       check_range("radius", explosion.radius, 0, limits::max_shape_reach),
                       check_range("falloff", explosion.falloff, 0, limits::max_shape_reach)});
    if (!status) {
        return status.error();
    }
    std::vector<Proximity> shapes =
        nearby(world, explosion.position, explosion.radius + explosion.falloff, filter);
    std::ranges::stable_sort(shapes, {}, [](const Proximity& shape) { return shape.body.index; });
    std::vector<ExplosionHit> hits;
    for (const Proximity& shape : shapes) {
        if (hits.empty() || hits.back().body != shape.body) {
            hits.push_back(hit_at(model_of(world), explosion, filter, shape));
            world.apply_impulse(shape.body, hits.back().impulse, hits.back().point);
        }
    }
    return hits;
}

}  // namespace instep
