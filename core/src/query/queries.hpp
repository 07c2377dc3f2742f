#pragma once

#include "query/search.hpp"

#include <instep/core/queries.hpp>

// The functions behind instep/core/queries.hpp. A world reaches them through its rules.
namespace instep::physics {

struct Casts {
    std::optional<CastHit> (*cast_ray)(const Model&, Vec2 from, Vec2 to, const QueryFilter&);
    std::vector<CastHit> (*cast_ray_all)(const Model&, Vec2 from, Vec2 to, const QueryFilter&);
    Result<std::optional<CastHit>> (*cast_shape)(const Model&, const Probe&, Vec2 to, const QueryFilter&);
    Result<std::vector<CastHit>> (*cast_shape_all)(const Model&, const Probe&, Vec2 to, const QueryFilter&);
};

struct DistanceQueries {
    std::vector<ShapeId> (*overlap_point)(const Model&, Vec2, const QueryFilter&);
    std::vector<ShapeId> (*overlap_box)(const Model&, const Bounds&, const QueryFilter&);
    Result<std::vector<ShapeId>> (*overlap_shape)(const Model&, const Probe&, const QueryFilter&);
    std::optional<Proximity> (*nearest_to_point)(const Model&, Vec2, Wide reach, const QueryFilter&);
    Result<std::optional<Proximity>> (*nearest_to_probe)(const Model&, const Probe&, Wide reach,
                                                         const QueryFilter&);
    std::vector<Proximity> (*near_point)(const Model&, Vec2, Wide reach, const QueryFilter&);
    Result<std::vector<Proximity>> (*near_probe)(const Model&, const Probe&, Wide reach, const QueryFilter&);
    Result<Proximity> (*proximity_of_shape)(const Model&, ShapeId shape, ShapeId other);
    Result<Proximity> (*proximity_of_point)(const Model&, ShapeId shape, Vec2);
    Result<Proximity> (*proximity_of_probe)(const Model&, ShapeId shape, const Probe&);
};

/// What `casts` and `distance_queries` do with a probe once it is a hull, whose origin is in the world.
std::optional<CastHit> first_hull_hit(const Model& model, const Hull& probe, Vec2 from, Vec2 to,
                                      const QueryFilter& filter, Shortlist shortlist);
std::vector<CastHit> all_hull_hits(const Model& model, const Hull& probe, Vec2 from, Vec2 to,
                                   const QueryFilter& filter, Shortlist shortlist);
std::vector<Proximity> near_hull(const Model& model, const Hull& probe, Wide reach, const QueryFilter& filter,
                                 Shortlist shortlist);

extern const Casts casts;
extern const DistanceQueries distance_queries;

}  // namespace instep::physics
