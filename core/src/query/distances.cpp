// Distances and overlaps.
#include "query/queries.hpp"
#include "query/query_shape.hpp"
#include "world/validation.hpp"

#include <algorithm>

namespace instep::physics {
namespace {

/// No two things in a world are farther apart.
constexpr Wide max_reach = 1 << 17;
/// A gap that rounds to no step of a `Fixed` is none.
constexpr Length no_gap = to<20>(Q<17>{1});

Gap gap_between(const PlacedHull& shape, const RoundedPolygon& polygon, Point origin) {
    if (shape.hull->form == Form::plane) {
        const Direction normal = shape.normal(0);
        return {along_far(normal, origin - shape.origin) - polygon.reach(-normal), normal};
    }
    return gap_to(minkowski_difference(RoundedPolygon(*shape.hull, shape.rotation), polygon),
                  origin - shape.origin);
}

Proximity describe_gap(const FoundShape& target, const QueryShape& query_shape, const Gap& gap) {
    const PlacedHull& shape = target.placed;
    const Point across = toward_far(gap.normal, gap.distance);
    const Point point =
        shape.hull->form == Form::plane
            ? query_shape.origin + support_point(query_shape.polygon, gap.normal) - across
            : shape.origin + witness_point(RoundedPolygon(*shape.hull, shape.rotation), query_shape.polygon,
                                           query_shape.origin - shape.origin, gap.normal);
    return {.shape = target.id,
            .body = target.shape->body,
            .distance = to_wide(gap.distance),
            .normal = to_vec2(gap.normal),
            .point = to_position(point),
            .other_point = to_position(point + across),
            .facing = !is_one_sided(*target.shape) ||
                      blocks(target, {point, gap.normal, query_shape.centroid, -gap.distance})};
}

Proximity proximity_of(const FoundShape& target, const QueryShape& query_shape) {
    return describe_gap(target, query_shape,
                        gap_between(target.placed, query_shape.polygon, query_shape.origin));
}

class DistanceQuery {
public:
    DistanceQuery(const QueryShape& query_shape, Wide reach)
        : query_shape_(&query_shape), reach_(to<20>(clamp(reach, -max_reach, max_reach))) {}

    [[nodiscard]] GapMetric metric() const { return {query_shape_->aabb, reach_}; }

    std::optional<Proximity> operator()(const FoundShape& target) const {
        const Gap gap = gap_between(target.placed, query_shape_->polygon, query_shape_->origin);
        return gap.distance <= reach_ ? std::optional{describe_gap(target, *query_shape_, gap)}
                                      : std::nullopt;
    }

private:
    const QueryShape* query_shape_;
    Length reach_;
};

std::optional<Proximity> nearest_to(const Model& model, const QueryShape& query_shape, Wide reach,
                                    const QueryFilter& filter) {
    const DistanceQuery query(query_shape, reach);
    return find_first<Proximity>(model, filter, query.metric(), query);
}

std::vector<Proximity> all_near(const Model& model, const QueryShape& query_shape, Wide reach,
                                const QueryFilter& filter, Shortlist shortlist = nullptr) {
    const DistanceQuery query(query_shape, reach);
    return find_all<Proximity>(model, filter, query.metric(), query, shortlist);
}

template <class Test>
std::vector<ShapeId> shapes_where(const Model& model, const Aabb& aabb, const QueryFilter& filter,
                                  const Test& test) {
    std::vector<ShapeId> found;
    search(model, filter, GapMetric(aabb, {}), [&](const FoundShape& target) {
        if (test(target.placed)) {
            found.push_back(target.id);
        }
    });
    std::sort(found.begin(), found.end());
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
}

std::vector<ShapeId> shapes_touching(const Model& model, const QueryShape& query_shape,
                                     const QueryFilter& filter) {
    return shapes_where(model, query_shape.aabb, filter, [&](const PlacedHull& shape) {
        return gap_between(shape, query_shape.polygon, query_shape.origin).distance < no_gap;
    });
}

bool touches_box(const PlacedHull& shape, Point lower, Point upper) {
    if (shape.hull->form == Form::plane) {
        const Direction normal = shape.normal(0);
        const Point lowest{normal.x.raw > 0 ? lower.x : upper.x, normal.y.raw > 0 ? lower.y : upper.y};
        return along_far(normal, lowest - shape.origin) < no_gap;
    }
    // Only the part near the shape matters, and that part is small enough for a polygon.
    const Length reach = to<20>(shape.hull->reach) + search_margin;
    lower = lower - shape.origin;
    upper = upper - shape.origin;
    if (max(lower.x, lower.y) > reach || min(upper.x, upper.y) < -reach) {
        return false;
    }
    lower = bound(lower, reach);
    upper = bound(upper, reach);
    RoundedPolygon box;
    box.count = 4;
    box.vertices = {lower, Point{upper.x, lower.y}, upper, Point{lower.x, upper.y}};
    box.normals[0] = {{}, -whole_ratio};
    for (std::size_t face = 1; face < box.count; ++face) {
        box.normals[face] = left_perp(box.normals[face - 1]);
    }
    return gap_between(shape, box, shape.origin).distance < no_gap;
}

FoundShape found_shape(const Model& model, ShapeId id) {
    return {id, &model.bodies.shapes[id.index], model.bodies.placed(model.bodies.shapes[id.index]),
            &model.config.tolerances()};
}

std::vector<ShapeId> shapes_at_point(const Model& model, Vec2 point, const QueryFilter& filter) {
    return shapes_touching(model, QueryShape(point), filter);
}

std::vector<ShapeId> shapes_in_box(const Model& model, const Bounds& box, const QueryFilter& filter) {
    if (box.lower.x > box.upper.x || box.lower.y > box.upper.y) {
        return {};
    }
    const Point lower = to<20>(box.lower);
    const Point upper = to<20>(box.upper);
    return shapes_where(model, Aabb::between(lower, upper), filter,
                        [&](const PlacedHull& shape) { return touches_box(shape, lower, upper); });
}

Result<std::vector<ShapeId>> shapes_in_probe(const Model& model, const Probe& probe,
                                             const QueryFilter& filter) {
    const Result<Hull> hull = hull_of(probe);
    if (!hull) {
        return hull.error();
    }
    return shapes_touching(model, QueryShape(in_world(*hull)), filter);
}

std::optional<Proximity> nearest_to_point(const Model& model, Vec2 point, Wide reach,
                                          const QueryFilter& filter) {
    return nearest_to(model, QueryShape(point), reach, filter);
}

Result<std::optional<Proximity>> nearest_to_probe(const Model& model, const Probe& probe, Wide reach,
                                                  const QueryFilter& filter) {
    const Result<Hull> hull = hull_of(probe);
    if (!hull) {
        return hull.error();
    }
    return nearest_to(model, QueryShape(in_world(*hull)), reach, filter);
}

std::vector<Proximity> near_point(const Model& model, Vec2 point, Wide reach, const QueryFilter& filter) {
    return all_near(model, QueryShape(point), reach, filter);
}

Result<std::vector<Proximity>> near_probe(const Model& model, const Probe& probe, Wide reach,
                                          const QueryFilter& filter) {
    const Result<Hull> hull = hull_of(probe);
    if (!hull) {
        return hull.error();
    }
    return near_hull(model, *hull, reach, filter, nullptr);
}

Result<Proximity> proximity_of_shape(const Model& model, ShapeId shape, ShapeId other) {
    if (!model.bodies.shapes.holds(shape) || !model.bodies.shapes.holds(other)) {
        return stale_handle(model.bodies.shapes.holds(shape) ? other : shape);
    }
    const FoundShape first = found_shape(model, shape);
    const FoundShape second = found_shape(model, other);
    if (second.shape->hull.form != Form::plane) {
        return proximity_of(first, QueryShape(second.placed));
    }
    if (first.shape->hull.form == Form::plane) {
        return Error{"both shapes are planes; a distance needs a bounded one"};
    }
    const Proximity reverse = proximity_of(second, QueryShape(first.placed));
    const SurfaceContact contact{to<20>(reverse.other_point), -to<30>(reverse.normal),
                                 to<20>(reverse.other_point - reverse.normal), -to<20>(reverse.distance)};
    return Proximity{.shape = shape,
                     .body = first.shape->body,
                     .distance = reverse.distance,
                     .normal = -reverse.normal,
                     .point = reverse.other_point,
                     .other_point = reverse.point,
                     .facing = blocks(first, contact)};
}

Result<Proximity> proximity_of_point(const Model& model, ShapeId shape, Vec2 point) {
    if (!model.bodies.shapes.holds(shape)) {
        return stale_handle(shape);
    }
    return proximity_of(found_shape(model, shape), QueryShape(point));
}

Result<Proximity> proximity_of_probe(const Model& model, ShapeId shape, const Probe& probe) {
    const Result<Hull> hull = model.bodies.shapes.holds(shape) ? hull_of(probe) : stale_handle(shape);
    if (!hull) {
        return hull.error();
    }
    return proximity_of(found_shape(model, shape), QueryShape(in_world(*hull)));
}

}  // namespace

std::vector<Proximity> near_hull(const Model& model, const Hull& probe, Wide reach, const QueryFilter& filter,
                                 Shortlist shortlist) {
    return all_near(model, QueryShape(in_world(probe)), reach, filter, shortlist);
}

constinit const DistanceQueries distance_queries{.overlap_point = shapes_at_point,
                                                 .overlap_box = shapes_in_box,
                                                 .overlap_shape = shapes_in_probe,
                                                 .nearest_to_point = nearest_to_point,
                                                 .nearest_to_probe = nearest_to_probe,
                                                 .near_point = near_point,
                                                 .near_probe = near_probe,
                                                 .proximity_of_shape = proximity_of_shape,
                                                 .proximity_of_point = proximity_of_point,
                                                 .proximity_of_probe = proximity_of_probe};

}  // namespace instep::physics
