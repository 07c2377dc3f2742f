// The queries, each handed to the world's rules.
#include "query/queries.hpp"
#include "step/engine.hpp"

namespace instep {

using namespace physics;

std::optional<CastHit> cast_ray(const World& world, Vec2 from, Vec2 to, const QueryFilter& filter) {
    return rules_of(world).casts->cast_ray(model_of(world), from, to, filter);
}

std::vector<CastHit> cast_ray_all(const World& world, Vec2 from, Vec2 to, const QueryFilter& filter) {
    return rules_of(world).casts->cast_ray_all(model_of(world), from, to, filter);
}

Result<std::optional<CastHit>> cast_shape(const World& world, const Probe& probe, Vec2 to,
                                          const QueryFilter& filter) {
    return rules_of(world).casts->cast_shape(model_of(world), probe, to, filter);
}

Result<std::vector<CastHit>> cast_shape_all(const World& world, const Probe& probe, Vec2 to,
                                            const QueryFilter& filter) {
    return rules_of(world).casts->cast_shape_all(model_of(world), probe, to, filter);
}

std::vector<ShapeId> overlap_point(const World& world, Vec2 point, const QueryFilter& filter) {
    return rules_of(world).distances->overlap_point(model_of(world), point, filter);
}

std::vector<ShapeId> overlap_box(const World& world, const Bounds& box, const QueryFilter& filter) {
    return rules_of(world).distances->overlap_box(model_of(world), box, filter);
}

Result<std::vector<ShapeId>> overlap_shape(const World& world, const Probe& probe,
                                           const QueryFilter& filter) {
    return rules_of(world).distances->overlap_shape(model_of(world), probe, filter);
}

std::optional<Proximity> nearest(const World& world, Vec2 point, Wide reach, const QueryFilter& filter) {
    return rules_of(world).distances->nearest_to_point(model_of(world), point, reach, filter);
}

Result<std::optional<Proximity>> nearest(const World& world, const Probe& probe, Wide reach,
                                         const QueryFilter& filter) {
    return rules_of(world).distances->nearest_to_probe(model_of(world), probe, reach, filter);
}

std::vector<Proximity> nearby(const World& world, Vec2 point, Wide reach, const QueryFilter& filter) {
    return rules_of(world).distances->near_point(model_of(world), point, reach, filter);
}

Result<std::vector<Proximity>> nearby(const World& world, const Probe& probe, Wide reach,
                                      const QueryFilter& filter) {
    return rules_of(world).distances->near_probe(model_of(world), probe, reach, filter);
}

Result<Proximity> proximity(const World& world, ShapeId shape, ShapeId other) {
    return rules_of(world).distances->proximity_of_shape(model_of(world), shape, other);
}

Result<Proximity> proximity(const World& world, ShapeId shape, Vec2 point) {
    return rules_of(world).distances->proximity_of_point(model_of(world), shape, point);
}

Result<Proximity> proximity(const World& world, ShapeId shape, const Probe& probe) {
    return rules_of(world).distances->proximity_of_probe(model_of(world), shape, probe);
}

}  // namespace instep
